// The kinds of channel that a texel can have. Each says how a fetch reads it, how a border colour
// is stored in it, and how precisely it is filtered.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

#include "simtlm/isa/floats.hpp"

namespace simtlm::isa::channel {

template <typename T>
struct Integer {
  using Stored = T;

  static std::uint32_t read(T stored) { return stored; }
  static T from_border(std::uint32_t bits) { return T(bits); }
};

template <typename T>
float fraction_of(std::int32_t value) {
  return std::max(float(value) / std::numeric_limits<T>::max(), -1.0F);
}

// It stands for [0, 1] or [-1, 1].
template <typename T>
struct Normalised {
  using Stored = T;
  static constexpr T kZero = 0;

  static std::uint32_t read(T stored) { return bit_cast<std::uint32_t>(fraction_of<T>(stored)); }

  // The colour is cut four bits below the last place, and then scaled and rounded.
  static T from_border(std::uint32_t bits) {
    constexpr int kDigits = std::numeric_limits<T>::digits;
    const auto colour = bit_cast<float>(bits);
    if (std::isnan(colour) || (colour < 0 && std::is_unsigned_v<T>)) return 0;
    const auto fixed = int(std::ldexp(std::min(std::abs(colour), 1.0F), kDigits + 4));
    const int magnitude = (fixed - (fixed >> kDigits) + 7) >> 4;
    return T(colour < 0 ? -magnitude : magnitude);
  }

  // A weighted sum, in 256ths, is rounded to a 16-bit fraction.
  static float from_sum(std::int32_t sum) {
    using Wide = std::conditional_t<std::is_signed_v<T>, std::int16_t, std::uint16_t>;
    if (sizeof(T) == 2) return fraction_of<Wide>((sum + 128) >> 8);
    if (std::is_unsigned_v<T>) return fraction_of<Wide>((257 * sum + 128) >> 8);
    return fraction_of<Wide>(sum + (((sum >> 4) + (sum >> 12) + 4) >> 3));  // 32767 / 127 / 256
  }
};

// The rest are filtered as floats. The texel with the greatest `scale` keeps kAlignedBits, and the
// others are cut at the same place. The result has kResultBits, or fewer below kLeastNormal.

struct Single {
  using Stored = std::uint32_t;
  static constexpr Stored kZero = kSign32;  // adding it changes no sign
  static constexpr int kAlignedBits = 28, kResultBits = 24;
  static constexpr float kLeastNormal = 0x1p-126F;

  static std::uint32_t read(Stored stored) { return stored; }
  static Stored from_border(std::uint32_t bits) { return bits; }
  static std::uint32_t scale(Stored stored) { return stored; }
};

struct Half {
  using Stored = std::uint16_t;
  static constexpr Stored kZero = 0x8000;
  static constexpr int kAlignedBits = 15, kResultBits = 11;
  static constexpr float kLeastNormal = 0x1p-14F;

  static std::uint32_t read(Stored stored) { return bit_cast<std::uint32_t>(f16_to_float(stored)); }

  // Towards zero.
  static Stored from_border(std::uint32_t bits) {
    const auto colour = bit_cast<float>(bits);
    if (std::isnan(colour)) return (bits & kSign32) >> 16 | 0x7E00;
    const std::uint32_t nearest = float_to_f16(colour);
    return nearest - (std::abs(f16_to_float(nearest)) > std::abs(colour) ? 1 : 0);
  }

  static std::uint32_t scale(Stored stored) { return read(stored); }
};

// Eight codes in a row share an exponent, and each has eight bits under it.
struct Srgb {
  using Stored = std::uint8_t;
  static constexpr Stored kZero = 0;
  static constexpr int kAlignedBits = 8, kResultBits = 11;
  static constexpr float kLeastNormal = 0x1p-14F;

  static std::uint32_t read(Stored code) { return bit_cast<std::uint32_t>(kValues[code]); }

  static Stored from_border(std::uint32_t bits) {
    const double colour = std::min(bit_cast<float>(bits), 1.0F);
    if (!(colour > 0)) return 0;
    const double encoded =
        colour <= 0.0031308 ? 12.92 * colour : 1.055 * std::pow(colour, 1 / 2.4) - 0.055;
    return Stored(std::lround(255 * encoded));
  }

  static std::uint32_t scale(Stored code) { return read(last_of_its_exponent(code)); }

 private:
  static unsigned last_of_its_exponent(unsigned code) { return std::max(code | 7, 23U); }

  static double decode(unsigned code) {
    const double encoded = code / 255.0;
    return encoded <= 0.04045 ? encoded / 12.92 : std::pow((encoded + 0.055) / 1.055, 2.4);
  }

  static inline const std::array<float, 256> kValues = [] {
    std::array<float, 256> values{};
    for (unsigned code = 0; code < values.size(); ++code) {
      const int exponent = std::ilogb(decode(last_of_its_exponent(code)));
      const double unit = std::ldexp(1, exponent + 1 - kAlignedBits);
      values[code] = float(std::round(decode(code) / unit) * unit);
    }
    return values;
  }();
};

}  // namespace simtlm::isa::channel
