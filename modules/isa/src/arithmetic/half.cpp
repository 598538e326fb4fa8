// f16 and bf16 arithmetic. The general handlers compute both halves of a register, so they serve
// the scalar and the packed type alike.
#include "arithmetic/elementary.hpp"
#include "arithmetic/halves.hpp"
#include "arithmetic/lanewise.hpp"

namespace simtlm::isa::arithmetic {
namespace {

// A float has over twice the bits of either format, so rounding these twice does no harm.
float add(Mode, float a, float b) { return a + b; }
float subtract(Mode, float a, float b) { return a - b; }
float multiply(Mode, float a, float b) { return a * b; }

// Here it would, unless the first rounding is to odd.
[[gnu::always_inline]] inline float fused(Mode, float a, float b, float c) {
  const Bracket sum = bracket_sum(double{a} * b, c);
  return bit_cast<float>((sum.bits - sum.within) | sum.within | sum.beyond);
}

float absolute(Mode, float a) { return std::fabs(a); }
float negate(Mode, float a) { return -a; }
float minimum(Mode mode, float a, float b) { return extreme_with_modifiers<false>(a, b, mode); }
float maximum(Mode mode, float a, float b) { return extreme_with_modifiers<true>(a, b, mode); }
float power_of_two(Mode, float a) { return float(elementary::exp2(a)); }
float hyperbolic_tangent(Mode, float a) { return elementary::tanh(a); }

template <typename Format, auto Function, typename = decltype(Function)>
struct On;

template <typename Format, auto Function, typename... Floats>
struct On<Format, Function, float (*)(Mode, Floats...)> {
  template <typename>
  using Word = U32;

  static U32 half(Word<Floats>... words, Mode mode) {
    return Format::write(Function(mode, Format::read(words, mode)...), mode);
  }
  static U32 halves(Word<Floats>... words, Mode mode) {
    return half(words >> 16 ..., mode) << 16 | half(words..., mode);
  }
  static U32 plain_half(Word<Floats>... words) { return half(words..., Mode{}); }
  static U32 plain_halves(Word<Floats>... words) { return halves(words..., Mode{}); }
};

// clang-format off
constexpr Form kForms[] = {
    {"add{.rn}.f16",   "T = T T",   simd<On<F16, add>::plain_half>,        "half"},
    {"add{.rn}.f16x2", "T = T T",   simd<On<F16, add>::plain_halves>,      "half"},
    {"sub{.rn}.f16",   "T = T T",   simd<On<F16, subtract>::plain_half>,   "half"},
    {"sub{.rn}.f16x2", "T = T T",   simd<On<F16, subtract>::plain_halves>, "half"},
    {"mul{.rn}.f16",   "T = T T",   simd<On<F16, multiply>::plain_half>,   "half"},
    {"mul{.rn}.f16x2", "T = T T",   simd<On<F16, multiply>::plain_halves>, "half"},
    {"fma.rn.f16",     "T = T T T", simd<On<F16, fused>::plain_half>,      "half"},
    {"fma.rn.f16x2",   "T = T T T", simd<On<F16, fused>::plain_halves>,    "half"},
    {"fma.rn.bf16",    "T = T T T", simd<On<Bf16, fused>::plain_half>,     "half"},
    {"fma.rn.bf16x2",  "T = T T T", simd<On<Bf16, fused>::plain_halves>,   "half"},

    {"add{.rn}{.ftz}{.sat}.f16|f16x2", "T = T T", scalar<On<F16, add>::halves>, "half"},
    {"sub{.rn}{.ftz}{.sat}.f16|f16x2", "T = T T", scalar<On<F16, subtract>::halves>, "half"},
    {"mul{.rn}{.ftz}{.sat}.f16|f16x2", "T = T T", scalar<On<F16, multiply>::halves>, "half"},
    {"fma.rn{.ftz}{.sat|relu}.f16|f16x2", "T = T T T", scalar<On<F16, fused>::halves>, "half"},
    {"abs{.ftz}.f16|f16x2", "T = T", scalar<On<F16, absolute>::halves>, "half"},
    {"neg{.ftz}.f16|f16x2", "T = T", scalar<On<F16, negate>::halves>, "half"},
    {"min{.ftz}{.NaN}.f16|f16x2", "T = T T", scalar<On<F16, minimum>::halves>, "half"},
    {"min{.ftz}{.NaN}.xorsign.abs.f16|f16x2", "T = T T", scalar<On<F16, minimum>::halves>, "half"},
    {"max{.ftz}{.NaN}.f16|f16x2", "T = T T", scalar<On<F16, maximum>::halves>, "half"},
    {"max{.ftz}{.NaN}.xorsign.abs.f16|f16x2", "T = T T", scalar<On<F16, maximum>::halves>, "half"},
    {"ex2.approx.f16", "T = T", scalar<On<F16, power_of_two>::halves>, "sfu"},
    {"ex2.approx.f16x2", "T = T", scalar<On<F16, power_of_two>::halves>, "sfu &sfu int"},
    {"tanh.approx.f16", "T = T", scalar<On<F16, hyperbolic_tangent>::halves>, "sfu"},
    {"tanh.approx.f16x2", "T = T", scalar<On<F16, hyperbolic_tangent>::halves>, "sfu &sfu int"},

    {"add{.rn}.bf16|bf16x2", "T = T T", scalar<On<Bf16, add>::halves>, "half"},
    {"sub{.rn}.bf16|bf16x2", "T = T T", scalar<On<Bf16, subtract>::halves>, "half"},
    {"mul{.rn}.bf16|bf16x2", "T = T T", scalar<On<Bf16, multiply>::halves>, "half"},
    {"fma.rn{.relu}.bf16|bf16x2", "T = T T T", scalar<On<Bf16, fused>::halves>, "half"},
    {"abs.bf16|bf16x2", "T = T", scalar<On<Bf16, absolute>::halves>, "half"},
    {"neg.bf16|bf16x2", "T = T", scalar<On<Bf16, negate>::halves>, "half"},
    {"min{.NaN}.bf16|bf16x2", "T = T T", scalar<On<Bf16, minimum>::halves>, "half"},
    {"min{.NaN}.xorsign.abs.bf16|bf16x2", "T = T T", scalar<On<Bf16, minimum>::halves>, "half"},
    {"max{.NaN}.bf16|bf16x2", "T = T T", scalar<On<Bf16, maximum>::halves>, "half"},
    {"max{.NaN}.xorsign.abs.bf16|bf16x2", "T = T T", scalar<On<Bf16, maximum>::halves>, "half"},
    {"ex2.approx.ftz.bf16", "T = T", scalar<On<Bf16, power_of_two>::halves>, "sfu"},
    {"ex2.approx.ftz.bf16x2", "T = T", scalar<On<Bf16, power_of_two>::halves>, "sfu &sfu int"},
    {"tanh.approx.bf16", "T = T", scalar<On<Bf16, hyperbolic_tangent>::halves>, "sfu"},
    {"tanh.approx.bf16x2", "T = T", scalar<On<Bf16, hyperbolic_tangent>::halves>, "sfu &sfu int"},
};
// clang-format on

}  // namespace

Family half_forms() { return Family(kForms); }

}  // namespace simtlm::isa::arithmetic
