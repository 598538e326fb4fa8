#pragma once

#include <cstdint>

namespace simtlm {

// Deals the whole numbers out to any count of buckets (channels, sets, banks), one round after
// another. Both ways of dealing are bijections onto (bucket, round).
class Interleaver {
 public:
  struct Seat {
    std::uint32_t bucket;
    std::uint64_t round;
  };

  explicit Interleaver(std::uint32_t buckets)
      : buckets_(buckets), reciprocal_(~std::uint64_t{0} / buckets) {}

  // The remainder and the quotient, without the host's slow divider.
  Seat linear(std::uint64_t number) const {
    const std::uint64_t estimate = static_cast<__uint128_t>(number) * reciprocal_ >> 64;
    const std::uint32_t rest = number - estimate * buckets_;
    return rest < buckets_ ? Seat{rest, estimate} : Seat{rest - buckets_, estimate + 1};
  }

  // Each round after the first starts at a pseudo-random bucket. Consecutive numbers stay
  // perfectly balanced, and no stride keeps to a few buckets.
  Seat hashed(std::uint64_t number) const {
    constexpr std::uint64_t kGoldenRatio = 0x9E3779B97F4A7C15;
    const Seat seat = linear(number);
    std::uint64_t hash = seat.round * kGoldenRatio;
    hash = (hash ^ hash >> 32) * kGoldenRatio;
    const std::uint32_t bucket = seat.bucket + ((hash >> 32) * buckets_ >> 32);
    return {bucket < buckets_ ? bucket : bucket - buckets_, seat.round};
  }

 private:
  std::uint32_t buckets_;
  std::uint64_t reciprocal_;
};

}  // namespace simtlm
