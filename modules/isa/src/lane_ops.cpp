#include "lane_ops.hpp"

#include <cstring>

#include "simtlm/base/bits.hpp"
#include "simtlm/isa/arithmetic.hpp"

namespace simtlm::isa {
namespace {

template <typename T>
constexpr Lanes<T> lane_numbers() {
  Lanes<T> numbers{};
  for (unsigned lane = 0; lane < kWarpSize; ++lane) numbers[lane] = lane;
  return numbers;
}
template <typename T>
constexpr Lanes<T> kLaneNumbers = lane_numbers<T>();

// All ones in a chosen lane. The loops below have no comparisons, so that they vectorise.
template <typename T>
[[gnu::always_inline]] inline T chosen(LaneMask lanes, unsigned lane) {
  return T{0} - ((T{lanes} >> kLaneNumbers<T>[lane]) & 1);
}

template <typename T>
constexpr T kSign = T{1} << (8 * sizeof(T) - 1);

template <typename T>
[[gnu::always_inline]] inline Verdict address_all(const T* __restrict base, T offset,
                                                  const Bounds<T>& bounds, T* __restrict out) {
  const auto [first, span, misalignment] = bounds;
  const unsigned shift = lowest_bit(misalignment + 1);
  const T leader = base[0];
  T steps = 0;
  T gaps = 0;
#ifndef __clang__
#pragma GCC unroll 8
#endif
  for (unsigned lane = 0; lane < kWarpSize; ++lane) {
    out[lane] = base[lane] + offset;
    steps |= base[lane] - leader;
    gaps |= (base[lane] - leader) ^ (kLaneNumbers<T>[lane] << shift);
  }
  // No lane lies further than `steps` beyond the first, which nearly always settles it.
  const T distance = out[0] - first;
  bool within = distance <= span && steps <= span - distance;
  if (!within) {
    T outside = 0;
    for (unsigned lane = 0; lane < kWarpSize; ++lane) {
      outside |= (out[lane] - first) | (span - (out[lane] - first));
    }
    within = (outside & kSign<T>) == 0;
  }
  return {within && ((out[0] | steps) & misalignment) == 0, steps == 0, gaps == 0};
}

template <typename T>
[[gnu::always_inline]] inline Verdict address(const T* __restrict base, T offset,
                                              const Bounds<T>& bounds, LaneMask lanes,
                                              T* __restrict out) {
  if (lanes == kAllLanes) return address_all(base, offset, bounds, out);
  constexpr T kDiffers = kSign<T> / 2;
  const auto [first, span, misalignment] = bounds;
  const T leader = base[lowest_bit(lanes)];
  T found = 0;
  for (unsigned lane = 0; lane < kWarpSize; ++lane) {
    const T sum = base[lane] + offset;
    const T distance = sum - first;
    const T difference = base[lane] ^ leader;
    out[lane] = sum;
    found |= (((distance | (span - distance)) & kSign<T>) | (sum & misalignment) |
              (((difference | (T{0} - difference)) >> 1) & kDiffers)) &
             chosen<T>(lanes, lane);
  }
  return {(found & ~kDiffers) == 0, (found & kDiffers) == 0, false};
}

template <typename T>
[[gnu::always_inline]] inline void blend(T* __restrict out, T value, LaneMask lanes,
                                         unsigned lane) {
  const T mask = chosen<T>(lanes, lane);
  out[lane] = (out[lane] & ~mask) | (value & mask);
}

template <typename T>
[[gnu::always_inline]] inline void copy(T* __restrict out, const void* __restrict in,
                                        LaneMask lanes) {
  if (lanes == kAllLanes) {
    std::memcpy(out, in, sizeof(Lanes<T>));
    return;
  }
  using Bytes [[gnu::may_alias]] = T;
  const auto* values = static_cast<const Bytes*>(in);
  for (unsigned lane = 0; lane < kWarpSize; ++lane) blend<T>(out, values[lane], lanes, lane);
}

template <typename T>
[[gnu::always_inline]] inline void fill(T* out, T value, LaneMask lanes) {
  if (lanes == kAllLanes) {
    for (unsigned lane = 0; lane < kWarpSize; ++lane) out[lane] = value;
    return;
  }
  for (unsigned lane = 0; lane < kWarpSize; ++lane) blend(out, value, lanes, lane);
}

#define SIMTLM_LANE_OPS(Name, ...)                                                    \
  struct Name {                                                                       \
    template <typename T>                                                             \
    [[__VA_ARGS__]] static Verdict addresses(const T* __restrict base, T offset,      \
                                             const Bounds<T>& bounds, LaneMask lanes, \
                                             T* __restrict out) {                     \
      return address(base, offset, bounds, lanes, out);                               \
    }                                                                                 \
    template <typename T>                                                             \
    [[__VA_ARGS__]] static void copies(T* __restrict out, const void* __restrict in,  \
                                       LaneMask lanes) {                              \
      copy(out, in, lanes);                                                           \
    }                                                                                 \
    template <typename T>                                                             \
    [[__VA_ARGS__]] static void fills(T* out, T value, LaneMask lanes) {              \
      fill(out, value, lanes);                                                        \
    }                                                                                 \
  }

SIMTLM_LANE_OPS(Baseline, );
#if defined(__x86_64__)
SIMTLM_LANE_OPS(Avx2, gnu::target("avx2"));
SIMTLM_LANE_OPS(Avx512, gnu::target("avx512f,avx512vl"));
#else
using Avx2 = Baseline;
using Avx512 = Baseline;
#endif

template <typename Form>
constexpr LaneOps kOps = {
    Form::template addresses<std::uint32_t>, Form::template addresses<std::uint64_t>,
    Form::template copies<std::uint32_t>,    Form::template copies<std::uint64_t>,
    Form::template fills<std::uint32_t>,     Form::template fills<std::uint64_t>};

}  // namespace

const LaneOps& lane_ops_for(HostVectors vectors) {
  return vectors == HostVectors::avx512 ? kOps<Avx512>
         : vectors == HostVectors::avx2 ? kOps<Avx2>
                                        : kOps<Baseline>;
}

}  // namespace simtlm::isa
