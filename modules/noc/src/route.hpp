#pragma once

#include <string>

#include "simtlm/base/bits.hpp"
#include "simtlm/engine/block.hpp"

namespace simtlm::noc {

// The sockets of a port that has many.
inline unsigned width_of(const engine::BlockContext& context, const std::string& port) {
  const auto found = context.widths.find(port);
  if (found != context.widths.end() && found->second != 0) return found->second;
  throw InputError(context.name + '.' + port + " needs at least one link");
}

// What an interconnect with so many inputs shifts into a payload's route.
constexpr unsigned route_bits(unsigned inputs) { return highest_bit(inputs) + 1; }

}  // namespace simtlm::noc
