// Sorts independent 256-key segments with a bitonic network in shared memory.
// Stresses barriers (36 stages per block) and two-way bank conflicts at short strides.
#include "../check.cuh"

constexpr int kSegment = 256;
constexpr int kBlock = kSegment / 2;  // one comparator per thread

__global__ void bitonic_sort(const uint32_t* in, uint32_t* out) {
  __shared__ uint32_t keys[kSegment];
  const int t = threadIdx.x, base = blockIdx.x * kSegment;
  keys[t] = in[base + t];
  keys[t + kBlock] = in[base + t + kBlock];
  __syncthreads();
  for (int run = 2; run <= kSegment; run *= 2)
    for (int stride = run / 2; stride > 0; stride /= 2) {
      const int low = 2 * t - (t & (stride - 1)), high = low + stride;
      const bool ascending = (low & run) == 0;
      const uint32_t a = keys[low], b = keys[high];
      if ((a > b) == ascending) {
        keys[low] = b;
        keys[high] = a;
      }
      __syncthreads();
    }
  out[base + t] = keys[t];
  out[base + t + kBlock] = keys[t + kBlock];
}

int main(int argc, char** argv) {
  const int segments = 400 * parse_scale(argc, argv);
  std::vector<uint32_t> keys = Rng().words(segments * kSegment);

  DeviceArray<uint32_t> d_in(keys), d_out(keys.size());
  bitonic_sort<<<segments, kBlock>>>(d_in, d_out);
  CUDA_SYNC();

  for (auto first = keys.begin(); first != keys.end(); first += kSegment)
    std::sort(first, first + kSegment);
  expect_equal("keys", d_out.to_host(), keys);
  return pass();
}
