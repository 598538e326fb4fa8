// nvcc: -rdc=true -lcudadevrt
// Updates an array by recursive halving with device-side launches, then reverses it in a tail
// launch. Stresses nested grids, a child's view of its parent's writes, and completion order.
#include "../check.cuh"

constexpr int kSize = 256, kLeaf = 32;

__host__ __device__ uint32_t update(uint32_t value, int size) { return 3 * value + size; }

// One block of `size` threads updates its range and hands each half to a child grid.
__global__ void subdivide(uint32_t* values, int* failures) {
  const int size = blockDim.x, t = threadIdx.x;
  values[t] = update(values[t], size);
  __syncthreads();
  if (size > kLeaf && t < 2) {
    subdivide<<<1, size / 2, 0, cudaStreamFireAndForget>>>(values + t * (size / 2), failures);
    if (cudaGetLastError() != cudaSuccess) atomicAdd(failures, 1);
  }
}

__global__ void reverse(const uint32_t* values, uint32_t* out) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  out[i] = values[kSize - 1 - i];
}

// A tail launch starts only when this grid and all its other descendants have finished.
__global__ void root(uint32_t* values, uint32_t* out, int* failures) {
  subdivide<<<1, kSize>>>(values, failures);
  reverse<<<kSize / kLeaf, kLeaf, 0, cudaStreamTailLaunch>>>(values, out);
  if (cudaGetLastError() != cudaSuccess) atomicAdd(failures, 1);
}

int main() {
  std::vector<uint32_t> values = Rng().words(kSize);

  DeviceArray<uint32_t> d_values(values), d_out(kSize);
  DeviceArray<int> d_failures(1, 0);
  root<<<1, 1>>>(d_values, d_out, d_failures);
  CUDA_SYNC();

  for (uint32_t& value : values)
    for (int size = kSize; size >= kLeaf; size /= 2) value = update(value, size);
  EXPECT(d_failures.to_host()[0] == 0);
  expect_equal("values", d_values.to_host(), values);
  expect_equal("out", d_out.to_host(), std::vector<uint32_t>(values.rbegin(), values.rend()));
  return pass();
}
