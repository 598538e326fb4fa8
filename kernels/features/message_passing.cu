// Blocks hand running column sums down a chain, and the last block to finish totals row sums.
// Stresses fence-and-flag ordering between blocks, volatile accesses and polling.
#include "../check.cuh"

constexpr int kRows = 12, kCols = 64;  // a block per row, a thread per column

// Rows are claimed in starting order, so a block waits only for one that is already running.
__global__ void chain(const uint32_t* in, volatile uint32_t* running, int* ready, int* next_row) {
  __shared__ int row;
  const int col = threadIdx.x;
  if (col == 0) {
    row = atomicAdd(next_row, 1);
    while (row > 0 && atomicAdd(&ready[row - 1], 0) == 0) {
    }
    __threadfence();
  }
  __syncthreads();
  running[row * kCols + col] =
      in[row * kCols + col] + (row > 0 ? running[(row - 1) * kCols + col] : 0);
  __threadfence();
  __syncthreads();
  if (col == 0) atomicExch(&ready[row], 1);
}

__global__ void total_rows(const uint32_t* in, volatile uint32_t* row_sums, unsigned* finished,
                           uint32_t* total) {
  __shared__ uint32_t row_sum;
  if (threadIdx.x == 0) row_sum = 0;
  __syncthreads();
  atomicAdd(&row_sum, in[blockIdx.x * kCols + threadIdx.x]);
  __syncthreads();
  if (threadIdx.x != 0) return;
  row_sums[blockIdx.x] = row_sum;
  __threadfence();
  if (atomicInc(finished, kRows - 1) != kRows - 1) return;  // the last block wraps it back to zero
  __threadfence();
  uint32_t sum = 0;
  for (int row = 0; row < kRows; ++row) sum += row_sums[row];
  *total = sum;
}

int main() {
  const std::vector<uint32_t> in = Rng().words(kRows * kCols);

  DeviceArray<uint32_t> d_in(in), d_running(in.size()), d_row_sums(kRows), d_total(1),
      d_finished(1, 0);
  DeviceArray<int> d_ready(kRows, 0), d_next_row(1, 0);
  chain<<<kRows, kCols>>>(d_in, d_running, d_ready, d_next_row);
  total_rows<<<kRows, kCols>>>(d_in, d_row_sums, d_finished, d_total);
  CUDA_SYNC();

  std::vector<uint32_t> running = in, row_sums(kRows), total(1);
  for (int i = 0; i < kRows * kCols; ++i) {
    if (i >= kCols) running[i] += running[i - kCols];
    row_sums[i / kCols] += in[i];
    total[0] += in[i];
  }
  expect_equal("running", d_running.to_host(), running);
  expect_equal("row_sums", d_row_sums.to_host(), row_sums);
  expect_equal("total", d_total.to_host(), total);
  EXPECT(d_finished.to_host()[0] == 0);
  return pass();
}
