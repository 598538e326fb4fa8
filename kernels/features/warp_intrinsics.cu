// Evaluates shuffles, votes and matches with full masks, narrow widths and partial masks.
// Stresses lane selection rules and warp collectives inside divergent branches.
#include "../check.cuh"

constexpr int kWarps = 4, kThreads = 32 * kWarps;
constexpr uint32_t kFull = 0xFFFFFFFFu;
constexpr uint32_t kSome = 0x5A3C96E1u;  // an irregular subset of the lanes

// X(device expression, host expression). `v` is the lane's value and `group` is kSome or its
// complement, whichever holds the lane; on the host, `w` holds the whole warp's values.
#define FULL_WARP_CASES(X)                                                               \
  X(__shfl_sync(kFull, v, 5), w[5])                                                      \
  X(__shfl_sync(kFull, v, v % 32), w[v % 32])                                            \
  X(__shfl_sync(kFull, v, lane + 3, 8), w[lane / 8 * 8 + (lane + 3) % 8])                \
  X(__shfl_up_sync(kFull, v, 3), w[lane >= 3 ? lane - 3 : lane])                         \
  X(__shfl_up_sync(kFull, v, 2, 16), w[lane % 16 >= 2 ? lane - 2 : lane])                \
  X(__shfl_down_sync(kFull, v, 7), w[lane + 7 < 32 ? lane + 7 : lane])                   \
  X(__shfl_down_sync(kFull, v, 1, 4), w[lane % 4 < 3 ? lane + 1 : lane])                 \
  X(__shfl_xor_sync(kFull, v, 21), w[lane ^ 21])                                         \
  X(__shfl_xor_sync(kFull, v, 8, 8), w[lane & ~8]) /* a later segment is out of reach */ \
  X(__shfl_xor_sync(kFull, uint64_t(v) << 20, 1) >> 20, w[lane ^ 1])                     \
  X(__ballot_sync(kFull, v & 1), lanes_where(w, 1, 1))                                   \
  X(__any_sync(kFull, v % 32 == 9) != 0, lanes_where(w, 31, 9) != 0)                     \
  X(__all_sync(kFull, v % 32 != 9) != 0, lanes_where(w, 31, 9) == 0)                     \
  X(__uni_sync(kFull, v % 32 == 9) != 0,                                                 \
    lanes_where(w, 31, 9) == 0 || lanes_where(w, 31, 9) == kFull)                        \
  X(__match_any_sync(kFull, v & 7), lanes_where(w, 7, v))                                \
  X(__match_any_sync(kFull, uint64_t(v & 3) << 40), lanes_where(w, 3, v))                \
  X(match_all(kFull, v & 1), lanes_where(w, 1, v) == kFull ? kFull : 0)

#define PARTIAL_WARP_CASES(X)                                                  \
  X(__shfl_sync(group, v, __ffs(group) - 1), w[__builtin_ctz(group)])          \
  X(__ballot_sync(group, v & 2) & group, lanes_where(w, 2, 2) & group)         \
  X(__any_sync(group, v % 16 == 3) != 0, (lanes_where(w, 15, 3) & group) != 0) \
  X(__all_sync(group, kSome >> lane & 1) != 0, group == kSome)                 \
  X(__match_any_sync(group, v & 3), lanes_where(w, 3, v) & group)              \
  X(match_all(group, group), group)

// The matching mask, or 1 (never a right answer here) if the predicate contradicts it.
__device__ uint32_t match_all(uint32_t mask, uint32_t value) {
  int same;
  const uint32_t result = __match_all_sync(mask, value, &same);
  return (same != 0) == (result != 0) ? result : 1;
}

// The lanes whose value agrees with `value` in the given bits.
static uint32_t lanes_where(const uint32_t* w, uint32_t bits, uint32_t value) {
  uint32_t lanes = 0;
  for (int lane = 0; lane < 32; ++lane)
    lanes |= uint32_t((w[lane] & bits) == (value & bits)) << lane;
  return lanes;
}

#define STORE(device, host) *out = uint32_t(device), out += kThreads;

template <uint32_t group>
__device__ void evaluate_partial(int lane, uint32_t v, uint32_t* out){PARTIAL_WARP_CASES(STORE)}

__global__ void evaluate(const uint32_t* in, uint32_t* out) {
  const int lane = threadIdx.x % 32;
  const uint32_t v = in[threadIdx.x];
  out += threadIdx.x;
  FULL_WARP_CASES(STORE)
  if (kSome >> lane & 1)
    evaluate_partial<kSome>(lane, v, out);
  else
    evaluate_partial<~kSome>(lane, v, out);
}

int main() {
  std::vector<uint32_t> in = Rng().words(kThreads);
  for (int lane = 0; lane < 32; ++lane) {  // two warps vote unanimously, one each way
    in[lane] = in[lane] << 5 | 9;
    in[32 + lane] &= ~1u;
  }

#define COUNT(device, host) +1
  DeviceArray<uint32_t> d_in(in),
      d_out((FULL_WARP_CASES(COUNT) PARTIAL_WARP_CASES(COUNT)) * kThreads);
  evaluate<<<1, kThreads>>>(d_in, d_out);
  CUDA_SYNC();

  const std::vector<uint32_t> out = d_out.to_host();
  for (int t = 0; t < kThreads; ++t) {
    const int lane = t % 32;
    const uint32_t *w = &in[t - lane], v = w[lane], group = kSome >> lane & 1 ? kSome : ~kSome;
    size_t i = t;
#define COMPARE(device, host)                                                         \
  if (out[i] != uint32_t(host))                                                       \
    fail("%s in thread %d is %#x, expected %#x", #device, t, out[i], uint32_t(host)); \
  i += kThreads;
    FULL_WARP_CASES(COMPARE)
    PARTIAL_WARP_CASES(COMPARE)
  }
  return pass();
}
