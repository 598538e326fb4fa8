// Mixes an array over several rounds in one kernel, each round reading other blocks' results.
// Stresses cooperative launch, the grid-wide barrier and coherence between multiprocessors.
#include <cooperative_groups.h>

#include "../check.cuh"

constexpr int kBlocks = 8, kBlock = 64, kSize = kBlocks * kBlock;
constexpr int kRounds = 6;

__host__ __device__ uint32_t mix(const uint32_t* values, int i, int round) {
  return 3 * values[i] + values[(i + (round + 1) * kBlock + 1) % kSize];
}

// The two halves of `buffers` swap roles every round.
__global__ void mix_rounds(uint32_t* buffers) {
  const cooperative_groups::grid_group grid = cooperative_groups::this_grid();
  const int i = int(grid.thread_rank());
  for (int round = 0; round < kRounds; ++round) {
    buffers[(round + 1) % 2 * kSize + i] = mix(buffers + round % 2 * kSize, i, round);
    grid.sync();
  }
}

int main() {
  int supported = 0, multiprocessors = 0, blocks_each = 0;
  CUDA_CHECK(cudaDeviceGetAttribute(&supported, cudaDevAttrCooperativeLaunch, 0));
  CUDA_CHECK(cudaDeviceGetAttribute(&multiprocessors, cudaDevAttrMultiProcessorCount, 0));
  CUDA_CHECK(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks_each, mix_rounds, kBlock, 0));
  EXPECT(supported && multiprocessors * blocks_each >= kBlocks);

  std::vector<uint32_t> buffers = Rng().words(2 * kSize);
  DeviceArray<uint32_t> d_buffers(buffers);
  uint32_t* argument = d_buffers;
  void* arguments[] = {&argument};
  CUDA_CHECK(
      cudaLaunchCooperativeKernel(reinterpret_cast<void*>(mix_rounds), kBlocks, kBlock, arguments));
  CUDA_SYNC();

  for (int round = 0; round < kRounds; ++round)
    for (int i = 0; i < kSize; ++i)
      buffers[(round + 1) % 2 * kSize + i] = mix(&buffers[round % 2 * kSize], i, round);
  expect_equal("buffers", d_buffers.to_host(), buffers);
  return pass();
}
