// Scalar conversions between float and the narrow formats. None branches, so loops over them
// vectorise.
#pragma once

#include <cstdint>
#include <cstring>

namespace simtlm::isa {

template <typename To, typename From>
To bit_cast(From from) {
  static_assert(sizeof(To) == sizeof(From));
  To to;
  std::memcpy(&to, &from, sizeof to);
  return to;
}

// The NaNs that NVIDIA's hardware produces.
constexpr std::uint32_t kNan16 = 0x7FFF;  // f16 and bf16
constexpr std::uint32_t kNan32 = 0x7FFFFFFF;
constexpr std::uint64_t kNan64 = 0xFFF8000000000000;

constexpr std::uint32_t kSign32 = 0x80000000;
constexpr std::uint32_t kInfinity32 = 0x7F800000;

// Exact. These read the low 16 bits of their argument, and keep a NaN's payload.
inline float f16_to_float(std::uint32_t half) {
  const std::uint32_t magnitude = half & 0x7FFF;
  const std::uint32_t rebias = magnitude >= 0x7C00 ? 224U << 23 : 112U << 23;
  const float subnormal = float(std::int32_t(magnitude)) * 0x1p-24F;
  const std::uint32_t bits =
      magnitude < 0x400 ? bit_cast<std::uint32_t>(subnormal) : (magnitude << 13) + rebias;
  return bit_cast<float>(bits | ((half << 16) & kSign32));
}
inline float bf16_to_float(std::uint32_t half) { return bit_cast<float>(half << 16); }

// To nearest, ties to even. The result is in the low 16 bits, and any NaN becomes kNan16.
inline std::uint32_t float_to_f16(float value) {
  const auto bits = bit_cast<std::uint32_t>(value);
  const std::uint32_t magnitude = bits & ~kSign32;
  const std::uint32_t normal = (magnitude - (112U << 23) + 0xFFF + ((magnitude >> 13) & 1)) >> 13;
  // The last place of 0.5 is that of a subnormal half, so the addition does the rounding.
  const std::uint32_t subnormal =
      bit_cast<std::uint32_t>(bit_cast<float>(magnitude) + 0.5F) - bit_cast<std::uint32_t>(0.5F);
  const std::uint32_t rounded = magnitude < 113U << 23 ? subnormal : normal;
  const std::uint32_t half = (rounded < 0x7C00 ? rounded : 0x7C00) | ((bits & kSign32) >> 16);
  return magnitude > kInfinity32 ? kNan16 : half;
}
inline std::uint32_t float_to_bf16(float value) {
  const auto bits = bit_cast<std::uint32_t>(value);
  return (bits & ~kSign32) > kInfinity32 ? kNan16 : (bits + 0x7FFF + ((bits >> 16) & 1)) >> 16;
}

// A tf32 is a float whose low 13 bits are ignored.
inline float tf32_to_float(std::uint32_t bits) { return bit_cast<float>(bits & 0xFFFFE000); }

// To nearest, ties away from zero, as cvt.rna does. A NaN just loses its low bits.
inline std::uint32_t float_to_tf32(float value) {
  const auto bits = bit_cast<std::uint32_t>(value);
  return ((bits & ~kSign32) < kInfinity32 ? bits + 0x1000 : bits) & 0xFFFFE000;
}

}  // namespace simtlm::isa
