// The host and a kernel take turns updating managed and mapped memory, with no copies at all.
// Stresses one address space: host-written pointers, a __managed__ variable and stale caches.
#include "../check.cuh"

constexpr int kSize = 3072, kBlock = 128, kRounds = 3;

struct Cell {
  const uint32_t* source;  // points into another managed allocation
  uint32_t value;
};

__managed__ uint32_t checksum;

__global__ void accumulate(Cell* cells, uint32_t* mapped) {
  const int i = blockIdx.x * kBlock + threadIdx.x;
  const uint32_t value = cells[i].value + *cells[i].source + mapped[i];
  cells[i].value = value;
  mapped[i] = ~value;
  atomicAdd(&checksum, value);
}

int main() {
  Cell* cells;
  uint32_t *sources, *mapped, *d_mapped;
  CUDA_CHECK(cudaMallocManaged(&cells, kSize * sizeof(Cell)));
  CUDA_CHECK(cudaMallocManaged(&sources, kSize * sizeof(uint32_t)));
  CUDA_CHECK(cudaHostAlloc(&mapped, kSize * sizeof(uint32_t), cudaHostAllocMapped));
  CUDA_CHECK(cudaHostGetDevicePointer(&d_mapped, mapped, 0));

  cudaPointerAttributes attributes;
  CUDA_CHECK(cudaPointerGetAttributes(&attributes, cells + 1));
  EXPECT(attributes.type == cudaMemoryTypeManaged);
  CUDA_CHECK(cudaPointerGetAttributes(&attributes, mapped));
  EXPECT(attributes.type == cudaMemoryTypeHost);

  Rng rng;
  std::vector<uint32_t> want = rng.words(kSize);
  for (int i = 0; i < kSize; ++i) cells[i].value = want[i];
  for (int round = 0; round < kRounds; ++round) {
    uint32_t want_checksum = checksum = rng.next();
    for (int i = 0; i < kSize; ++i) sources[i] = rng.next();
    for (int i = 0; i < kSize; ++i) {
      cells[i].source = &sources[rng.between(0, kSize - 1)];
      mapped[i] = rng.next();
      want[i] += *cells[i].source + mapped[i];
      want_checksum += want[i];
    }
    accumulate<<<kSize / kBlock, kBlock>>>(cells, d_mapped);
    CUDA_SYNC();
    for (int i = 0; i < kSize; ++i)
      if (cells[i].value != want[i] || mapped[i] != ~want[i])
        fail("round %d, element %d: managed %#x and mapped %#x, expected %#x and its complement",
             round, i, cells[i].value, mapped[i], want[i]);
    EXPECT(checksum == want_checksum);
  }

  CUDA_CHECK(cudaFree(cells));
  CUDA_CHECK(cudaFree(sources));
  CUDA_CHECK(cudaFreeHost(mapped));
  return pass();
}
