// Micro-ops that compute several instructions in one slot, as a machine's IADD3 or LOP3 does.
#pragma once

#include "ir.hpp"

namespace simtlm::lower {

// Makes `consumer` compute its own source number `index`, as `producer` does.
void feed(Instruction& consumer, std::size_t index, const Instruction& producer, bool is_free);

// What lowering really returns.
struct FusedProgram : isa::Program {
  struct Part {
    isa::MicroOp op;
    bool last = false;  // only this one may do more than compute
  };
  std::vector<Part> parts;
};

// Runs the parts of its FusedProgram from number `offset` on.
isa::Effects run_fused(isa::Warp& warp, const isa::MicroOp& op, isa::Step& step,
                       isa::LaneMask lanes);

}  // namespace simtlm::lower
