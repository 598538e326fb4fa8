#pragma once

#include <cstdint>

namespace simtlm {

constexpr unsigned count_bits(std::uint32_t mask) {
  // Without -mpopcnt the builtin is a library call; this form inlines on every host.
  mask -= (mask >> 1) & 0x55555555U;
  mask = (mask & 0x33333333U) + ((mask >> 2) & 0x33333333U);
  return (((mask + (mask >> 4)) & 0x0F0F0F0FU) * 0x01010101U) >> 24;
}

// The mask must not be zero.
constexpr unsigned lowest_bit(std::uint64_t mask) { return __builtin_ctzll(mask); }
constexpr unsigned highest_bit(std::uint64_t mask) { return 63 - __builtin_clzll(mask); }

constexpr std::uint64_t bit(unsigned index) { return std::uint64_t{1} << index; }
constexpr bool is_power_of_two(std::uint64_t n) { return n != 0 && (n & (n - 1)) == 0; }
constexpr std::uint64_t ceil_div(std::uint64_t n, std::uint64_t d) { return (n + d - 1) / d; }
constexpr std::uint64_t round_up(std::uint64_t n, std::uint64_t d) { return ceil_div(n, d) * d; }

// for (unsigned lane : SetBits(mask)) visits the set bits from the lowest up.
class SetBits {
 public:
  constexpr explicit SetBits(std::uint64_t mask) : mask_(mask) {}
  constexpr SetBits begin() const { return *this; }
  static constexpr SetBits end() { return SetBits(0); }
  constexpr bool operator!=(SetBits other) const { return mask_ != other.mask_; }
  constexpr void operator++() { mask_ &= mask_ - 1; }
  constexpr unsigned operator*() const { return lowest_bit(mask_); }

 private:
  std::uint64_t mask_;
};

}  // namespace simtlm
