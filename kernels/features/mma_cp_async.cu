// nvcc: -arch=sm_80
// Multiplies matrices of small integers with a double-buffered tensor-core pipeline in inline PTX.
// Stresses cp.async groups with zero fill, plain and transposing ldmatrix, and mma.sync layouts.
#include <cuda_fp16.h>

#include "../check.cuh"

constexpr int kTile = 16;
constexpr int kM = 40, kN = 32, kK = 64;
constexpr int kPaddedM = ceil_div(kM, kTile) * kTile;

__device__ uint32_t shared_address(const void* pointer) {
  return uint32_t(__cvta_generic_to_shared(pointer));
}

// Starts a 16-byte copy; bytes beyond `source_bytes` are filled with zeros.
__device__ void copy_async(void* target, const void* source, int source_bytes) {
  asm volatile("cp.async.cg.shared.global [%0], [%1], 16, %2;" ::"r"(shared_address(target)),
               "l"(__cvta_generic_to_global(source)), "r"(source_bytes)
               : "memory");
}

// C (kPaddedM x kN) = A (kM x kK, padded with zero rows) * B (kK x kN), all row-major.
// A block is one warp and computes one tile of C.
__global__ void gemm(const __half* a, const __half* b, float* c) {
  __shared__ __align__(16) __half tile_a[2][kTile][kTile];
  __shared__ __align__(16) __half tile_b[2][kTile][kTile];
  const int lane = threadIdx.x, first_row = blockIdx.y * kTile, first_col = blockIdx.x * kTile;
  // A lane copies eight elements at (load_row, load_col) and names those at (row, col) to ldmatrix.
  const int load_row = lane / 2, load_col = lane % 2 * 8, row = lane % 16, col = lane / 16 * 8;

  const auto prefetch = [&](int step) {
    if (step < kK / kTile) {
      const bool inside = first_row + load_row < kM;
      const int a_row = inside ? first_row + load_row : 0, k = step * kTile;
      copy_async(&tile_a[step % 2][load_row][load_col], a + a_row * kK + k + load_col,
                 inside ? 16 : 0);
      copy_async(&tile_b[step % 2][load_row][load_col],
                 b + (k + load_row) * kN + first_col + load_col, 16);
    }
    asm volatile("cp.async.commit_group;" ::: "memory");
  };

  float sum[2][4] = {};
  prefetch(0);
  for (int step = 0; step < kK / kTile; ++step) {
    prefetch(step + 1);
    asm volatile("cp.async.wait_group 1;" ::: "memory");
    __syncthreads();
    uint32_t fa[4], fb[4];
    asm volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0, %1, %2, %3}, [%4];"
                 : "=r"(fa[0]), "=r"(fa[1]), "=r"(fa[2]), "=r"(fa[3])
                 : "r"(shared_address(&tile_a[step % 2][row][col]))
                 : "memory");
    asm volatile("ldmatrix.sync.aligned.m8n8.x4.trans.shared.b16 {%0, %1, %2, %3}, [%4];"
                 : "=r"(fb[0]), "=r"(fb[1]), "=r"(fb[2]), "=r"(fb[3])
                 : "r"(shared_address(&tile_b[step % 2][row][col]))
                 : "memory");
    for (int side = 0; side < 2; ++side)
      asm volatile(
          "mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 "
          "{%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"
          : "+f"(sum[side][0]), "+f"(sum[side][1]), "+f"(sum[side][2]), "+f"(sum[side][3])
          : "r"(fa[0]), "r"(fa[1]), "r"(fa[2]), "r"(fa[3]), "r"(fb[2 * side]),
            "r"(fb[2 * side + 1]));
    __syncthreads();
  }
  for (int side = 0; side < 2; ++side)
    for (int i = 0; i < 4; ++i)
      c[(first_row + lane / 4 + i / 2 * 8) * kN + first_col + side * 8 + lane % 4 * 2 + i % 2] =
          sum[side][i];
}

int main() {
  Rng rng;
  const std::vector<int> a = rng.ints(kM * kK, -8, 8), b = rng.ints(kK * kN, -8, 8);

  DeviceArray<__half> d_a(std::vector<__half>(a.begin(), a.end())),
      d_b(std::vector<__half>(b.begin(), b.end()));
  DeviceArray<float> d_c(kPaddedM * kN);
  gemm<<<dim3(kN / kTile, kPaddedM / kTile), 32>>>(d_a, d_b, d_c);
  CUDA_SYNC();

  std::vector<double> want(kPaddedM * kN);
  for (int row = 0; row < kM; ++row)
    for (int col = 0; col < kN; ++col)
      for (int k = 0; k < kK; ++k) want[row * kN + col] += a[row * kK + k] * b[k * kN + col];
  expect_close("c", d_c.to_host(), want, 0);
  return pass();
}
