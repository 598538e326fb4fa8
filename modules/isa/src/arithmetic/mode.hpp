// What an instruction's modifiers tell its handler at run time.
#pragma once

#include <cstdint>

#include "simtlm/ptx/syntax.hpp"

namespace simtlm::isa::arithmetic {

using U16 = std::uint16_t;
using U32 = std::uint32_t;
using U64 = std::uint64_t;
using S16 = std::int16_t;
using S32 = std::int32_t;
using S64 = std::int64_t;
__extension__ using U128 = unsigned __int128;
__extension__ using S128 = __int128;

enum class Rounding : std::uint8_t { nearest_even, toward_zero, down, up, nearest_away };

struct Mode {
  static constexpr U32 kRounding = 7;       // a Rounding
  static constexpr U32 kIntegral = 1 << 3;  // .rni and its kin
  static constexpr U32 kFtz = 1 << 4;
  static constexpr U32 kSat = 1 << 5;
  static constexpr U32 kRelu = 1 << 6;
  static constexpr U32 kSatFinite = 1 << 7;
  static constexpr U32 kKeepNan = 1 << 8;
  static constexpr U32 kXorSign = 1 << 9;
  // A comparison is the set of relations for which it holds.
  static constexpr U32 kLess = 1 << 10;
  static constexpr U32 kEqual = 1 << 11;
  static constexpr U32 kGreater = 1 << 12;
  static constexpr U32 kUnordered = 1 << 13;
  // How it is combined with a predicate; .xor sets neither.
  static constexpr U32 kAnd = 1 << 14;
  static constexpr U32 kOr = 1 << 15;
  static constexpr unsigned kTypeShift = 16;  // the first two types
  static constexpr unsigned kTypeBits = 5;
  static constexpr unsigned kInvertedShift = 27;  // a bit for each source that is written !p

  U32 bits = 0;

  constexpr bool has(U32 flags) const { return (bits & flags) != 0; }
  // All ones if the flag is set. Vectorisers take this better than a condition that no lane
  // changes.
  constexpr U32 mask(U32 flag) const { return 0 - (bits & flag) / flag; }
  constexpr Rounding rounding() const { return Rounding(bits & kRounding); }
  constexpr ptx::Type type(unsigned index = 0) const {
    return ptx::Type((bits >> (kTypeShift + index * kTypeBits)) % (1 << kTypeBits));
  }
  constexpr bool combine(bool a, bool b) const {
    return has(kAnd) ? a && b : has(kOr) ? a || b : a != b;
  }
};

constexpr bool is_signed(ptx::Type type) { return type >= ptx::Type::s8 && type <= ptx::Type::s64; }
constexpr bool is_unsigned(ptx::Type type) {
  return type >= ptx::Type::u8 && type <= ptx::Type::u64;
}
constexpr bool is_float(ptx::Type type) { return type >= ptx::Type::f16 && type <= ptx::Type::f64; }

// The value of the low `width` bits.
constexpr S128 extend(U64 bits, unsigned width, bool is_signed) {
  const U64 high = bits << (64 - width);
  return is_signed ? S128{S64(high) >> (64 - width)} : S128{high >> (64 - width)};
}

// The nearest value that an integer of `width` bits holds.
constexpr S128 saturate_integer(S128 value, unsigned width, bool is_signed) {
  const S128 highest = (S128{1} << (is_signed ? width - 1 : width)) - 1;
  const S128 lowest = is_signed ? -highest - 1 : 0;
  return value < lowest ? lowest : value > highest ? highest : value;
}

}  // namespace simtlm::isa::arithmetic
