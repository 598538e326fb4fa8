// Boolean operations, shifts and byte permutations.
#include "arithmetic/lanewise.hpp"

namespace simtlm::isa::arithmetic {
namespace {

template <typename T>
T bit_and(T a, T b) {
  return a & b;
}
template <typename T>
T bit_or(T a, T b) {
  return a | b;
}
template <typename T>
T bit_xor(T a, T b) {
  return a ^ b;
}
template <typename T>
T bit_not(T a) {
  return ~a;
}
template <typename T>
T is_zero(T a) {
  return a == 0 ? 1 : 0;
}
LaneMask same(LaneMask a) { return a; }

// A predicate holds all its lanes in one word, so one operation does the whole warp.
template <auto Function, unsigned... Index>
void apply_to_masks(const MicroOp& op, const Frame& frame, LaneMask lanes) {
  const LaneMask value = Function(Source<bool>(op, frame, 1, Index).mask...);
  merge_predicate(frame.out<LaneMask>(op.operands[0]), value, lanes);
}
template <auto Function>
constexpr Handlers kOnePredicate = on_every_host(apply_to_masks<Function, 0>,
                                                 kStorageOf<bool> * 0b0101);
template <auto Function>
constexpr Handlers kTwoPredicates = on_every_host(apply_to_masks<Function, 0, 1>,
                                                  kStorageOf<bool> * 0b010101);

U32 look_up(U32 a, U32 b, U32 c, U32 table) {
  const auto choose = [](U32 mask, U32 ones, U32 zeros) { return (mask & ones) | (~mask & zeros); };
  const auto entry = [&](unsigned index) { return 0 - ((table >> index) & 1); };
  const auto by_c = [&](unsigned index) { return choose(c, entry(index + 1), entry(index)); };
  return choose(a, choose(b, by_c(6), by_c(4)), choose(b, by_c(2), by_c(0)));
}
std::pair<U32, bool> look_up_and_test(U32 a, U32 b, U32 c, U32 table, bool q, Mode mode) {
  const U32 result = look_up(a, b, c, table);
  return {result, mode.combine(result != 0, q)};
}

template <typename T>
T shift_left(T a, U32 count) {
  const T wide_count = count;
  return wide_count < 8 * sizeof(T) ? a << wide_count : 0;
}
template <typename T>
Stored<T> shift_right(T a, U32 count) {
  constexpr Stored<T> kTop = 8 * sizeof(Stored<T>) - 1;
  const Stored<T> wide_count = count;
  if constexpr (std::is_signed_v<T>) {
    return Stored<T>(a >> (wide_count < kTop ? wide_count : kTop));
  } else {
    return wide_count <= kTop ? Stored<T>{a} >> wide_count : 0;
  }
}

template <bool Left, bool Clamp>
U32 funnel_shift(U32 low, U32 high, U32 count) {
  count = Clamp ? (count < 32 ? count : 32) : count % 32;
  const U32 right = Left ? 32 - count : count;
  return shift_right(low, right) | shift_left(high, 32 - right);
}

// Each nibble of `selectors` names a byte of {high, low}, and with its top bit asks for the sign.
U32 permute(U32 low, U32 high, U32 selectors) {
  U32 result = 0;
#pragma GCC unroll 4
  for (unsigned i = 0; i < 4; ++i) {
    const U32 selector = selectors >> (4 * i);
    const U32 byte = (((selector & 4) != 0 ? high : low) >> (8 * (selector & 3))) & 0xFF;
    result |= ((selector & 8) != 0 ? (0 - (byte >> 7)) & 0xFF : byte) << (8 * i);
  }
  return result;
}

// Patterns holds the selectors for each of four choices, with the first lowest.
template <U64 Patterns>
U32 permute_by_pattern(U32 low, U32 high, U32 choice) {
  return permute(low, high, U32(Patterns >> (16 * (choice % 4))));
}
template <U64 Patterns>
constexpr Handlers kPermutation = scalar<permute_by_pattern<Patterns>>;

// clang-format off
constexpr Form kForms[] = {
    {"and.pred",    "T = T T", kTwoPredicates<bit_and<U32>>, "int"},
    {"and.b16|b32", "T = T T", simd<bit_and<U32>>,           "int"},
    {"and.b64",     "T = T T", simd<bit_and<U64>>,           "int &int"},
    {"or.pred",     "T = T T", kTwoPredicates<bit_or<U32>>,  "int"},
    {"or.b16|b32",  "T = T T", simd<bit_or<U32>>,            "int"},
    {"or.b64",      "T = T T", simd<bit_or<U64>>,            "int &int"},
    {"xor.pred",    "T = T T", kTwoPredicates<bit_xor<U32>>, "int"},
    {"xor.b16|b32", "T = T T", simd<bit_xor<U32>>,           "int"},
    {"xor.b64",     "T = T T", simd<bit_xor<U64>>,           "int &int"},
    {"mov.pred",    "T = T",   kOnePredicate<same>,          "int"},
    {"not.pred",    "T = T",   kOnePredicate<bit_not<U32>>,  "int"},
    {"not.b16|b32", "T = T",   simd<bit_not<U32>>,           "int"},
    {"not.b64",     "T = T",   simd<bit_not<U64>>,           "int &int"},
    {"cnot.b16",    "T = T",   scalar<is_zero<U16>>,         "int*3"},
    {"cnot.b32",    "T = T",   scalar<is_zero<U32>>,         "int*2"},
    {"cnot.b64",    "T = T",   scalar<is_zero<U64>>,         "int*3 &int"},

    {"lop3.b32",        "T = T T T #u32",           simd<look_up>,            "int"},
    {"lop3.and|or.b32", "T|pred = T T T #u32 pred", scalar<look_up_and_test>, "int"},

    {"shl.b16|b32",     "T = T u32",   simd<shift_left<U32>>,            "int"},
    {"shl.b64",         "T = T u32",   simd<shift_left<U64>>,            "int &int"},
    {"shr.b16|u16",     "T = T u32",   simd<shift_right<U16>>,           "int*2"},
    {"shr.s16",         "T = T u32",   simd<shift_right<S16>>,           "int*2"},
    {"shr.b32|u32",     "T = T u32",   simd<shift_right<U32>>,           "int"},
    {"shr.s32",         "T = T u32",   simd<shift_right<S32>>,           "int"},
    {"shr.b64|u64",     "T = T u32",   simd<shift_right<U64>>,           "int &int"},
    {"shr.s64",         "T = T u32",   simd<shift_right<S64>>,           "int &int"},
    {"shf.l.wrap.b32",  "T = T T u32", simd<funnel_shift<true, false>>,  "int"},
    {"shf.r.wrap.b32",  "T = T T u32", simd<funnel_shift<false, false>>, "int"},
    {"shf.l.clamp.b32", "T = T T u32", simd<funnel_shift<true, true>>,   "int"},
    {"shf.r.clamp.b32", "T = T T u32", simd<funnel_shift<false, true>>,  "int"},

    {"prmt.b32",      "T = T T T", simd<permute>,                       "int"},
    {"prmt.b32.f4e",  "T = T T T", kPermutation<0x6543'5432'4321'3210>, "int"},
    {"prmt.b32.b4e",  "T = T T T", kPermutation<0x0123'7012'6701'5670>, "int"},
    {"prmt.b32.rc8",  "T = T T T", kPermutation<0x3333'2222'1111'0000>, "int"},
    {"prmt.b32.ecl",  "T = T T T", kPermutation<0x3333'3222'3211'3210>, "int"},
    {"prmt.b32.ecr",  "T = T T T", kPermutation<0x3210'2210'1110'0000>, "int"},
    {"prmt.b32.rc16", "T = T T T", kPermutation<0x3232'1010'3232'1010>, "int"},
};
// clang-format on

}  // namespace

Family logic_forms() { return Family(kForms); }

}  // namespace simtlm::isa::arithmetic
