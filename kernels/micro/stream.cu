// Memory bandwidth against occupancy, with one double for each thread. Unused shared memory keeps
// an SM to one or two blocks.
//
// Every launch takes elements that L2 no longer holds, and finds L2 as that kernel leaves it. The
// bandwidth is that of the elements which a long launch has beyond a short one, so neither the
// launch nor its first and last blocks count.
//
// Usage: stream [SCALE] [KERNEL...] [THREADSxBLOCKS...], such as `stream triad 1024x2`. SCALE
// lengthens the launches: 64 suits a real card. Prints CSV, in GB/s.
#include <string>

#include "../check.cuh"
#include "event_timer.cuh"

struct Arrays {
  double *a, *b, *c, *d;
};

__device__ int element() { return blockIdx.x * blockDim.x + threadIdx.x; }

__global__ void init(Arrays x) { x.a[element()] = 0.25; }
__global__ void load(Arrays x) {
  if (x.b[element()] == 123) x.a[element()] = 1;
}
__global__ void scale(Arrays x) { x.a[element()] = x.b[element()] * 1.25; }
__global__ void triad(Arrays x) {
  x.a[element()] = x.b[element()] * x.d[element()] + x.c[element()];
}
__global__ void axpy(Arrays x) { x.a[element()] = x.b[element()] * 1.25 + x.c[element()]; }
__global__ void stencil3(Arrays x) {
  const double* b = x.b + element();
  x.a[element()] = 0.5 * b[-1] - b[0] + 0.5 * b[1];
}
__global__ void stencil5(Arrays x) {
  const double* b = x.b + element();
  x.a[element()] = 0.25 * b[-2] + 0.25 * b[-1] - b[0] + 0.25 * b[1] + 0.25 * b[2];
}

struct Kernel {
  const char* name;
  void (*function)(Arrays);
  int bytes;  // for each element
};
const Kernel kKernels[] = {
    {"init", init, 8},  {"read", load, 8},          {"scale", scale, 16},      {"triad", triad, 32},
    {"axpy", axpy, 24}, {"stencil3", stencil3, 16}, {"stencil5", stencil5, 16}};

struct Shape {
  int threads, blocks;
};

class Streams {
 public:
  Streams(const cudaDeviceProp& device, int scale)
      : device_(device),
        scale_(scale),
        elements_(device.l2CacheSize / 4 + size_t(scale) * kLongRun * most_threads()),
        memory_(4 * elements_ + 2 * kMargin, 0) {}

  void fill_l2(const Kernel& kernel) {
    seconds(kernel, 256, ceil_div(device_.l2CacheSize / kernel.bytes + 1, 256), 0);
  }

  double gigabytes_per_second(const Kernel& kernel, Shape shape) {
    const int shared_bytes = device_.sharedMemPerMultiprocessor / (shape.blocks + 1) + 1024;
    const int wave = device_.multiProcessorCount * shape.blocks;
    const int blocks = scale_ * wave * std::clamp(most_threads() / (wave * shape.threads), 1, 12);
    const double brief = seconds(kernel, shape.threads, blocks, shared_bytes);
    const double longer = seconds(kernel, shape.threads, kLongRun * blocks, shared_bytes);
    return (kLongRun - 1.0) * blocks * shape.threads * kernel.bytes / (longer - brief) / 1e9;
  }

 private:
  static constexpr int kLongRun = 4;   // times the short one
  static constexpr int kMargin = 512;  // for the stencils, and a page

  // In a short launch: three times those that the GPU holds.
  int most_threads() const {
    return 3 * device_.multiProcessorCount * device_.maxThreadsPerMultiProcessor;
  }

  double seconds(const Kernel& kernel, int threads, int blocks, int shared_bytes) {
    const size_t used = size_t(ceil_div(threads * blocks, kMargin)) * kMargin;
    if (next_ + used > elements_) next_ = 0;
    double* const a = memory_.get() + kMargin + next_;
    next_ += used;
    CUDA_CHECK(cudaFuncSetAttribute(kernel.function, cudaFuncAttributeMaxDynamicSharedMemorySize,
                                    shared_bytes));
    return EventTimer().seconds([&] {
      kernel.function<<<blocks, threads, shared_bytes>>>(
          {a, a + elements_, a + 2 * elements_, a + 3 * elements_});
    });
  }

  cudaDeviceProp device_;
  int scale_;
  size_t elements_;  // of each array
  DeviceArray<double> memory_;
  size_t next_ = 0;
};

int main(int argc, char** argv) {
  cudaDeviceProp device;
  CUDA_CHECK(cudaGetDeviceProperties(&device, 0));
  std::vector<Kernel> kernels;
  std::vector<Shape> shapes;
  int scale = 1;
  for (int i = 1; i < argc; ++i) {
    const std::string word = argv[i];
    const Kernel* named = std::find_if(std::begin(kKernels), std::end(kKernels),
                                       [&](const Kernel& kernel) { return word == kernel.name; });
    Shape shape{};
    if (named != std::end(kKernels)) {
      kernels.push_back(*named);
    } else if (i == 1 && word.find('x') == std::string::npos) {
      scale = parse_scale(argc, argv);
    } else if (std::sscanf(argv[i], "%4dx%2d", &shape.threads, &shape.blocks) == 2 &&
               shape.threads > 0 && shape.blocks > 0 &&
               shape.threads * shape.blocks <= device.maxThreadsPerMultiProcessor) {
      shapes.push_back(shape);
    } else {
      fail("'%s' is neither a kernel nor THREADSxBLOCKS that fit an SM", argv[i]);
    }
  }
  if (kernels.empty()) kernels.assign(std::begin(kKernels), std::end(kKernels));
  if (shapes.empty()) {
    for (const int part : {64, 16, 8, 4, 2}) {
      shapes.push_back({std::min(device.maxThreadsPerMultiProcessor / part, 1024), 2});
    }
  }

  Streams streams(device, scale);
  std::printf("kernel,block_threads,blocks_per_sm,gb_per_s\n");
  for (const Kernel& kernel : kernels) {
    streams.fill_l2(kernel);
    for (const Shape shape : shapes) {
      std::printf("%s,%d,%d,%.1f\n", kernel.name, shape.threads, shape.blocks,
                  streams.gigabytes_per_second(kernel, shape));
    }
  }
  return pass();
}
