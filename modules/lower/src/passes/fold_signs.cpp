#include "passes/definitions.hpp"
#include "passes/passes.hpp"

namespace simtlm::lower {
namespace {

bool fold_sign(const Definitions& definitions, Instruction& user, unsigned index) {
  const Instruction* change = definitions.of(user.sources[index]);
  if (change == nullptr || (change->flushes && !user.flushes)) return false;
  const unsigned source = 1U << index;
  if (change->shape == Shape::float_absolute) {
    user.wrapped.absolute |= source;
  } else if (change->shape != Shape::float_negate) {
    return false;
  } else if ((user.wrapped.absolute & source) == 0) {
    user.wrapped.negated ^= source;
  }
  user.sources[index] = change->sources[0];
  return true;
}

}  // namespace

void fold_signs(Function& function) {
  Definitions definitions(function);
  definitions.walk([&](Instruction& instruction) {
    if (instruction.shape == Shape::float_negate || instruction.shape == Shape::float_absolute)
      return;
    for (unsigned index = 0; index < instruction.wrapped.sources; ++index) {
      // Twice, for -|x|.
      if (fold_sign(definitions, instruction, index)) fold_sign(definitions, instruction, index);
    }
  });
}

}  // namespace simtlm::lower
