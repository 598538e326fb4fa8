// The special function unit's approximations, other than those that floating.cpp rounds correctly.
#include "arithmetic/elementary.hpp"
#include "arithmetic/lanewise.hpp"

namespace simtlm::isa::arithmetic {
namespace {

template <auto Function>
float approximate(float a, Mode mode) {
  return canonical(flush(float(Function(flush(a, mode))), mode));
}

template <typename T>
T inverse(T a) {
  return 1 / a;
}
template <typename T>
T inverse_root(T a) {
  return 1 / std::sqrt(a);
}
double inverse_root64(double a) { return propagate(inverse_root(a), a); }

// It multiplies by a reciprocal, which vanishes for the largest divisors.
float divide(float a, float b) {
  return canonical(a / (std::fabs(b) > 0x1p126F ? b * 0x1p127F : b));
}
float divide_ftz(float a, float b, Mode mode) {
  a = flush(a, mode);
  b = flush(b, mode);
  return zero_if(is_tiny_quotient(a, b), divide(a, b));
}

// The .ftz.f64 forms read and write only the upper word.
template <auto Function>
U64 on_upper_word(U64 a) {
  const auto upper = [](U64 bits) {
    const bool subnormal = ((bits >> 52) & 0x7FF) == 0;
    return bits & (subnormal ? bit(63) : ~U64{0} << 32);
  };
  const double result = Function(bit_cast<double>(upper(a)));
  return std::isnan(result) ? U64{kNan32} << 32 : upper(to_bits(result));
}

// Without .ftz, subnormals are scaled into range and back. Before PTX 1.4, .approx went unsaid.
constexpr std::string_view kScaled = "fp32*2 sfu fp32";

// clang-format off
constexpr Form kForms[] = {
    {"div.approx.ftz.f32", "T = T T", simd<divide_ftz>, "sfu fp32"},
    {"div{.approx}.f32", "T = T T", simd<divide>, "fp32*2 &fp32 sfu fp32"},
    {"rsqrt.approx.ftz.f32", "T = T", simd<approximate<inverse_root<float>>>, "sfu"},
    {"rsqrt{.approx}.f32", "T = T", simd<approximate<inverse_root<float>>>, kScaled},
    {"ex2.approx.ftz.f32", "T = T", simd<approximate<elementary::exp2>>, "sfu"},
    {"ex2{.approx}.f32", "T = T", simd<approximate<elementary::exp2>>, kScaled},
    {"lg2.approx.ftz.f32", "T = T", simd<approximate<elementary::log2>>, "sfu"},
    {"lg2{.approx}.f32", "T = T", simd<approximate<elementary::log2>>, kScaled},
    {"sin{.approx}{.ftz}.f32", "T = T", simd<approximate<elementary::sin>>, "fp32 sfu"},
    {"cos{.approx}{.ftz}.f32", "T = T", simd<approximate<elementary::cos>>, "fp32 sfu"},
    {"tanh.approx.f32", "T = T", simd<approximate<elementary::tanh>>, "sfu"},
    {"rsqrt{.approx}.f64", "T = T", simd<inverse_root64>, "sfu &int*2 fp64*5"},
    {"rsqrt.approx.ftz.f64", "T = T", scalar<on_upper_word<inverse_root<double>>>, "sfu"},
    {"rcp.approx.ftz.f64", "T = T", simd<on_upper_word<inverse<double>>>, "sfu"},
};
// clang-format on

}  // namespace

Family approximate_forms() { return Family(kForms); }

}  // namespace simtlm::isa::arithmetic
