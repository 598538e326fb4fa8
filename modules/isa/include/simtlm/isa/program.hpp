// A kernel and all that it calls, lowered to micro-ops.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "simtlm/base/error.hpp"
#include "simtlm/isa/micro_op.hpp"

namespace simtlm::isa {

enum class Divergence : std::uint8_t {
  stack,        // up to Pascal: one path runs until it reconverges
  independent,  // from Volta on: every thread makes progress
};

struct Parameter {
  std::string name;
  std::uint32_t offset = 0;
  std::uint32_t bytes = 0;
};

struct Program {
  std::string name;  // as in the PTX
  std::vector<MicroOp> ops;
  std::vector<Parameter> parameters;
  std::uint32_t parameter_bytes = 0;
  std::uint32_t shared_bytes = 0;       // static, per block
  std::uint32_t local_bytes = 0;        // per thread, with the stack
  std::uint32_t scoreboard_size = 0;    // every RegisterId is below this
  std::uint32_t live_registers = 0;     // 32-bit registers per thread: the estimate without a cubin
  std::uint32_t max_block_threads = 0;  // from .maxntid or .reqntid; 0 without them

  // The PTX line of a micro-op.
  Place place_of(std::uint32_t pc) const;
};

}  // namespace simtlm::isa
