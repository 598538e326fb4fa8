// What differs between the host's vector instruction sets. Each `run` compiles the same body for
// its own set; no file is built with -m flags, so no inline function can leak wider code to the
// rest.
#pragma once

#include "arithmetic/mode.hpp"
#include "simtlm/isa/micro_op.hpp"

#ifdef __x86_64__
#include <immintrin.h>
#endif

namespace simtlm::isa::arithmetic {

// A table, since the baseline has no shift whose count differs between lanes.
template <typename T>
alignas(64) inline constexpr Lanes<T> kLaneBits = [] {
  Lanes<T> bits{};
  for (unsigned lane = 0; lane < kWarpSize; ++lane) bits[lane] = T{1} << lane;
  return bits;
}();

struct Baseline {
  template <typename Body>
  [[gnu::flatten]] static void run(const MicroOp& op, const Frame& frame, LaneMask lanes) {
    Body::template apply<Baseline>(op, frame, lanes);
  }

  template <typename T>
  static void store(T* __restrict out, const T* __restrict values, LaneMask lanes) {
    if (lanes == kAllLanes) {
      __builtin_memcpy(out, values, kWarpSize * sizeof(T));
      return;
    }
    for (unsigned lane = 0; lane < kWarpSize; ++lane) {
      const T keep = (lanes & kLaneBits<U32>[lane]) == 0 ? ~T{0} : 0;
      out[lane] = (out[lane] & keep) | (values[lane] & ~keep);
    }
  }

  // Each flag is all ones or zero.
  static LaneMask pack(const U32* flags) {
    LaneMask mask = 0;
    for (unsigned lane = 0; lane < kWarpSize; ++lane) mask |= flags[lane] & kLaneBits<U32>[lane];
    return mask;
  }
};

#ifdef __x86_64__

#define SIMTLM_AVX2 gnu::target("avx2,fma")
#define SIMTLM_AVX512 gnu::target("avx2,fma,avx512f,avx512vl,avx512bw,avx512dq")

struct Avx2 {
  template <typename Body>
  [[SIMTLM_AVX2, gnu::flatten]] static void run(const MicroOp& op, const Frame& frame,
                                                LaneMask lanes) {
    Body::template apply<Avx2>(op, frame, lanes);
  }

  // Blends, as AVX2's masked store is slow on AMD's processors.
  template <typename T>
  [[SIMTLM_AVX2]] static void store(T* out, const T* values, LaneMask lanes) {
    constexpr unsigned kVectors = kWarpSize * sizeof(T) / sizeof(__m256i);
    auto* to = reinterpret_cast<__m256i*>(out);
    const auto* from = reinterpret_cast<const __m256i*>(values);
    if (lanes == kAllLanes) {
#pragma GCC unroll 8
      for (unsigned i = 0; i < kVectors; ++i) to[i] = from[i];
      return;
    }
    const auto* bits = reinterpret_cast<const __m256i*>(kLaneBits<T>.data());
    const __m256i mask = _mm256_set1_epi32(int(lanes));
#pragma GCC unroll 8
    for (unsigned i = 0; i < kVectors; ++i) {
      const __m256i chosen = _mm256_and_si256(mask, bits[i]);
      const __m256i active = sizeof(T) == 4 ? _mm256_cmpeq_epi32(chosen, bits[i])
                                            : _mm256_cmpeq_epi64(chosen, bits[i]);
      to[i] = _mm256_blendv_epi8(to[i], from[i], active);
    }
  }

  [[SIMTLM_AVX2]] static LaneMask pack(const U32* flags) {
    const auto* from = reinterpret_cast<const __m256*>(flags);
    LaneMask mask = 0;
#pragma GCC unroll 4
    for (unsigned i = 0; i < 4; ++i) mask |= LaneMask(_mm256_movemask_ps(from[i])) << (8 * i);
    return mask;
  }
};

struct Avx512 {
  template <typename Body>
  [[SIMTLM_AVX512, gnu::flatten]] static void run(const MicroOp& op, const Frame& frame,
                                                  LaneMask lanes) {
    Body::template apply<Avx512>(op, frame, lanes);
  }

  template <typename T>
  [[SIMTLM_AVX512]] static void store(T* out, const T* values, LaneMask lanes) {
    constexpr unsigned kStep = sizeof(__m512i) / sizeof(T);
#pragma GCC unroll 4
    for (unsigned lane = 0; lane < kWarpSize; lane += kStep) {
      const __m512i vector = _mm512_load_si512(values + lane);
      if constexpr (sizeof(T) == 4) {
        _mm512_mask_store_epi32(out + lane, __mmask16(lanes >> lane), vector);
      } else {
        _mm512_mask_store_epi64(out + lane, __mmask8(lanes >> lane), vector);
      }
    }
  }

  [[SIMTLM_AVX512]] static LaneMask pack(const U32* flags) {
    return _mm512_kunpackw(_mm512_movepi32_mask(_mm512_load_si512(flags + 16)),
                           _mm512_movepi32_mask(_mm512_load_si512(flags)));
  }
};

#undef SIMTLM_AVX2
#undef SIMTLM_AVX512

#else

using Avx2 = Baseline;
using Avx512 = Baseline;

#endif

}  // namespace simtlm::isa::arithmetic
