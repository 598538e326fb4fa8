// Computes Mandelbrot escape times in 12-bit fixed point, so that the check is exact.
// Stresses divergent loops, integer multiplies and load imbalance between blocks.
#include "../check.cuh"

constexpr int kFractionBits = 12;
constexpr int kOne = 1 << kFractionBits;
constexpr int kMaxIterations = 64;

// The image covers [-2, 1) x [-1.25, 1.25). As |z| <= 2 before every step, |z| < 6.5 after it
// and no product overflows.
__host__ __device__ int escape_time(int col, int row, int width, int height) {
  const int cx = -2 * kOne + col * (3 * kOne) / width;
  const int cy = -5 * kOne / 4 + row * (5 * kOne / 2) / height;
  int x = 0, y = 0, iterations = 0;
  while (iterations < kMaxIterations && x * x + y * y <= 4 * kOne * kOne) {
    const int next_x = ((x * x - y * y) >> kFractionBits) + cx;
    y = ((x * y) >> (kFractionBits - 1)) + cy;
    x = next_x;
    ++iterations;
  }
  return iterations;
}

__global__ void mandelbrot(int width, int height, int* image) {
  const int col = blockIdx.x * blockDim.x + threadIdx.x;
  const int row = blockIdx.y * blockDim.y + threadIdx.y;
  image[row * width + col] = escape_time(col, row, width, height);
}

int main(int argc, char** argv) {
  const int width = 320, height = 256 * parse_scale(argc, argv);

  DeviceArray<int> d_image(width * height);
  const dim3 block(16, 8), grid(width / block.x, height / block.y);
  mandelbrot<<<grid, block>>>(width, height, d_image);
  CUDA_SYNC();

  std::vector<int> want(width * height);
  for (int row = 0; row < height; ++row)
    for (int col = 0; col < width; ++col)
      want[row * width + col] = escape_time(col, row, width, height);
  expect_equal("image", d_image.to_host(), want);
  return pass();
}
