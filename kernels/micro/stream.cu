// Memory bandwidth against occupancy, with one double for each thread. Unused shared memory keeps
// an SM to one or two blocks.
// Usage: stream [THREADSxBLOCKS...], such as 1024x2. Prints CSV, in GB/s.
#include "../check.cuh"

constexpr int kElements = 1 << 22;  // 32 MiB for each array, which is far beyond L2

struct Arrays {
  double *a, *b, *c, *d;
  int n;
};

__device__ int element() { return blockIdx.x * blockDim.x + threadIdx.x; }

__global__ void init(Arrays x) {
  if (element() < x.n) x.a[element()] = 0.25;
}
__global__ void load(Arrays x) {
  if (element() < x.n && x.b[element()] == 123) x.a[element()] = 1;
}
__global__ void scale(Arrays x) {
  if (element() < x.n) x.a[element()] = x.b[element()] * 1.25;
}
__global__ void triad(Arrays x) {
  if (element() < x.n) x.a[element()] = x.b[element()] * x.d[element()] + x.c[element()];
}

const struct {
  void (*kernel)(Arrays);
  int bytes;  // for each element
} kKernels[] = {{init, 8}, {load, 8}, {scale, 16}, {triad, 32}};

double seconds(void (*kernel)(Arrays), const Arrays& arrays, int threads, int shared_bytes) {
  CUDA_CHECK(
      cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, shared_bytes));
  cudaEvent_t start, stop;
  CUDA_CHECK(cudaEventCreate(&start));
  CUDA_CHECK(cudaEventCreate(&stop));
  // The first launch leaves L2 as the second will, and the events time the second alone.
  for (cudaEvent_t event : {start, stop}) {
    kernel<<<ceil_div(arrays.n, threads), threads, shared_bytes>>>(arrays);
    CUDA_CHECK(cudaEventRecord(event));
  }
  CUDA_SYNC();
  float milliseconds = 0;
  CUDA_CHECK(cudaEventElapsedTime(&milliseconds, start, stop));
  CUDA_CHECK(cudaEventDestroy(start));
  CUDA_CHECK(cudaEventDestroy(stop));
  return milliseconds / 1e3;
}

int main(int argc, char** argv) {
  std::vector<const char*> shapes = {"32x1", "128x2", "256x2", "512x2", "1024x2"};
  if (argc > 1) shapes.assign(argv + 1, argv + argc);
  int sm_shared_bytes = 0;
  CUDA_CHECK(
      cudaDeviceGetAttribute(&sm_shared_bytes, cudaDevAttrMaxSharedMemoryPerMultiprocessor, 0));
  DeviceArray<double> a(kElements, 0), b(kElements, 0), c(kElements, 0), d(kElements, 0);

  std::printf("block_threads,blocks_per_sm,init,read,scale,triad\n");
  for (const char* shape : shapes) {
    int threads = 0, blocks = 0;
    if (std::sscanf(shape, "%dx%d", &threads, &blocks) != 2 || threads < 1 || blocks < 1) {
      fail("'%s' is not THREADSxBLOCKS", shape);
    }
    const int shared_bytes = sm_shared_bytes / (blocks + 1) + 1024;
    std::printf("%d,%d", threads, blocks);
    for (const auto& [kernel, bytes] : kKernels) {
      const double time = seconds(kernel, {a, b, c, d, kElements}, threads, shared_bytes);
      std::printf(",%.0f", double(kElements) * bytes / time / 1e9);
    }
    std::printf("\n");
  }
  return pass();
}
