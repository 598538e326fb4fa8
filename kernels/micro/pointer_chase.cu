// Load latency against footprint. One thread follows pointers through 128-byte lines in a fixed
// random order, for one lap to warm the caches and then under the clock.
// Usage: pointer_chase [KIB...]. Prints CSV.
#include "../check.cuh"

constexpr int kLineWords = 128 / sizeof(void*);
constexpr int kUnroll = 32;
constexpr int kLeastTimedLoads = 4096;

__device__ uintptr_t follow(uintptr_t at, int loads) {
  for (int i = 0; i < loads; i += kUnroll) {
#pragma unroll
    for (int j = 0; j < kUnroll; ++j) asm volatile("ld.global.u64 %0, [%0];" : "+l"(at));
  }
  return at;
}

__global__ void chase(uintptr_t start, int lines, int loads, long long* cycles, uintptr_t* end) {
  const uintptr_t warm = follow(start, lines);
  *end = warm;  // the store waits for the last load, and the clock for the store
  const long long before = clock64();
  *end = follow(warm, loads);
  *cycles = clock64() - before;
}

double cycles_per_load(double kib) {
  const int lines = std::max(1, int(kib * 8));
  const int loads = ceil_div(std::clamp(lines, kLeastTimedLoads, 1 << 16), kUnroll) * kUnroll;
  std::vector<int> order(lines);
  Rng rng;
  for (int i = 0; i < lines; ++i) {
    order[i] = i;
    std::swap(order[i], order[rng.between(0, i)]);
  }
  DeviceArray<uintptr_t> buffer(size_t(lines) * kLineWords), end(1);
  const auto line = [&](int n) { return uintptr_t(buffer.get() + order[n % lines] * kLineWords); };
  std::vector<uintptr_t> links(size_t(lines) * kLineWords);
  for (int i = 0; i < lines; ++i) links[order[i] * kLineWords] = line(i + 1);
  CUDA_CHECK(cudaMemcpy(buffer, links.data(), buffer.bytes(), cudaMemcpyHostToDevice));

  DeviceArray<long long> cycles(1);
  chase<<<1, 1>>>(line(0), lines, loads, cycles, end);
  CUDA_SYNC();
  EXPECT(end.to_host()[0] == line(ceil_div(lines, kUnroll) * kUnroll + loads));
  return double(cycles.to_host()[0]) / loads;
}

int main(int argc, char** argv) {
  std::vector<double> footprints = {16, 64, 256, 1024, 4096, 16384};
  if (argc > 1) footprints.clear();
  for (int i = 1; i < argc; ++i) {
    footprints.push_back(std::atof(argv[i]));
    if (!(footprints.back() > 0 && footprints.back() <= 1 << 22)) fail("bad size '%s'", argv[i]);
  }
  std::printf("footprint_kib,cycles_per_load\n");
  for (const double kib : footprints) std::printf("%g,%.1f\n", kib, cycles_per_load(kib));
  return pass();
}
