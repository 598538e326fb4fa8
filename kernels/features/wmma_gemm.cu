// Computes D = 2 * (A * B + C) with the WMMA API on small integers, so that the check is exact.
// Stresses tensor-core fragment loads, both operand layouts, accumulation and stores.
#include <cuda_fp16.h>
#include <mma.h>

#include "../check.cuh"

namespace wmma = nvcuda::wmma;

constexpr int kM = 64, kN = 48, kK = 80, kTile = 16;

// A, C and D are row-major and B is column-major. Each warp computes one tile of D.
__global__ void gemm(const __half* a, const __half* b, const float* c, float* d) {
  const int row = blockIdx.x * kTile, col = threadIdx.y * kTile;
  wmma::fragment<wmma::matrix_a, kTile, kTile, kTile, __half, wmma::row_major> tile_a;
  wmma::fragment<wmma::matrix_b, kTile, kTile, kTile, __half, wmma::col_major> tile_b;
  wmma::fragment<wmma::accumulator, kTile, kTile, kTile, float> sum;
  wmma::load_matrix_sync(sum, c + row * kN + col, kN, wmma::mem_row_major);
  for (int k = 0; k < kK; k += kTile) {
    wmma::load_matrix_sync(tile_a, a + row * kK + k, kK);
    wmma::load_matrix_sync(tile_b, b + col * kK + k, kK);
    wmma::mma_sync(sum, tile_a, tile_b, sum);
  }
  for (int i = 0; i < sum.num_elements; ++i) sum.x[i] *= 2;
  wmma::store_matrix_sync(d + row * kN + col, sum, kN, wmma::mem_row_major);
}

int main() {
  Rng rng;
  const std::vector<int> a = rng.ints(kM * kK, -8, 8), b = rng.ints(kN * kK, -8, 8),
                         c = rng.ints(kM * kN, -100, 100);

  DeviceArray<__half> d_a(std::vector<__half>(a.begin(), a.end())),
      d_b(std::vector<__half>(b.begin(), b.end()));
  DeviceArray<float> d_c(std::vector<float>(c.begin(), c.end())), d_d(kM * kN);
  gemm<<<kM / kTile, dim3(32, kN / kTile)>>>(d_a, d_b, d_c, d_d);
  CUDA_SYNC();

  std::vector<double> want;
  for (int row = 0; row < kM; ++row)
    for (int col = 0; col < kN; ++col) {
      int sum = c[row * kN + col];
      for (int k = 0; k < kK; ++k) sum += a[row * kK + k] * b[col * kK + k];
      want.push_back(2 * sum);
    }
  expect_close("d", d_d.to_host(), want, 0);
  return pass();
}
