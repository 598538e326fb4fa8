#include "passes/definitions.hpp"
#include "passes/passes.hpp"
#include "simtlm/base/bits.hpp"

namespace simtlm::lower {
namespace {

class Fuser {
 public:
  Fuser(const Definitions& definitions, Builder& builder)
      : definitions_(definitions), builder_(builder) {}

  void rewrite(Instruction& instruction) {
    std::optional<Instruction> fused;
    if (instruction.shape == Shape::shift_left) fused = widen_and_shift(instruction);
    for (unsigned side = 0; side < 2 && !fused; ++side) {
      if (instruction.shape == Shape::add) fused = integer_sum(instruction, side);
      if (instruction.shape == Shape::float_add || instruction.shape == Shape::float_subtract) {
        fused = float_sum(instruction, side);
      }
      if (instruction.shape == Shape::predicate_and || instruction.shape == Shape::predicate_or) {
        fused = combined_comparison(instruction, side);
      }
    }
    if (fused) replace(instruction, std::move(*fused));
  }

 private:
  // The factor that a shift by a small literal multiplies by.
  std::optional<std::uint64_t> factor_of(const Instruction& shift) const {
    const std::optional<std::uint64_t> count = builder_.literal_of(shift.sources[1]);
    if (!count || *count > 30) return std::nullopt;
    return bit(*count);
  }

  std::optional<Instruction> widen_and_shift(const Instruction& shift) {
    const Instruction* widen = definitions_.of(shift.sources[0]);
    const std::optional<std::uint64_t> factor = factor_of(shift);
    if (widen == nullptr || !factor) return std::nullopt;
    const bool is_signed = widen->shape == Shape::widen_signed;
    if (!is_signed && widen->shape != Shape::widen_unsigned) return std::nullopt;
    Instruction fused =
        builder_.compute(is_signed ? "mul.wide.s32" : "mul.wide.u32", shift.results[0],
                         {widen->sources[0], builder_.literal(*factor)});
    fused.costs = shift.costs;
    return fused;
  }

  std::optional<Instruction> integer_sum(const Instruction& sum, unsigned side) {
    const Instruction* term = definitions_.of(sum.sources[side]);
    if (term == nullptr) return std::nullopt;
    const Value result = sum.results[0];
    const auto multiply_add = [&](const char* spelling, const Value& factor) {
      return builder_.compute(spelling, result, {term->sources[0], factor, sum.sources[1 - side]});
    };
    // The hardware's LEA costs what the addition did.
    const auto shift_add = [&](const char* spelling, const Value& factor) {
      Instruction fused = multiply_add(spelling, factor);
      fused.costs = sum.costs;
      fused.shape = Shape::shift_add;
      return fused;
    };
    const auto wide_sum = [&](const char* spelling) {
      const bool was_shift = !term->costs.back().chained;
      return was_shift ? shift_add(spelling, term->sources[1])
                       : multiply_add(spelling, term->sources[1]);
    };
    const char* low = result.width == Width::wide ? "mad.lo.s64" : "mad.lo.s32";
    switch (term->shape) {
      case Shape::multiply_wide_signed:
        return wide_sum("mad.wide.s32");
      case Shape::multiply_wide_unsigned:
        return wide_sum("mad.wide.u32");
      case Shape::widen_signed:
        return shift_add("mad.wide.s32", builder_.literal(1));
      case Shape::widen_unsigned:
        return shift_add("mad.wide.u32", builder_.literal(1));
      case Shape::multiply:
        if (!definitions_.is_only_use(sum.sources[side])) break;
        return multiply_add(low, term->sources[1]);
      case Shape::shift_left:
        if (const std::optional<std::uint64_t> factor = factor_of(*term)) {
          return shift_add(low, builder_.literal(*factor, result.width));
        }
        break;
      default:
        break;
    }
    return std::nullopt;
  }

  std::optional<Instruction> float_sum(const Instruction& sum, unsigned side) {
    const Instruction* product = definitions_.of(sum.sources[side]);
    if (product == nullptr || product->shape != Shape::float_multiply ||
        product->flushes != sum.flushes || !definitions_.is_only_use(sum.sources[side])) {
      return std::nullopt;
    }
    std::vector<Value> sources = {product->sources[0], product->sources[1], sum.sources[1 - side]};
    const char* spelling = sum.results[0].width == Width::wide ? "fma.rn.f64"
                           : sum.flushes                       ? "fma.rn.ftz.f32"
                                                               : "fma.rn.f32";
    Instruction fused = builder_.compute(spelling, sum.results[0], std::move(sources));
    if (sum.shape == Shape::float_subtract) fused.wrapped.negated = bit(side == 0 ? 2 : 0);
    return fused;
  }

  std::optional<Instruction> combined_comparison(const Instruction& logic, unsigned side) {
    const Instruction* test = definitions_.of(logic.sources[side]);
    if (test == nullptr || test->shape != Shape::compare ||
        !definitions_.is_only_use(logic.sources[side])) {
      return std::nullopt;
    }
    using Logic = isa::WrappedHandler::Logic;
    Instruction fused = *test;
    fused.shape = Shape::other;
    fused.results = logic.results;
    fused.sources.push_back(logic.sources[1 - side]);
    fused.wrapped.logic =
        logic.shape == Shape::predicate_and ? Logic::conjunction : Logic::disjunction;
    return fused;
  }

  const Definitions& definitions_;
  Builder& builder_;
};

}  // namespace

void fuse_arithmetic(Function& function, Builder& builder) {
  Definitions definitions(function);
  Fuser fuser(definitions, builder);
  definitions.walk([&](Instruction& instruction) { fuser.rewrite(instruction); });
}

}  // namespace simtlm::lower
