// Counting, finding, extracting and inserting bits.
#include "arithmetic/lanewise.hpp"

namespace simtlm::isa::arithmetic {
namespace {

constexpr U32 kNotFound = ~0U;

template <typename T>
constexpr U32 kWidth = 8 * sizeof(T);

// The lowest `count` bits, or all of them.
template <typename T>
T low_bits(T count) {
  return count < kWidth<T> ? (T{1} << (count % kWidth<T>)) - 1 : ~T{0};
}

U32 population32(U32 a) { return count_bits(a); }
U32 population64(U64 a) { return count_bits(U32(a)) + count_bits(U32(a >> 32)); }

template <typename T>
U32 leading_zeros(T a) {
  return a == 0 ? kWidth<T> : kWidth<T> - 1 - highest_bit(a);
}

// A double's exponent counts them in vectors on every host. The half gives zero an exponent too.
U32 leading_zeros32(U32 a) { return 1023 + 31 - U32(bit_cast<U64>(a + 0.5) >> 52); }

template <typename T, bool ShiftAmount>
U32 find_highest(T a) {
  auto bits = Stored<T>(a);
  if constexpr (std::is_signed_v<T>) bits = a < 0 ? ~bits : bits;
  if (bits == 0) return kNotFound;
  return ShiftAmount ? leading_zeros(bits) : highest_bit(bits);
}

U32 find_nth(U32 mask, U32 base, S32 offset) {
  if (offset == 0) return base < 32 && (mask & bit(base)) != 0 ? base : kNotFound;
  const S32 step = offset > 0 ? 1 : -1;
  for (U32 position = base; position < 32; position += step) {
    if ((mask & bit(position)) == 0) continue;
    offset -= step;
    if (offset == 0) return position;
  }
  return kNotFound;
}

U32 reverse32(U32 a) {
  a = (a & 0x55555555) << 1 | ((a >> 1) & 0x55555555);
  a = (a & 0x33333333) << 2 | ((a >> 2) & 0x33333333);
  a = (a & 0x0F0F0F0F) << 4 | ((a >> 4) & 0x0F0F0F0F);
  return __builtin_bswap32(a);
}
U64 reverse64(U64 a) { return U64{reverse32(U32(a))} << 32 | reverse32(U32(a >> 32)); }

// The manual has only a byte of a position or a length count, but ptxas's 64-bit code reads all.
template <typename T>
constexpr U32 kCountMask = sizeof(T) == 4 ? 0xFF : ~0U;

template <typename T>
Stored<T> extract(T a, U32 position, U32 length) {
  using Bits = Stored<T>;
  constexpr U32 kTop = kWidth<T> - 1;
  position &= kCountMask<T>;
  length &= kCountMask<T>;
  const auto shifted = Bits(a >> (position < kTop ? position : kTop));
  const Bits mask = low_bits<Bits>(length);
  if constexpr (std::is_signed_v<T>) {
    const Bits sign = mask ^ (mask >> 1);
    return ((shifted & mask) ^ sign) - sign;
  } else {
    return position > kTop ? 0 : shifted & mask;
  }
}

template <typename T>
T insert(T field, T base, U32 position, U32 length) {
  const T shift = position % kWidth<T>;
  const T inside = T{position & kCountMask<T>} < kWidth<T> ? ~T{0} : 0;
  const T mask = (low_bits<T>(length & kCountMask<T>) << shift) & inside;
  return (base & ~mask) | ((field << shift) & mask);
}

template <bool Clamp>
U32 limit(U32 count) {
  return Clamp && count >= 32 ? 32 : count % 32;
}

template <typename T, bool Clamp>
U32 extend_field(T a, U32 length) {
  return extract(a, 0, limit<Clamp>(length));
}

template <bool Clamp>
U32 make_mask(U32 position, U32 length) {
  return (low_bits<U32>(limit<Clamp>(length)) << (position % 32)) &
         ~low_bits<U32>(limit<Clamp>(position));
}

// clang-format off
constexpr Form kForms[] = {
    {"popc.b32", "u32 = T", simd<population32>, "convert"},
    {"popc.b64", "u32 = T", simd<population64>, "convert &convert int"},
    {"clz.b32", "u32 = T", simd<leading_zeros32>,      "convert int"},
    {"clz.b64", "u32 = T", scalar<leading_zeros<U64>>, "int*2 convert int*2"},
    {"bfind.u32", "u32 = T", scalar<find_highest<U32, false>>, "convert"},
    {"bfind.s32", "u32 = T", scalar<find_highest<S32, false>>, "convert"},
    {"bfind.u64", "u32 = T", scalar<find_highest<U64, false>>, "int*2 convert int"},
    {"bfind.s64", "u32 = T", scalar<find_highest<S64, false>>, "int*4 convert int"},
    {"bfind.shiftamt.u32", "u32 = T", scalar<find_highest<U32, true>>, "convert"},
    {"bfind.shiftamt.s32", "u32 = T", scalar<find_highest<S32, true>>, "convert"},
    {"bfind.shiftamt.u64", "u32 = T", scalar<find_highest<U64, true>>, "int*2 convert int*2"},
    {"bfind.shiftamt.s64", "u32 = T", scalar<find_highest<S64, true>>, "int*4 convert int*2"},
    {"fns.b32", "T = T u32 s32", scalar<find_nth>, "int*6 convert*6 int*30"},
    {"brev.b32", "T = T", simd<reverse32>, "convert"},
    {"brev.b64", "T = T", scalar<reverse64>, "convert &convert"},
    {"bfe.u32", "T = T u32 u32", simd<extract<U32>>, "int*2"},
    {"bfe.s32", "T = T u32 u32", simd<extract<S32>>, "int*2"},
    {"bfe.u64", "T = T u32 u32", scalar<extract<U64>>, "int*2 &int*2"},
    {"bfe.s64", "T = T u32 u32", scalar<extract<S64>>, "int*2 &int*2"},
    {"bfi.b32", "T = T T u32 u32", simd<insert<U32>>, "int*2"},
    {"bfi.b64", "T = T T u32 u32", simd<insert<U64>>, "int*2 &int*2"},
    {"szext.clamp.u32", "T = T u32", scalar<extend_field<U32, true>>, "int"},
    {"szext.clamp.s32", "T = T u32", scalar<extend_field<S32, true>>, "int"},
    {"szext.wrap.u32", "T = T u32", scalar<extend_field<U32, false>>, "int"},
    {"szext.wrap.s32", "T = T u32", scalar<extend_field<S32, false>>, "int"},
    {"bmsk.clamp.b32", "T = u32 u32", simd<make_mask<true>>,   "int"},
    {"bmsk.wrap.b32", "T = u32 u32", scalar<make_mask<false>>, "int"},
};
// clang-format on

}  // namespace

Family bit_field_forms() { return Family(kForms); }

}  // namespace simtlm::isa::arithmetic
