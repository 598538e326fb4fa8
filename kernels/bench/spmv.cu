// Multiplies a sparse CSR matrix (a band plus scattered entries) by a vector, a row per thread.
// Stresses gathers, partly coalesced loads and loops of uneven length.
#include "../check.cuh"

constexpr int kBlock = 128;
constexpr int kMaxRowLength = 14;
constexpr int kBand = 256;

__global__ void spmv(int n, const int* row_start, const int* columns, const float* values,
                     const float* x, float* y) {
  const int row = blockIdx.x * blockDim.x + threadIdx.x;
  if (row >= n) return;
  const int end = row_start[row + 1];
  float sum = 0;
  for (int i = row_start[row]; i < end; ++i) sum += values[i] * x[columns[i]];
  y[row] = sum;
}

int main(int argc, char** argv) {
  const int n = 40000 * parse_scale(argc, argv);
  Rng rng;
  std::vector<int> row_start{0}, columns;
  for (int row = 0; row < n; ++row) {
    for (int left = rng.between(0, kMaxRowLength); left > 0; --left) {
      const bool scattered = rng.between(0, 7) == 0;
      columns.push_back(scattered ? rng.between(0, n - 1)
                                  : (row + n + rng.between(-kBand, kBand)) % n);
    }
    row_start.push_back(int(columns.size()));
  }
  const std::vector<float> values = rng.floats(columns.size(), -1, 1), x = rng.floats(n, -1, 1);

  DeviceArray<int> d_row_start(row_start), d_columns(columns);
  DeviceArray<float> d_values(values), d_x(x), d_y(n);
  spmv<<<ceil_div(n, kBlock), kBlock>>>(n, d_row_start, d_columns, d_values, d_x, d_y);
  CUDA_SYNC();

  std::vector<double> want(n);
  for (int row = 0; row < n; ++row)
    for (int i = row_start[row]; i < row_start[row + 1]; ++i)
      want[row] += double(values[i]) * x[columns[i]];
  // Each entry rounds a product and a partial sum below 16: together less than 2^-20.
  expect_close("y", d_y.to_host(), want, kMaxRowLength * 0x1p-20);
  return pass();
}
