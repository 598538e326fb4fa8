// Small kernels that between them feel every part of a GPU, and check their own results.
// Usage: probe units|sm|memory|host|overrun
#include <cuda_fp16.h>
#include <mma.h>

#include <cstring>

#include "../../kernels/check.cuh"

constexpr int kThreads = 128;

__device__ int thread() { return blockIdx.x * blockDim.x + threadIdx.x; }

// ---- units: a short dependent chain on each, alone and beside integer and FP32 work.

template <typename T>
__device__ T twice(T x) {
  return x * x + x;
}

template <int kUnit>
__global__ void chain(float* out, int turns, int seed) {
  namespace wmma = nvcuda::wmma;
  wmma::fragment<wmma::matrix_a, 16, 16, 16, half, wmma::row_major> a;
  wmma::fragment<wmma::matrix_b, 16, 16, 16, half, wmma::col_major> b;
  wmma::fragment<wmma::accumulator, 16, 16, 16, float> c;
  wmma::fill_fragment(a, 1);
  wmma::fill_fragment(b, 1);
  wmma::fill_fragment(c, 0);
  unsigned i = threadIdx.x, j = i, u = seed;
  float f = i, g = i;
  double d = i;
  half2 h = __float2half2_rn(f);
#pragma unroll 1
  for (int turn = 0; turn < turns; ++turn) {
#pragma unroll
    for (int step = 0; step < 4; ++step) {
      i = twice(i);
      f = twice(f);
      if (kUnit == 0) d = twice(d);
      if (kUnit == 1) h = __hfma2(h, h, h);
      if (kUnit == 2) g = __sinf(g);
      if (kUnit == 3) j = __popc(j) ^ i;
      if (kUnit == 4 && step == 0) wmma::mma_sync(c, a, b, c);
      if (kUnit == 5) u = (u << 3 ^ seed) + blockIdx.x;
    }
  }
  out[threadIdx.x] = i + j + u + f + g + d + __low2float(h) + c.x[0];
}

void units() {
  DeviceArray<float> out(4 * kThreads);
  for (auto kernel : {chain<0>, chain<1>, chain<2>, chain<3>, chain<4>, chain<5>}) {
    for (const int threads : {32, 4 * kThreads}) kernel<<<1, threads>>>(out, 3, 5);
  }
}

// ---- sm: occupancy, shared, local and constant memory, textures, barriers, fences, divergence.

__constant__ int table[1024];

__global__ void on_chip(int* out, cudaTextureObject_t texture, int rounds) {
  extern __shared__ int tile[];
  const int t = threadIdx.x;
  int own[16];
  for (int i = 0; i < 16; ++i) own[i] = i * t;
  tile[t] = t;
  __syncthreads();
  int sum = tile[t * 8 % kThreads] + table[t % 4 * 256] + tex1Dfetch<int>(texture, t);
  __syncthreads();
  atomicAdd(&tile[t % 16], own[(t + rounds) % 16]);
  // The two sides wait for memory, so it matters whether they take turns.
  if (t % 2 == 0) {
    for (int i = 0; i < rounds; ++i) sum += *(volatile int*)&tile[kThreads - 1];
  } else {
    sum += rounds * (kThreads - 1);
  }
  if (t == 0) __threadfence();
  out[thread()] = sum;
}

// Where the lanes make progress alone, the waiting ones see the flag long before they give up.
__global__ void wait_for_a_lane(volatile int* flag, int* out) {
  if (threadIdx.x % 2 == 0) {
    for (int tries = 0; tries < 8 && flag[1] == 0; ++tries) out[0] = tries;
    flag[0] = 1;
  } else {
    for (int tries = 0; tries < 8 && flag[0] == 0; ++tries) out[1] = tries;
    flag[1] = 1;
  }
}

void sm() {
  constexpr int kBlocks = 24, kRounds = 3;
  DeviceArray<int> out(kBlocks * kThreads), texels(kThreads, 0), flags(2, 0);
  cudaResourceDesc resource{cudaResourceTypeLinear};
  resource.res.linear = {texels, cudaCreateChannelDesc<int>(), texels.bytes()};
  cudaTextureDesc sampling{};
  cudaTextureObject_t texture;
  CUDA_CHECK(cudaCreateTextureObject(&texture, &resource, &sampling, nullptr));
  wait_for_a_lane<<<1, 32>>>(flags, out);
  for (const int shared_bytes : {512, 15 << 10}) {
    on_chip<<<kBlocks, kThreads, shared_bytes>>>(out, texture, kRounds);
  }
  const std::vector<int> got = out.to_host();
  for (size_t i = 0; i < got.size(); ++i) {
    EXPECT(got[i] == int(i * 8 % kThreads) + kRounds * (kThreads - 1));
  }
}

// ---- memory: a stream, a gather with reuse, a scatter, and atomics.

constexpr int kWords = 1 << 15;

__global__ void copy(const int4* from, int4* to) { to[thread()] = from[thread()]; }

__global__ void gather(const int* __restrict__ places, const int* values, int* out) {
  int at = places[thread()];
  for (int hop = 0; hop < 3; ++hop) at = values[at] >> 2 * hop;
  out[thread() * 33] = at;
}

__global__ void count(unsigned* counters) {
  atomicAdd(&counters[thread()], 1);
  atomicAdd(&counters[thread() / 32], threadIdx.x % 2);
}

void memory() {
  constexpr int kBlocks = 6, kAll = kBlocks * kThreads;
  const std::vector<int> links = Rng().ints(kWords, 0, kWords - 1);
  DeviceArray<unsigned> counters(kAll, 0);
  DeviceArray<int> to(kWords), out(kAll * 33), from(links);
  copy<<<kWords / 4 / kThreads, kThreads>>>((int4*)from.get(), (int4*)to.get());
  gather<<<kBlocks, kThreads>>>(from, to, out);
  count<<<kBlocks, kThreads>>>(counters);
  expect_equal("copy", to.to_host(), links);
  const std::vector<int> gathered = out.to_host();
  const std::vector<unsigned> counts = counters.to_host();
  for (int i = 0; i < kAll; ++i) {
    EXPECT(gathered[i * 33] == links[links[links[links[i]]] >> 2] >> 4);
    EXPECT(counts[i] == (i < kAll / 32 ? 17 : 1));
  }
}

// ---- host: what the device says of itself, copies, and a kernel in host memory.

void host() {
  constexpr int kBytes = 64 << 10;
  int devices = 0;
  cudaDeviceProp p;
  CUDA_CHECK(cudaGetDeviceCount(&devices));
  CUDA_CHECK(cudaGetDeviceProperties(&p, 0));
  std::printf("%d %s %d.%d %zu\n", devices, p.name, p.major, p.minor, p.totalGlobalMem);
  int4* mapped = nullptr;
  CUDA_CHECK(cudaMallocHost(&mapped, kBytes));
  std::memset(mapped, 7, kBytes);
  DeviceArray<int4> a(kBytes / 16), b(kBytes / 16);
  cudaEvent_t start, stop;
  CUDA_CHECK(cudaEventCreate(&start));
  CUDA_CHECK(cudaEventCreate(&stop));
  CUDA_CHECK(cudaEventRecord(start));
  CUDA_CHECK(cudaMemcpy(b, a, kBytes, cudaMemcpyDeviceToDevice));
  copy<<<kBytes / 16 / kThreads, kThreads>>>(mapped, a);
  EXPECT(a.to_host().back().w == 0x07070707);
  CUDA_CHECK(cudaEventRecord(stop));
  CUDA_SYNC();
  float milliseconds = 0;
  CUDA_CHECK(cudaEventElapsedTime(&milliseconds, start, stop));
  std::printf("%g ms\n", milliseconds);
}

void overrun() {
  DeviceArray<int4> from(kThreads), to(kThreads);
  copy<<<1, kThreads>>>(from.get() + 1, to);
  std::puts(cudaGetErrorName(cudaDeviceSynchronize()));
  std::exit(0);
}

int main(int argc, char** argv) {
  const std::pair<const char*, void (*)()> probes[] = {
      {"units", units}, {"sm", sm}, {"memory", memory}, {"host", host}, {"overrun", overrun}};
  for (const auto& [name, probe] : probes) {
    if (argc != 2 || std::strcmp(argv[1], name) != 0) continue;
    probe();
    CUDA_SYNC();
    return pass();
  }
  fail("name one probe");
}
