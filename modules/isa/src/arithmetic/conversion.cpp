// cvt: vector code for the common pairs of types, the packing forms, and then the general case.
#include "arithmetic/float_rules.hpp"
#include "arithmetic/general_conversion.hpp"
#include "arithmetic/lanewise.hpp"

namespace simtlm::isa::arithmetic {
namespace {

// Reads the low bits of a register as a Via, and extends or rounds them to a To.
template <typename To, typename Via, typename Register = Stored<Via>>
To cast(Register a) {
  return To(Via(a));  // NOLINT(bugprone-signed-char-misuse): .s8 is a number
}

// Every host keeps a NaN's payload in these. But ptxas flushes a source by multiplying it by one.
double widen(float a) { return a; }
double widen_ftz(float a) { return finish(a, Mode{Mode::kFtz}); }
float shorten(double a) { return float(a); }
float shorten_ftz(double a) { return zero_if(is_twice_tiny(float(a + a)), float(a)); }

template <Rounding Direction, typename T>
T integral(T a) {
  // Numbers from here up have no fraction, so adding it rounds to an integer.
  constexpr T kWhole = 1 / std::numeric_limits<T>::epsilon();
  const T magnitude = std::fabs(a);
  T whole = magnitude < kWhole ? (magnitude + kWhole) - kWhole : magnitude;
  if (Direction == Rounding::toward_zero) whole -= whole > magnitude ? 1 : 0;
  whole = std::copysign(whole, a);
  if (Direction == Rounding::down) whole -= whole > a ? 1 : 0;
  if (Direction == Rounding::up) whole += whole < a ? 1 : 0;
  return std::copysign(whole, a);
}
template <Rounding Direction>
float round32(float a, Mode mode) {
  return canonical(integral<Direction>(flush(a, mode)));
}
template <Rounding Direction>
double round64(double a) {
  return propagate(integral<Direction>(a), a);
}

template <typename To, Rounding Direction, typename From>
To to_integer(From a, Mode mode) {
  using Limits = std::numeric_limits<To>;
  constexpr auto kLowest = From(Limits::min());
  constexpr From kBeyond = From(To{1} << (Limits::digits - 1)) * 2;
  constexpr To kForNan = sizeof(From) == 8 || sizeof(To) == 8 ? To(bit(8 * sizeof(To) - 1)) : 0;
  if constexpr (Direction != Rounding::toward_zero) {
    if constexpr (sizeof(From) == 4) a = flush(a, mode);
    a = integral<Direction>(a);
  }
  const From below = a < kBeyond ? a : 0;
  const auto inside = To(below > kLowest ? below : kLowest);
  const To outside = std::isnan(a) ? kForNan : Limits::max();
  return a < kBeyond ? inside : outside;
}

float from_f16(U32 a) { return canonical(f16_to_float(a)); }
template <auto Narrow>
U32 narrow_nearest_pair(float high, float low) {
  return Narrow(high) << 16 | Narrow(low);
}

template <const soft::Format& To, const soft::Format& From>
U32 reformat(U32 a, Mode mode) {
  return U32(narrow(To, soft::unpack(From, a), mode));
}
template <const soft::Format& Format>
constexpr unsigned kWidth = 1 + Format.exponent_bits + Format.fraction_bits;

template <const soft::Format& To, const soft::Format& From = soft::kF32>
U32 reformat_pair(U32 high, U32 low, Mode mode) {
  return reformat<To, From>(high, mode) << kWidth<To> | reformat<To, From>(low, mode);
}
template <const soft::Format& To, const soft::Format& From>
U32 reformat_packed(U32 a, Mode mode) {
  return reformat_pair<To, From>(a >> kWidth<From>, a, mode);
}
U32 to_tf32(U32 a, Mode mode) { return reformat<soft::kTf32, soft::kF32>(a, mode) << 13; }
// As ptxas does it, with a step down that a NaN takes too.
U32 to_finite_tf32(float a) {
  const U32 bits = float_to_tf32(a);
  return (bits & ~kSign32) < kInfinity32 ? bits : bits - (1 << 13);
}

template <unsigned Width, bool Signed>
U32 pack_onto(S32 a, S32 b, U32 rest) {
  const auto field = [](S32 value) {
    return U32(saturate_integer(value, Width, Signed)) % (1U << Width);
  };
  return (rest << Width | field(a)) << Width | field(b);
}
template <bool Signed>
U32 pack_halves(S32 a, S32 b) {
  return pack_onto<16, Signed>(a, b, 0);
}

template <typename To, typename From>
To general(From a, Mode mode) {
  return To(convert(a, mode));
}

using soft::kBf16, soft::kE4m3, soft::kE5m2, soft::kF16;
constexpr Rounding kRn = Rounding::nearest_even, kRz = Rounding::toward_zero;
constexpr Rounding kRm = Rounding::down, kRp = Rounding::up;

// With "+", a register may be wider than its type. Of forms that differ only in their handlers'
// storage, the one that suits the registers is taken.
constexpr std::string_view kExact = "T = S", kLoose = "T+ = S+";
constexpr std::string_view kAnyIntegers = "cvt{.sat}.$int.$int";
constexpr std::string_view kAnyTypes = "cvt{.$rnd|$irnd}{.ftz}{.sat}.$int|$float.$int|$float";

// clang-format off
constexpr Form kForms[] = {
    {"cvt.$i16|$i32.$i32", kExact,   simd<cast<U32, U32>>,          "int"},
    {"cvt.$i16|$i32.$i64", kExact,   simd<cast<U32, U64>>,          "int"},
    {"cvt.$i16|$i32.u16",  "T = S+", simd<cast<U32, U16>>,          "int"},
    {"cvt.$i16|$i32.s16",  "T = S+", simd<cast<S32, S16>>,          "int"},
    {"cvt.$i16|$i32.u8",   "T = S+", simd<cast<U32, std::uint8_t>>, "int"},
    {"cvt.$i16|$i32.s8",   "T = S+", simd<cast<S32, std::int8_t>>,  "int"},
    {"cvt.$i64.u16",       "T = S+", simd<cast<U64, U16>>,          "int"},
    {"cvt.$i64.s16",       "T = S+", simd<cast<S64, S16>>,          "int*2"},
    {"cvt.$i64.u8",        "T = S+", simd<cast<U64, std::uint8_t>>, "int"},
    {"cvt.$i64.s8",        "T = S+", simd<cast<S64, std::int8_t>>,  "int*2"},
    {"cvt.$i64.u32",       kExact,   simd<cast<U64, U32>>,          "int"},
    {"cvt.$i64.s32",       kExact,   simd<cast<S64, S32>>,          "int"},
    {"cvt.$i64.s32",       "T = S+", simd<cast<S64, S32, U64>>,     "int"},
    {"cvt.$i64.$i64",      kExact,   simd<cast<U64, U64>>,          "int &int"},

    {"cvt.rn{.ftz}.f32.u16", kExact, simd<cast<float, U16>>,  "convert"},
    {"cvt.rn{.ftz}.f32.s16", kExact, simd<cast<float, S16>>,  "convert"},
    {"cvt.rn{.ftz}.f32.u32", kExact, simd<cast<float, U32>>,  "convert"},
    {"cvt.rn{.ftz}.f32.s32", kExact, simd<cast<float, S32>>,  "convert"},
    {"cvt.rn{.ftz}.f32.u64", kExact, simd<cast<float, U64>>,  "convert"},
    {"cvt.rn{.ftz}.f32.s64", kExact, simd<cast<float, S64>>,  "convert"},
    {"cvt.$rnd.f64.u32",     kExact, simd<cast<double, U32>>, "convert"},
    {"cvt.$rnd.f64.s32",     kExact, simd<cast<double, S32>>, "convert"},
    {"cvt.rn.f64.u64",       kExact, simd<cast<double, U64>>, "convert"},
    {"cvt.rn.f64.s64",       kExact, simd<cast<double, S64>>, "convert"},

    {"cvt.rzi{.ftz}.u32.f32", kExact, simd<to_integer<U32, kRz, float>>,  "convert"},
    {"cvt.rzi{.ftz}.s32.f32", kExact, simd<to_integer<S32, kRz, float>>,  "convert"},
    {"cvt.rni{.ftz}.s32.f32", kExact, simd<to_integer<S32, kRn, float>>,  "convert"},
    {"cvt.rmi{.ftz}.s32.f32", kExact, simd<to_integer<S32, kRm, float>>,  "convert"},
    {"cvt.rpi{.ftz}.s32.f32", kExact, simd<to_integer<S32, kRp, float>>,  "convert"},
    {"cvt.rzi{.ftz}.u64.f32", kExact, simd<to_integer<U64, kRz, float>>,  "convert"},
    {"cvt.rzi{.ftz}.s64.f32", kExact, simd<to_integer<S64, kRz, float>>,  "convert"},
    {"cvt.rzi.u32.f64",       kExact, simd<to_integer<U32, kRz, double>>, "convert"},
    {"cvt.rzi.s32.f64",       kExact, simd<to_integer<S32, kRz, double>>, "convert"},
    {"cvt.rni.s32.f64",       kExact, simd<to_integer<S32, kRn, double>>, "convert"},
    {"cvt.rzi.u64.f64",       kExact, simd<to_integer<U64, kRz, double>>, "convert"},
    {"cvt.rzi.s64.f64",       kExact, simd<to_integer<S64, kRz, double>>, "convert"},

    {"cvt.f32.f32",             kExact, simd<cast<U32, U32>>, "int"},
    {"cvt{.ftz}{.sat}.f32.f32", kExact, simd<finish>,         "fp32"},
    {"cvt.f64.f64",             kExact, simd<cast<U64, U64>>, "int &int"},
    {"cvt.f64.f32",             kExact, simd<widen>,          "convert"},
    {"cvt.ftz.f64.f32",         kExact, simd<widen_ftz>,      "convert"},
    {"cvt.rn.f32.f64",          kExact, simd<shorten>,        "convert"},
    {"cvt.rn.ftz.f32.f64",      kExact, simd<shorten_ftz>,    "convert"},
    {"cvt.rni{.ftz}.f32.f32",   kExact, simd<round32<kRn>>,   "convert"},
    {"cvt.rzi{.ftz}.f32.f32",   kExact, simd<round32<kRz>>,   "convert"},
    {"cvt.rmi{.ftz}.f32.f32",   kExact, simd<round32<kRm>>,   "convert"},
    {"cvt.rpi{.ftz}.f32.f32",   kExact, simd<round32<kRp>>,   "convert"},
    {"cvt.rni.f64.f64",         kExact, simd<round64<kRn>>,   "convert"},
    {"cvt.rzi.f64.f64",         kExact, simd<round64<kRz>>,   "convert"},
    {"cvt.rpi.f64.f64",         kExact, simd<round64<kRp>>,   "convert"},
    {"cvt.rmi.f64.f64",         kExact, simd<round64<kRm>>,   "convert"},

    {"cvt.f32.f16",       kExact,    simd<from_f16>,                           "half"},
    {"cvt.f32.bf16",      kExact,    simd<bf16_to_float>,                      "int"},
    {"cvt.rn.f16.f32",    kExact,    simd<float_to_f16>,                       "convert"},
    {"cvt.rn.bf16.f32",   kExact,    simd<float_to_bf16>,                      "convert"},
    {"cvt.rn.f16x2.f32",  "T = S S", simd<narrow_nearest_pair<float_to_f16>>,  "convert"},
    {"cvt.rn.bf16x2.f32", "T = S S", simd<narrow_nearest_pair<float_to_bf16>>, "convert"},
    {"cvt.rna.tf32.f32",  kExact,    simd<float_to_tf32>,                      "fp32 int*2"},

    {"cvt.rn|rz{.relu}{.satfinite}.f16|bf16.f32", kExact, scalar<general<U32, U32>>, "convert"},
    {"cvt.rn|rz{.relu}{.satfinite}.f16x2.f32", "T = S S", scalar<reformat_pair<kF16>>, "convert"},
    {"cvt.rn|rz{.relu}{.satfinite}.bf16x2.f32", "T = S S", scalar<reformat_pair<kBf16>>, "convert"},
    {"cvt.rn|rz{.relu}{.satfinite}.tf32.f32", kExact, scalar<to_tf32>, "convert"},
    {"cvt.rna.satfinite.tf32.f32", kExact, scalar<to_finite_tf32>, "fp32 int*3"},

    {"cvt.rn.satfinite{.relu}.e4m3x2.f32", "T = S S",
     scalar<reformat_pair<kE4m3>>, "convert"},
    {"cvt.rn.satfinite{.relu}.e5m2x2.f32", "T = S S",
     scalar<reformat_pair<kE5m2>>, "convert"},
    {"cvt.rn.satfinite{.relu}.e4m3x2.f16x2", kExact,
     scalar<reformat_packed<kE4m3, kF16>>, "convert"},
    {"cvt.rn.satfinite{.relu}.e5m2x2.f16x2", kExact,
     scalar<reformat_packed<kE5m2, kF16>>, "convert"},
    {"cvt.rn.satfinite{.relu}.e4m3x2.bf16x2", kExact,
     scalar<reformat_packed<kE4m3, kBf16>>, "convert"},
    {"cvt.rn.satfinite{.relu}.e5m2x2.bf16x2", kExact,
     scalar<reformat_packed<kE5m2, kBf16>>, "convert"},
    {"cvt.rn{.relu}.f16x2.e4m3x2", kExact,
     scalar<reformat_packed<kF16, kE4m3>>, "convert"},
    {"cvt.rn{.relu}.f16x2.e5m2x2", kExact,
     scalar<reformat_packed<kF16, kE5m2>>, "convert"},

    {"cvt.pack.sat.u16.s32",    "u32 = S S",     scalar<pack_halves<false>>,  "int"},
    {"cvt.pack.sat.s16.s32",    "u32 = S S",     scalar<pack_halves<true>>,   "int"},
    {"cvt.pack.sat.u8.s32.b32", "u32 = S S b32", scalar<pack_onto<8, false>>, "int"},
    {"cvt.pack.sat.s8.s32.b32", "u32 = S S b32", scalar<pack_onto<8, true>>,  "int"},
    {"cvt.pack.sat.u4.s32.b32", "u32 = S S b32", scalar<pack_onto<4, false>>, "int"},
    {"cvt.pack.sat.s4.s32.b32", "u32 = S S b32", scalar<pack_onto<4, true>>,  "int"},
    {"cvt.pack.sat.u2.s32.b32", "u32 = S S b32", scalar<pack_onto<2, false>>, "int"},
    {"cvt.pack.sat.s2.s32.b32", "u32 = S S b32", scalar<pack_onto<2, true>>,  "int"},

    {kAnyIntegers, kLoose, scalar<general<U32, U32>>, "int"},
    {kAnyIntegers, kLoose, scalar<general<U32, U64>>, "int"},
    {kAnyIntegers, kLoose, scalar<general<U64, U32>>, "int*2"},
    {kAnyIntegers, kLoose, scalar<general<U64, U64>>, "int*2"},
    {kAnyTypes,    kLoose, scalar<general<U32, U32>>, "convert", check_conversion},
    {kAnyTypes,    kLoose, scalar<general<U32, U64>>, "convert", check_conversion},
    {kAnyTypes,    kLoose, scalar<general<U64, U32>>, "convert", check_conversion},
    {kAnyTypes,    kLoose, scalar<general<U64, U64>>, "convert", check_conversion},
};
// clang-format on

}  // namespace

Family conversion_forms() { return Family(kForms); }

}  // namespace simtlm::isa::arithmetic
