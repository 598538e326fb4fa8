// The arithmetic of a card's filter, for one channel of a warp's texels. It sums a quad at a time:
// the texels of one slice of one level. The loops over lanes have no branches, so they vectorise.
#pragma once

#include "texture/channels.hpp"
#include "texture/footprint.hpp"

namespace simtlm::isa {

using Words = Lanes<std::uint32_t>;

template <typename Channel>
struct Quad {
  // Lanes that do not use it have Channel::kZero, with no weight.
  struct Term {
    Lanes<typename Channel::Stored> stored;
    Weights weight;
  };

  std::array<Term, 5> terms;  // four texels and the border
  unsigned count = 0;

  const Term* begin() const { return terms.data(); }
  const Term* end() const { return terms.data() + count; }
};

template <typename Channel>
class FixedSum {
 public:
  explicit FixedSum(const Quad<Channel>& quad) {
    for (const auto& [stored, weight] : quad) {
      for (unsigned lane = 0; lane < kWarpSize; ++lane) sum_[lane] += weight[lane] * stored[lane];
    }
  }

  void add(const FixedSum& other) {
    for (unsigned lane = 0; lane < kWarpSize; ++lane) sum_[lane] += other.sum_[lane];
  }

  std::uint32_t result(unsigned lane) const {
    return bit_cast<std::uint32_t>(Channel::from_sum(sum_[lane]));
  }

 private:
  Lanes<std::int32_t> sum_{};
};

// Subnormal singles count as zero. An infinity or a NaN counts even if its weight has rounded to 0.
template <typename Channel>
class FloatingSum {
 public:
  explicit FloatingSum(const Quad<Channel>& quad) {
    exponent_.fill(exponent_of(bit_cast<std::uint32_t>(Channel::kLeastNormal)));
    signs_.fill(kSign32);
    for (const auto& [stored, weight] : quad) {
      for (unsigned lane = 0; lane < kWarpSize; ++lane) {
        const std::int32_t exponent = exponent_of(Channel::scale(stored[lane]));
        exponent_[lane] = std::max(exponent_[lane], weight[lane] != 0 ? exponent : 0);
      }
    }
    for (const auto& [stored, weight] : quad) {
      for (unsigned lane = 0; lane < kWarpSize; ++lane) {
        const std::uint32_t bits = Channel::read(stored[lane]);
        sum_[lane] += double(aligned(bits, exponent_[lane])) * weight[lane];
        special_[lane] += exponent_of(bits) == kSpecial ? bit_cast<float>(bits) : 0;
        signs_[lane] &= exponent_of(bits) == 0 ? bits : 0;
      }
    }
    for (unsigned lane = 0; lane < kWarpSize; ++lane) sum_[lane] *= last_place(exponent_[lane]);
  }

  // Sums are aligned in steps of four bits, and what is shifted out rounds down.
  void add(const FloatingSum& other) {
    for (unsigned lane = 0; lane < kWarpSize; ++lane) {
      exponent_[lane] = std::max(exponent_[lane], other.exponent_[lane]);
      const double unit = last_place(exponent_[lane] & ~3);
      sum_[lane] = (std::floor(sum_[lane] / unit) + std::floor(other.sum_[lane] / unit)) * unit;
      special_[lane] += other.special_[lane];
      signs_[lane] &= other.signs_[lane];
    }
  }

  std::uint32_t result(unsigned lane) const {
    constexpr std::uint32_t kNan = kNan32 & ~0U << (24 - Channel::kResultBits);
    const std::uint32_t magnitude = bit_cast<std::uint32_t>(rounded(std::abs(sum_[lane])));
    const std::uint32_t sign = signs_[lane] | (sum_[lane] < 0 ? kSign32 : 0);
    const std::uint32_t finite = sign | (exponent_of(magnitude) != 0 ? magnitude : 0);
    const float special = special_[lane];
    return special == 0 ? finite : std::isnan(special) ? kNan : bit_cast<std::uint32_t>(special);
  }

 private:
  // Exponents have a single's bias.
  static constexpr std::int32_t kBias = 127, kSpecial = 255;

  static std::int32_t exponent_of(std::uint32_t bits) { return bits >> 23 & 0xFF; }

  // Of the product of an aligned texel and a weight.
  static double last_place(std::int32_t exponent) {
    const std::int32_t power = exponent - kBias + 1 - Channel::kAlignedBits - kWeightBits;
    return bit_cast<double>(std::uint64_t(power + 1023) << 52);
  }

  // A texel above `top` has no weight.
  static std::int32_t aligned(std::uint32_t bits, std::int32_t top) {
    const std::int32_t exponent = exponent_of(bits);
    const std::int32_t power = exponent - top + Channel::kAlignedBits - 1;
    const bool counts = (exponent != 0) & (exponent <= top) & (power >= 0);
    const std::uint32_t scaled = (bits & ~kInfinity32) | std::uint32_t(power + kBias) << 23;
    return std::int32_t(bit_cast<float>(counts ? scaled : 0));
  }

  // To nearest, ties away from zero.
  static float rounded(double magnitude) {
    constexpr std::uint64_t kLastPlace = std::uint64_t{1} << (53 - Channel::kResultBits);
    const double lift = magnitude < Channel::kLeastNormal ? Channel::kLeastNormal : 0.0;
    const std::uint64_t bits = bit_cast<std::uint64_t>(magnitude + lift) + kLastPlace / 2;
    return float(bit_cast<double>(bits & ~(kLastPlace - 1)) - lift);
  }

  Lanes<double> sum_{};  // exact
  Lanes<std::int32_t> exponent_;
  Lanes<float> special_{};  // the sum of infinities and NaNs
  Words signs_;             // set while every texel is -0
};

}  // namespace simtlm::isa
