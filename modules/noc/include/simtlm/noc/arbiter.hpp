#pragma once

#include <functional>
#include <memory>

#include "simtlm/engine/partition.hpp"

namespace simtlm::noc {

// Holds the packets that wait for one output, and chooses the next. It must keep each source's
// packets in order.
class Arbiter {
 public:
  static constexpr const char* kKind = "arbiter";
  using Factory = std::function<std::unique_ptr<Arbiter>(unsigned sources)>;

  virtual ~Arbiter() = default;
  // Packets come in order of arrival, and then of source.
  virtual void add(const engine::Message& packet) = 0;
  // Only while it holds a packet.
  virtual engine::Message grant() = 0;
  // Forgets whose turn it is.
  virtual void rewind() {}
};

}  // namespace simtlm::noc
