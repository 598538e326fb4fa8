// Integer arithmetic. Where the bits above a 16-bit result cannot reach it, the 32-bit handler
// serves.
#include "arithmetic/lanewise.hpp"

namespace simtlm::isa::arithmetic {
namespace {

// Holds the product of any two Ts.
template <typename T>
using Product = std::conditional_t<
    std::is_signed_v<T>,
    std::conditional_t<sizeof(T) == 8, S128, std::conditional_t<sizeof(T) == 4, S64, S32>>,
    std::conditional_t<sizeof(T) == 8, U128, std::conditional_t<sizeof(T) == 4, U64, U32>>>;

template <typename T>
T add(T a, T b) {
  return a + b;
}
template <typename T>
T subtract(T a, T b) {
  return a - b;
}
template <typename T>
T negate(T a) {
  return 0 - a;
}
template <typename T>
T minimum(T a, T b) {
  return a < b ? a : b;
}
template <typename T>
T maximum(T a, T b) {
  return a < b ? b : a;
}
template <typename T>
Stored<T> absolute(T a) {
  return a < 0 ? 0 - Stored<T>(a) : Stored<T>(a);
}

template <typename T, T (*Function)(T, T)>
T rectified(T a, T b) {
  return maximum<T>(Function(a, b), 0);
}
template <typename T, T (*Function)(T, T)>
U32 on_halves(U32 a, U32 b) {
  return U32{U16(Function(T(a >> 16), T(b >> 16)))} << 16 | U16(Function(T(a), T(b)));
}

S32 saturate(S64 value) { return S32(saturate_integer(value, 32, true)); }
S32 add_saturated(S32 a, S32 b) { return saturate(S64{a} + b); }
S32 subtract_saturated(S32 a, S32 b) { return saturate(S64{a} - b); }

template <typename T>
T multiply_low(T a, T b) {
  return a * b;
}
template <typename T>
Product<T> multiply_wide(T a, T b) {
  return Product<T>(a) * Product<T>(b);
}
template <typename T>
Stored<T> multiply_high(T a, T b) {
  return Stored<T>(multiply_wide(a, b) >> (8 * sizeof(T)));
}

template <typename T>
T mad_low(T a, T b, T c) {
  return a * b + c;
}
template <typename T>
Stored<T> mad_high(T a, T b, Stored<T> c) {
  return multiply_high(a, b) + c;
}
template <typename T, typename Wide>
Wide mad_wide(T a, T b, Wide c) {
  return Wide(multiply_wide(a, b)) + c;
}
S32 mad_high_saturated(S32 a, S32 b, S32 c) { return add_saturated(S32(multiply_high(a, b)), c); }

// Bits Shift and up of the 48-bit product.
template <typename T, unsigned Shift>
U32 multiply24(U32 a, U32 b) {
  return U32(multiply_wide<T>(T(a << 8) >> 8, T(b << 8) >> 8) >> Shift);
}
template <typename T, unsigned Shift>
U32 mad24(U32 a, U32 b, U32 c) {
  return multiply24<T, Shift>(a, b) + c;
}
S32 mad24_saturated(U32 a, U32 b, S32 c) {
  return add_saturated(S32(multiply24<S32, 16>(a, b)), c);
}

template <typename T>
Stored<T> add_difference(T a, T b, Stored<T> c) {
  return c + (Stored<T>(maximum(a, b)) - Stored<T>(minimum(a, b)));
}

// A double holds enough bits for the quotient's integer part to be exact, and divides in vectors.
U32 quotient(U32 a, U32 b) { return U32(double(a) / double(b)); }
U64 quotient(U64 a, U64 b) { return a / b; }

// PTX leaves division by zero to the machine; it gives all ones here.
template <typename T>
Stored<T> divide(T a, T b) {
  using Bits = Stored<T>;
  if constexpr (std::is_signed_v<T>) {
    const Bits magnitude = quotient(absolute(a), maximum<Bits>(absolute(b), 1));
    return b == 0 ? ~Bits{0} : (a ^ b) < 0 ? 0 - magnitude : magnitude;
  } else {
    const Bits magnitude = quotient(Bits{a}, maximum<Bits>(b, 1));
    return b == 0 ? ~Bits{0} : magnitude;
  }
}
template <typename T>
Stored<T> modulo(T a, T b) {
  const Stored<T> rest = Stored<T>(a) - divide(a, b) * Stored<T>(b);
  return b == 0 ? ~Stored<T>{0} : rest;
}

// Multiplies the Count parts of `a` by as many of b's bytes, from number First on.
template <unsigned Count, unsigned First>
U32 dot_product(U32 a, U32 b, U32 c, Mode mode) {
  constexpr unsigned kWidth = 32 / Count;
  // Flipping the sign bit and subtracting it extends the sign.
  const U32 a_sign = U32(is_signed(mode.type(0))) << (kWidth - 1);
  const U32 b_sign = U32(is_signed(mode.type(1))) << 7;
#pragma GCC unroll 4
  for (unsigned i = 0; i < Count; ++i) {
    const U32 x = (a >> (i * kWidth)) % (1U << kWidth), y = (b >> (8 * (First + i))) & 0xFF;
    c += ((x ^ a_sign) - a_sign) * ((y ^ b_sign) - b_sign);
  }
  return c;
}

constexpr std::string_view kUnary = "T = T", kBinary = "T = T T", kTernary = "T = T T T";
constexpr std::string_view kDot = "u32 = T S u32", kPacked = "b32 = b32 b32";

// Division starts from a floating-point reciprocal, and corrects the quotient twice.
constexpr std::string_view kDivideU32 = "convert sfu int convert &int*3 int*7 &int int &int int";
constexpr std::string_view kDivideS32 =
    "int convert sfu int convert &int*7 int*7 &int int &int int*3";
constexpr std::string_view kDivide64 = "convert sfu int convert int*20 &int*20 int*20 &int*10";

// clang-format off
constexpr Form kForms[] = {
    {"add.$i16|$i32", kBinary, simd<add<U32>>,             "int"},
    {"add.$i64",      kBinary, simd<add<U64>>,             "int*2"},
    {"add.sat.s32",   kBinary, scalar<add_saturated>,      "int*2 &int int*2"},
    {"sub.$i16|$i32", kBinary, simd<subtract<U32>>,        "int"},
    {"sub.$i64",      kBinary, simd<subtract<U64>>,        "int*2"},
    {"sub.sat.s32",   kBinary, scalar<subtract_saturated>, "int*2 &int int*2"},
    {"neg.s16|s32",   kUnary,  simd<negate<U32>>,          "int"},
    {"neg.s64",       kUnary,  simd<negate<U64>>,          "int*2"},
    {"abs.s16",       kUnary,  scalar<absolute<S16>>,      "int*2"},
    {"abs.s32",       kUnary,  simd<absolute<S32>>,        "int"},
    {"abs.s64",       kUnary,  simd<absolute<S64>>,        "int &int int*2 &int"},

    {"min.u16", kBinary, simd<minimum<U16>>, "int*2"},
    {"min.s16", kBinary, simd<minimum<S16>>, "int*2"},
    {"min.u32", kBinary, simd<minimum<U32>>, "int"},
    {"min.s32", kBinary, simd<minimum<S32>>, "int"},
    {"min.u64", kBinary, simd<minimum<U64>>, "int*3 &int"},
    {"min.s64", kBinary, simd<minimum<S64>>, "int*3 &int"},
    {"max.u16", kBinary, simd<maximum<U16>>, "int*2"},
    {"max.s16", kBinary, simd<maximum<S16>>, "int*2"},
    {"max.u32", kBinary, simd<maximum<U32>>, "int"},
    {"max.s32", kBinary, simd<maximum<S32>>, "int"},
    {"max.u64", kBinary, simd<maximum<U64>>, "int*3 &int"},
    {"max.s64", kBinary, simd<maximum<S64>>, "int*3 &int"},

    {"add.u16x2|s16x2", kPacked, scalar<on_halves<U16, add>>,                     "int"},
    {"min.u16x2",       kPacked, scalar<on_halves<U16, minimum>>,                 "int"},
    {"min.s16x2",       kPacked, scalar<on_halves<S16, minimum>>,                 "int"},
    {"min.relu.s16x2",  kPacked, scalar<on_halves<S16, rectified<S16, minimum>>>, "int"},
    {"min.relu.s32",    kBinary, scalar<rectified<S32, minimum>>,                 "int"},
    {"max.u16x2",       kPacked, scalar<on_halves<U16, maximum>>,                 "int"},
    {"max.s16x2",       kPacked, scalar<on_halves<S16, maximum>>,                 "int"},
    {"max.relu.s16x2",  kPacked, scalar<on_halves<S16, rectified<S16, maximum>>>, "int"},
    {"max.relu.s32",    kBinary, scalar<rectified<S32, maximum>>,                 "int"},

    {"mul.lo.$i16|$i32", kBinary,   simd<multiply_low<U32>>,    "int"},
    {"mul.lo.$i64",      kBinary,   simd<multiply_low<U64>>,    "int*2 &int int"},
    {"mul.hi.u16",       kBinary,   scalar<multiply_high<U16>>, "int*3"},
    {"mul.hi.s16",       kBinary,   scalar<multiply_high<S16>>, "int*3"},
    {"mul.hi.u32",       kBinary,   simd<multiply_high<U32>>,   "int"},
    {"mul.hi.s32",       kBinary,   simd<multiply_high<S32>>,   "int"},
    {"mul.hi.u64",       kBinary,   simd<multiply_high<U64>>,   "int*2 &int*2 int*3"},
    {"mul.hi.s64",       kBinary,   scalar<multiply_high<S64>>, "int*2 &int*6 int*7"},
    {"mul.wide.u16",     "W = T T", simd<multiply_wide<U16>>,   "int*2"},
    {"mul.wide.s16",     "W = T T", simd<multiply_wide<S16>>,   "int*2"},
    {"mul.wide.u32",     "W = T T", simd<multiply_wide<U32>>,   "int"},
    {"mul.wide.s32",     "W = T T", simd<multiply_wide<S32>>,   "int"},

    {"mad.lo.$i16|$i32", kTernary,    simd<mad_low<U32>>,         "int"},
    {"mad.lo.$i64",      kTernary,    simd<mad_low<U64>>,         "int*2 &int int"},
    {"mad.hi.u16",       kTernary,    scalar<mad_high<U16>>,      "int*3"},
    {"mad.hi.s16",       kTernary,    scalar<mad_high<S16>>,      "int*3"},
    {"mad.hi.u32",       kTernary,    simd<mad_high<U32>>,        "int"},
    {"mad.hi.s32",       kTernary,    simd<mad_high<S32>>,        "int"},
    {"mad.hi.u64",       kTernary,    scalar<mad_high<U64>>,      "int*2 &int*2 int*5"},
    {"mad.hi.s64",       kTernary,    scalar<mad_high<S64>>,      "int*2 &int*6 int*9"},
    {"mad.hi.sat.s32",   kTernary,    scalar<mad_high_saturated>, "int*4"},
    {"mad.wide.u16",     "W = T T W", scalar<mad_wide<U16, U32>>, "int*2"},
    {"mad.wide.s16",     "W = T T W", scalar<mad_wide<S16, U32>>, "int*2"},
    {"mad.wide.u32",     "W = T T W", simd<mad_wide<U32, U64>>,   "int"},
    {"mad.wide.s32",     "W = T T W", simd<mad_wide<S32, U64>>,   "int"},

    {"mul24.lo.u32",     kBinary,  simd<multiply24<U32, 0>>,    "int &int int"},
    {"mul24.lo.s32",     kBinary,  simd<multiply24<S32, 0>>,    "int &int int"},
    {"mul24.hi.u32",     kBinary,  scalar<multiply24<U32, 16>>, "int &int int*2"},
    {"mul24.hi.s32",     kBinary,  scalar<multiply24<S32, 16>>, "int &int int*2"},
    {"mad24.lo.u32",     kTernary, scalar<mad24<U32, 0>>,       "int &int int"},
    {"mad24.lo.s32",     kTernary, scalar<mad24<S32, 0>>,       "int &int int"},
    {"mad24.hi.u32",     kTernary, scalar<mad24<U32, 16>>,      "int &int int*3"},
    {"mad24.hi.s32",     kTernary, scalar<mad24<S32, 16>>,      "int &int int*3"},
    {"mad24.hi.sat.s32", kTernary, scalar<mad24_saturated>,     "int &int int*5"},

    {"sad.u16", kTernary, scalar<add_difference<U16>>, "int*2"},
    {"sad.s16", kTernary, scalar<add_difference<S16>>, "int*2"},
    {"sad.u32", kTernary, simd<add_difference<U32>>,   "int"},
    {"sad.s32", kTernary, simd<add_difference<S32>>,   "int"},
    {"sad.u64", kTernary, scalar<add_difference<U64>>, "int*4 &int*4"},
    {"sad.s64", kTernary, scalar<add_difference<S64>>, "int*4 &int*4"},

    {"div.u16", kBinary, scalar<divide<U16>>, kDivideU32},
    {"div.s16", kBinary, scalar<divide<S16>>, kDivideS32},
    {"div.u32", kBinary, simd<divide<U32>>,   kDivideU32},
    {"div.s32", kBinary, simd<divide<S32>>,   kDivideS32},
    {"div.u64", kBinary, scalar<divide<U64>>, kDivide64},
    {"div.s64", kBinary, scalar<divide<S64>>, kDivide64},
    {"rem.u16", kBinary, scalar<modulo<U16>>, kDivideU32},
    {"rem.s16", kBinary, scalar<modulo<S16>>, kDivideS32},
    {"rem.u32", kBinary, simd<modulo<U32>>,   kDivideU32},
    {"rem.s32", kBinary, simd<modulo<S32>>,   kDivideS32},
    {"rem.u64", kBinary, scalar<modulo<U64>>, kDivide64},
    {"rem.s64", kBinary, scalar<modulo<S64>>, kDivide64},

    {"dp4a.$i32.$i32",    kDot, simd<dot_product<4, 0>>,   "int"},
    {"dp2a.lo.$i32.$i32", kDot, scalar<dot_product<2, 0>>, "int"},
    {"dp2a.hi.$i32.$i32", kDot, scalar<dot_product<2, 2>>, "int"},
};
// clang-format on

}  // namespace

Family integer_forms() { return Family(kForms); }

}  // namespace simtlm::isa::arithmetic
