// f32 and f64 arithmetic whose result IEEE 754 defines.
#include "arithmetic/float_rules.hpp"
#include "arithmetic/lanewise.hpp"
#include "arithmetic/soft_float.hpp"

namespace simtlm::isa::arithmetic {
namespace {

// Each operation is computed in up to three ways: by the host, to nearest; as a bracket round the
// exact f32 result, which vectorises in any rounding; and in software, for the rest.

// Rounding down makes a sum that cancels -0, unless both terms are +0.
Bracket directed_sum(double a, double b, Mode mode) {
  Bracket sum = bracket_sum(a, b);
  const U32 sign = mode.rounding() == Rounding::down ? kSign32 : 0;
  sum.bits |= a + b == 0 ? U32((to_bits(a) | to_bits(b)) >> 32) & sign : 0;
  return sum;
}

// What most operations have in common.
struct Operation {
  // Whether .ftz flushes a result that may have been rounded up to the least normal number.
  template <typename Round, typename... Floats>
  static bool tiny(Round, Floats...) {
    return false;
  }
  // The unit prefers its second source's NaN, and then its third's.
  static double with_nan(double result, double a) { return propagate(result, a); }
  static double with_nan(double result, double a, double b) { return propagate(result, b, a); }
  static double with_nan(double result, double a, double b, double c) {
    return propagate(result, b, c, a);
  }
};

struct Add : Operation {
  template <typename T>
  static T host(T a, T b) {
    return a + b;
  }
  static Bracket around(Mode mode, double a, double b) { return directed_sum(a, b, mode); }
  static soft::Number exact(Rounding rounding, soft::Number a, soft::Number b) {
    return soft::add(a, b, rounding);
  }
};

struct Subtract : Operation {
  template <typename T>
  static T host(T a, T b) {
    return a - b;
  }
  static Bracket around(Mode mode, double a, double b) { return directed_sum(a, -b, mode); }
  static soft::Number exact(Rounding rounding, soft::Number a, soft::Number b) {
    b.negative = !b.negative;
    return soft::add(a, b, rounding);
  }
};

struct Multiply : Operation {
  template <typename T>
  static T host(T a, T b) {
    return a * b;
  }
  static Bracket around(Mode, double a, double b) { return bracket(a * b); }
  static soft::Number exact(Rounding, soft::Number a, soft::Number b) {
    return soft::multiply(a, b);
  }
  template <typename Round>
  static bool tiny(Round round, float a, float b) {
    return is_twice_tiny(round(a + a, b));
  }
};

struct Fma : Operation {
  template <typename T>
  static T host(T a, T b, T c) {
    return std::fma(a, b, c);
  }
  static Bracket around(Mode mode, double a, double b, double c) {
    return directed_sum(a * b, c, mode);
  }
  static soft::Number exact(Rounding rounding, soft::Number a, soft::Number b, soft::Number c) {
    return soft::add(soft::multiply(a, b), c, rounding);
  }
  template <typename Round>
  static bool tiny(Round round, float a, float b, float c) {
    return is_twice_tiny(round(a + a, b, c + c));
  }
};

// An inexact quotient or root of floats is too far from any float for a double to round onto it.
struct Divide : Operation {
  template <typename T>
  static T host(T a, T b) {
    return a / b;
  }
  static Bracket around(Mode, double a, double b) { return bracket(a / b); }
  static soft::Number exact(Rounding, soft::Number a, soft::Number b) { return soft::divide(a, b); }
  template <typename Round>
  static bool tiny(Round, float a, float b) {
    return is_tiny_quotient(a, b);
  }
  static double with_nan(double result, double a, double b) { return propagate(result, a, b); }
};

struct Reciprocal : Operation {
  template <typename T>
  static T host(T a) {
    return 1 / a;
  }
  static Bracket around(Mode, double a) { return bracket(1 / a); }
  static soft::Number exact(Rounding, soft::Number a) {
    return soft::divide(soft::from_integer(1), a);
  }
  template <typename Round>
  static bool tiny(Round, float a) {
    return is_tiny_quotient(1, a);
  }
};

struct Root : Operation {
  template <typename T>
  static T host(T a) {
    return std::sqrt(a);
  }
  static Bracket around(Mode, double a) { return bracket(std::sqrt(a)); }
  static soft::Number exact(Rounding, soft::Number a) { return soft::square_root(a); }
};

template <typename Op, typename... Slots>
struct Variants {
  template <typename>
  using Float = float;
  template <typename>
  using Double = double;
  template <typename>
  using Pair = U64;

  static float to_nearest(Float<Slots>... sources, Mode) { return Op::host(sources...); }
  static float to_side(Float<Slots>... sources, Mode mode) {
    const Bracket result = Op::around(mode, sources...);
    const U32 negative = result.bits >> 31;
    const U32 outward = (negative & U32{mode.rounding() == Rounding::down}) |
                        (~negative & U32{mode.rounding() == Rounding::up});
    return bit_cast<float>(result.bits + (result.beyond & outward) - (result.within & ~outward));
  }
  template <auto Round>
  static float under_ftz(Float<Slots>... sources, Mode mode) {
    constexpr Mode kFtz{Mode::kFtz};
    const auto round = [mode](auto... values) { return Round(values..., mode); };
    const bool tiny = Op::tiny(round, flush(sources, kFtz)...);
    return finish(zero_if(tiny, round(flush(sources, kFtz)...)), mode);
  }

  static float plain32(Float<Slots>... sources) { return canonical(Op::host(sources...)); }
  static float nearest32(Float<Slots>... sources, Mode mode) {
    return finish(Op::host(sources...), mode);
  }
  static float directed32(Float<Slots>... sources, Mode mode) {
    return finish(to_side(sources..., mode), mode);
  }
  static float plain_ftz(Float<Slots>... sources) {
    return under_ftz<to_nearest>(sources..., Mode{Mode::kFtz});
  }
  static float nearest_ftz(Float<Slots>... sources, Mode mode) {
    return under_ftz<to_nearest>(sources..., mode);
  }
  static float directed_ftz(Float<Slots>... sources, Mode mode) {
    return under_ftz<to_side>(sources..., mode);
  }
  static float any32(Float<Slots>... sources, Mode mode) {
    const bool directed = mode.has(Mode::kRounding);
    if (!mode.has(Mode::kFtz)) return (directed ? directed32 : nearest32)(sources..., mode);
    return (directed ? directed_ftz : nearest_ftz)(sources..., mode);
  }
  static U64 pair32(Pair<Slots>... sources, Mode mode) {
    return U64{to_bits(any32(bit_cast<float>(U32(sources >> 32))..., mode))} << 32 |
           to_bits(any32(bit_cast<float>(U32(sources))..., mode));
  }
  static double nearest64(Double<Slots>... sources) {
    return Op::with_nan(Op::host(sources...), sources...);
  }
  static double directed64(Double<Slots>... sources, Mode mode) {
    const soft::Number result =
        Op::exact(mode.rounding(), soft::unpack(soft::kF64, to_bits(sources))...);
    const U64 bits = soft::pack(soft::kF64, result, mode.rounding());
    return Op::with_nan(bit_cast<double>(bits), sources...);
  }
};

using Sum = Variants<Add, void, void>;
using Difference = Variants<Subtract, void, void>;
using Product = Variants<Multiply, void, void>;
using Fused = Variants<Fma, void, void, void>;
using Quotient = Variants<Divide, void, void>;
using Inverse = Variants<Reciprocal, void>;
using SquareRoot = Variants<Root, void>;

// In mixed precision, every source but the last is a half.
float widen(U32 half, Mode mode) {
  return mode.type(1) == ptx::Type::f16 ? f16_to_float(half) : bf16_to_float(half);
}
template <typename Op>
float mixed_sum(U32 a, float c, Mode mode) {
  return Op::any32(widen(a, mode), c, mode);
}
float mixed_fma(U32 a, U32 b, float c, Mode mode) {
  return Fused::any32(widen(a, mode), widen(b, mode), c, mode);
}

float absolute32(float a, Mode mode) { return canonical(std::fabs(flush(a, mode))); }
float negate32(float a, Mode mode) { return canonical(-flush(a, mode)); }
// These are additions, which leave a NaN's sign alone.
double absolute64(double a) { return std::isnan(a) ? quiet(a) : std::fabs(a); }
double negate64(double a) { return std::isnan(a) ? quiet(a) : -a; }
template <typename T>
T copy_sign(T sign, T magnitude) {
  return std::copysign(magnitude, sign);
}

template <bool Max>
float extreme32(float a, float b) {
  return canonical(extreme<Max>(a, b));
}
template <bool Max>
float modified_extreme32(float a, float b, Mode mode) {
  return extreme_with_modifiers<Max>(flush(a, mode), flush(b, mode), mode);
}
template <bool Max, bool Absolute>
float extreme_of_three(float a, float b, float c, Mode mode) {
  const auto read = [](float x) { return Absolute ? std::fabs(x) : x; };
  return modified_extreme32<Max>(modified_extreme32<Max>(read(a), read(b), mode), read(c), mode);
}
template <bool Max>
double extreme64(double a, double b) {
  return propagate(extreme<Max>(a, b), b);
}

constexpr std::string_view kUnary = "T = T", kBinary = "T = T T", kTernary = "T = T T T";

// These refine an approximation from the special function unit, and test for the slow path.
constexpr std::string_view kDivide32 = "sfu &fp32 fp32*5 &int";
constexpr std::string_view kInvert32 = "sfu &int*3 fp32*3";
constexpr std::string_view kRoot32 = "sfu &int*2 fp32 &fp32 fp32*2";
constexpr std::string_view kDivide64 = "sfu &int fp64*8 &fp32*3";
constexpr std::string_view kInvert64 = "sfu &int fp64*5 &fp32";
constexpr std::string_view kRoot64 = "sfu &int*2 fp64*8 &int";
constexpr std::string_view kFullRange = "fp32 &fp32 fp32 &fp32*3 sfu fp32";

// Before PTX 1.4, mad and the f64 forms of div, rcp and sqrt named no rounding.
// clang-format off
constexpr Form kForms[] = {
    {"add{.rn}.f32",                 kBinary, simd<Sum::plain32>,             "fp32"},
    {"add{.rn}.ftz.f32",             kBinary, simd<Sum::plain_ftz>,           "fp32"},
    {"add{.rn}.sat.f32",             kBinary, simd<Sum::nearest32>,           "fp32"},
    {"add{.rn}.ftz.sat.f32",         kBinary, simd<Sum::nearest_ftz>,         "fp32"},
    {"add.rz|rm|rp{.sat}.f32",       kBinary, simd<Sum::directed32>,          "fp32"},
    {"add.rz|rm|rp.ftz{.sat}.f32",   kBinary, simd<Sum::directed_ftz>,        "fp32"},
    {"add{.rn}.f64",                 kBinary, simd<Sum::nearest64>,           "fp64"},
    {"add.rz|rm|rp.f64",             kBinary, scalar<Sum::directed64>,        "fp64"},
    {"sub{.rn}.f32",                 kBinary, simd<Difference::plain32>,      "fp32"},
    {"sub{.rn}.ftz.f32",             kBinary, simd<Difference::plain_ftz>,    "fp32"},
    {"sub{.rn}.sat.f32",             kBinary, simd<Difference::nearest32>,    "fp32"},
    {"sub{.rn}.ftz.sat.f32",         kBinary, simd<Difference::nearest_ftz>,  "fp32"},
    {"sub.rz|rm|rp{.ftz}{.sat}.f32", kBinary, scalar<Difference::any32>,      "fp32"},
    {"sub{.rn}.f64",                 kBinary, simd<Difference::nearest64>,    "fp64"},
    {"sub.rz|rm|rp.f64",             kBinary, scalar<Difference::directed64>, "fp64"},
    {"mul{.rn}.f32",                 kBinary, simd<Product::plain32>,         "fp32"},
    {"mul{.rn}.ftz.f32",             kBinary, simd<Product::plain_ftz>,       "fp32"},
    {"mul{.rn}.sat.f32",             kBinary, simd<Product::nearest32>,       "fp32"},
    {"mul{.rn}.ftz.sat.f32",         kBinary, simd<Product::nearest_ftz>,     "fp32"},
    {"mul.rz|rm|rp{.ftz}{.sat}.f32", kBinary, scalar<Product::any32>,         "fp32"},
    {"mul{.rn}.f64",                 kBinary, simd<Product::nearest64>,       "fp64"},
    {"mul.rz|rm|rp.f64",             kBinary, scalar<Product::directed64>,    "fp64"},

    {"fma|mad.rn.f32",                 kTernary, simd<Fused::plain32>,      "fp32"},
    {"fma|mad.rn.ftz.f32",             kTernary, simd<Fused::plain_ftz>,    "fp32"},
    {"fma|mad.rn.sat.f32",             kTernary, simd<Fused::nearest32>,    "fp32"},
    {"fma|mad.rn.ftz.sat.f32",         kTernary, simd<Fused::nearest_ftz>,  "fp32"},
    {"fma|mad.rz|rm|rp{.sat}.f32",     kTernary, simd<Fused::directed32>,   "fp32"},
    {"fma|mad.rz|rm|rp.ftz{.sat}.f32", kTernary, simd<Fused::directed_ftz>, "fp32"},
    {"fma|mad.rn.f64",                 kTernary, simd<Fused::nearest64>,    "fp64"},
    {"fma|mad.rz|rm|rp.f64",           kTernary, scalar<Fused::directed64>, "fp64"},
    {"mad{.sat}.f32",                  kTernary, simd<Fused::nearest32>,    "fp32"},
    {"mad.ftz{.sat}.f32",              kTernary, simd<Fused::nearest_ftz>,  "fp32"},
    {"mad.f64",                        kTernary, simd<Fused::nearest64>,    "fp64"},

    {"add{.$rnd}{.ftz}.f32x2", "b64 = b64 b64",     scalar<Sum::pair32>,        "fp32 &fp32"},
    {"sub{.$rnd}{.ftz}.f32x2", "b64 = b64 b64",     scalar<Difference::pair32>, "fp32 &fp32"},
    {"mul{.$rnd}{.ftz}.f32x2", "b64 = b64 b64",     scalar<Product::pair32>,    "fp32 &fp32"},
    {"fma.$rnd{.ftz}.f32x2",   "b64 = b64 b64 b64", scalar<Fused::pair32>,      "fp32 &fp32"},

    {"add{.$rnd}{.sat}.f32.f16|bf16", "T = S T",   scalar<mixed_sum<Sum>>,        "fp32"},
    {"sub{.$rnd}{.sat}.f32.f16|bf16", "T = S T",   scalar<mixed_sum<Difference>>, "fp32"},
    {"fma.$rnd{.sat}.f32.f16|bf16",   "T = S S T", scalar<mixed_fma>,             "fp32"},

    {"div.rn.f32", kBinary, simd<Quotient::plain32>, kDivide32},
    {"div.rn.ftz.f32", kBinary, simd<Quotient::plain_ftz>, kDivide32},
    {"div.full.f32", kBinary, simd<Quotient::plain32>, kFullRange},
    {"div.full.ftz.f32", kBinary, simd<Quotient::plain_ftz>, kFullRange},
    {"div.rz|rm|rp{.ftz}.f32", kBinary, scalar<Quotient::any32>, "int*12 sfu fp32*8 int*10"},
    {"div{.rn}.f64", kBinary, simd<Quotient::nearest64>, kDivide64},
    {"div.rz|rm|rp.f64", kBinary, scalar<Quotient::directed64>, kDivide64},
    {"rcp.rn.f32", kUnary, simd<Inverse::plain32>, kInvert32},
    {"rcp.rn.ftz.f32", kUnary, simd<Inverse::plain_ftz>, kInvert32},
    {"rcp.approx.ftz.f32", kUnary, simd<Inverse::plain_ftz>, "sfu"},
    {"rcp{.approx}.f32", kUnary, simd<Inverse::plain32>, "fp32 &fp32 fp32*3 sfu fp32"},
    {"rcp.rz|rm|rp{.ftz}.f32", kUnary, scalar<Inverse::any32>, kInvert32},
    {"rcp{.rn}.f64", kUnary, simd<Inverse::nearest64>, kInvert64},
    {"rcp.rz|rm|rp.f64", kUnary, scalar<Inverse::directed64>, kInvert64},
    {"sqrt.rn.f32", kUnary, simd<SquareRoot::plain32>, kRoot32},
    {"sqrt.rn.ftz.f32", kUnary, simd<SquareRoot::plain_ftz>, kRoot32},
    {"sqrt.approx.ftz.f32", kUnary, simd<SquareRoot::plain_ftz>, "sfu"},
    {"sqrt{.approx}.f32", kUnary, simd<SquareRoot::plain32>, "fp32*2 sfu fp32"},
    {"sqrt.rz|rm|rp{.ftz}.f32", kUnary, scalar<SquareRoot::any32>, kRoot32},
    {"sqrt{.rn}.f64", kUnary, simd<SquareRoot::nearest64>, kRoot64},
    {"sqrt.rz|rm|rp.f64", kUnary, scalar<SquareRoot::directed64>, kRoot64},

    {"abs{.ftz}.f32", kUnary,  simd<absolute32>,        "fp32"},
    {"abs.f64",       kUnary,  simd<absolute64>,        "fp64"},
    {"neg{.ftz}.f32", kUnary,  simd<negate32>,          "fp32"},
    {"neg.f64",       kUnary,  simd<negate64>,          "fp64"},
    {"copysign.f32",  kBinary, simd<copy_sign<float>>,  "int"},
    {"copysign.f64",  kBinary, simd<copy_sign<double>>, "int"},

    {"min.f32", kBinary, simd<extreme32<false>>, "fp32"},
    {"min{.ftz}{.NaN}.f32", kBinary, simd<modified_extreme32<false>>, "fp32"},
    {"min{.ftz}{.NaN}.xorsign.abs.f32", kBinary, simd<modified_extreme32<false>>, "fp32"},
    {"min{.ftz}{.NaN}.f32", kTernary, scalar<extreme_of_three<false, false>>, "fp32"},
    {"min{.ftz}{.NaN}.abs.f32", kTernary, scalar<extreme_of_three<false, true>>, "fp32"},
    {"min.f64", kBinary, simd<extreme64<false>>, "fp64 int &int int"},
    {"max.f32", kBinary, simd<extreme32<true>>, "fp32"},
    {"max{.ftz}{.NaN}.f32", kBinary, simd<modified_extreme32<true>>, "fp32"},
    {"max{.ftz}{.NaN}.xorsign.abs.f32", kBinary, simd<modified_extreme32<true>>, "fp32"},
    {"max{.ftz}{.NaN}.f32", kTernary, scalar<extreme_of_three<true, false>>, "fp32"},
    {"max{.ftz}{.NaN}.abs.f32", kTernary, scalar<extreme_of_three<true, true>>, "fp32"},
    {"max.f64", kBinary, simd<extreme64<true>>, "fp64 int &int int"},
};
// clang-format on

}  // namespace

Family floating_forms() { return Family(kForms); }

}  // namespace simtlm::isa::arithmetic
