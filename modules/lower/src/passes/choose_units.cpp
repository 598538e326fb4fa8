#include <algorithm>

#include "passes/passes.hpp"
#include "passes/variance.hpp"
#include "recipes.hpp"

namespace simtlm::lower {
namespace {

bool is_integer_work(const Instruction& instruction) {
  return instruction.op.compute != nullptr && instruction.wrapped.sources == 0 &&
         std::all_of(instruction.costs.begin(), instruction.costs.end(),
                     [](const Cost& cost) { return cost.unit == Unit::integer; });
}

// Where the FMA pipe is as wide as the integer one, and where it is twice as wide.
unsigned fma_width(unsigned architecture) { return architecture >= kDoubledFp32 ? 2 : 1; }

void balance(Block& block, unsigned architecture) {
  const std::int64_t width = fma_width(architecture);
  std::int64_t excess = 0;  // of the integer pipe's time over the FMA pipe's
  std::int64_t movable = 0;
  for (Instruction& instruction : block.code) {
    isa::MicroOp& op = instruction.op;
    // Only half of a doubled pipe multiplies integers, which is the integer unit's rate.
    if (instruction.kind == Cost::Kind::product && width == 1) op.unit = Unit::fp32;
    movable += instruction.kind == Cost::Kind::either_pipe ? 1 : 0;
    if (op.unit == Unit::integer) excess += op.passes * width;
    if (op.unit == Unit::fp32) excess -= op.passes;
  }
  const std::int64_t moves = std::clamp<std::int64_t>(excess / (width + 1), 0, movable);
  std::int64_t credit = 0;
  for (Instruction& instruction : block.code) {
    if (instruction.kind != Cost::Kind::either_pipe || (credit += moves) < movable) continue;
    credit -= movable;
    instruction.op.unit = Unit::fp32;
  }
}

}  // namespace

void simplify_costs(Function& function, const Builder& builder) {
  const bool has_imad = builder.architecture() >= kVolta;
  const Cost either = {Unit::integer, true, 1,
                       has_imad ? Cost::Kind::either_pipe : Cost::Kind::fixed};
  for (Block& block : function.blocks) {
    for (Instruction& instruction : block.code) {
      if (instruction.sources.size() < 2) continue;
      const std::optional<std::uint64_t> bits = builder.literal_of(instruction.sources[1]);
      const bool shifts = bits && (*bits & (*bits - 1)) == 0;
      const bool wide = instruction.sources[0].width == Width::wide;
      switch (instruction.shape) {
        case Shape::add:  // IMAD has no room for a literal beside its 1
          if (bits) instruction.costs[0].kind = Cost::Kind::fixed;
          break;
        case Shape::shift_left:
          if (!bits) instruction.costs[0].kind = Cost::Kind::fixed;
          break;
        case Shape::multiply:
        case Shape::multiply_add:
          if (shifts && !wide) instruction.costs = {either};
          break;
        case Shape::multiply_wide_signed:
        case Shape::multiply_wide_unsigned:
        case Shape::multiply_add_wide:
          if (shifts && !has_imad)
            instruction.costs = std::vector<Cost>(instruction.sources.size(), either);
          break;
        case Shape::divide:
          if (bits && has_imad) instruction.costs = recipe_for(kByKnownValue, {}, kVolta);
          break;
        case Shape::bit_and:  // one half is kept or cleared
          if (bits && wide && (*bits >> 32 == 0 || ~*bits >> 32 == 0)) instruction.costs.resize(1);
          break;
        case Shape::shift_right:
          if (bits && wide && *bits >= 32) instruction.costs.resize(1);
          break;
        default:
          break;
      }
    }
  }
}

void use_uniform_datapath(Function& function) {
  const Variance real(function);
  const Variance datapath(function, [](const Instruction& i) {
    return !is_integer_work(i) && i.shape != Shape::block_index;
  });
  for (std::uint32_t b = 0; b < function.blocks.size(); ++b) {
    if (real.is_divergent(b)) continue;
    for (Instruction& instruction : function.blocks[b].code) {
      bool uniform = is_integer_work(instruction) && !datapath.reads_varying(instruction);
      instruction.for_each_write([&](std::uint32_t reg) {
        uniform &= !datapath.is_varying(reg) && function.registers[reg] != Width::predicate;
      });
      if (!uniform) continue;
      for (Cost& cost : instruction.costs) cost = {Unit::uniform, cost.chained};
      instruction.op.unit = Unit::uniform;
    }
  }
}

void balance_pipes(Function& function, unsigned architecture) {
  for (Block& block : function.blocks) balance(block, architecture);
}

}  // namespace simtlm::lower
