#include <sys/wait.h>
#include <unistd.h>

#include <atomic>
#include <csignal>
#include <cstring>
#include <thread>

#include "scenarios.cuh"

__constant__ int digits[3] = {1, 2, 3};
__device__ int total;
__managed__ int counted = 5;

__global__ void append(int* word, int digit) { *word = ten_times(*word) + digit; }
__global__ void sum_digits() { counted += total = digits[0] + digits[1] + digits[2]; }
__global__ void greet() { printf("device %d\n", threadIdx.x); }
__global__ void await(volatile int* word) {
  while (*word == 0) continue;
}

namespace {

void finish_one_kernel() {
  append<<<1, 1>>>(device_word(), 1);
  OK(cudaDeviceSynchronize());
}

void fault() {
  int* word = device_word();
  append<<<1, 1>>>(word + 1, 1);
  OK(cudaGetLastError());
  CHECK(cudaDeviceSynchronize() == cudaErrorIllegalAddress);
  CHECK(cudaGetLastError() == cudaErrorIllegalAddress);
  CHECK(cudaFree(word) == cudaErrorIllegalAddress);
  int devices = 0;
  OK(cudaGetDeviceCount(&devices));

  OK(cudaDeviceReset());
  CHECK(cudaFree(word) == cudaErrorInvalidValue);
  CHECK(cudaGetLastError() == cudaErrorInvalidValue);
  finish_one_kernel();
  OK(cudaGetLastError());
}

void symbols() {
  const int digit = 20;
  int result = 0;
  OK(cudaMemcpyToSymbol(digits, &digit, sizeof digit, sizeof digit));
  CHECK(cudaMemcpyToSymbol(digits, &digit, sizeof digit, 9) == cudaErrorInvalidValue);
  CHECK(cudaMemcpyToSymbol(digit, &digit, sizeof digit) == cudaErrorInvalidSymbol);
  counted += 100;
  sum_digits<<<1, 1>>>();
  OK(cudaMemcpyFromSymbol(&result, total, sizeof result));
  CHECK(result == 24 && counted == 129);
  OK(cudaMemcpyFromSymbol(&result, counted, sizeof result));
  CHECK(result == 129);
}

void boxes() {
  cudaPitchedPtr box{};
  OK(cudaMalloc3D(&box, {3, 2, 2}));
  OK(cudaMemset3D(box, '.', {3, 2, 2}));
  OK(cudaMemcpy2D(box.ptr, box.pitch, "abcd", 2, 2, 2, cudaMemcpyHostToDevice));
  char letters[] = "????????";
  cudaMemcpy3DParms copy{};
  copy.srcPtr = box;
  copy.srcPos = {1, 0, 0};
  copy.dstPtr = {letters, 2, 2, 2};
  copy.extent = {2, 2, 2};
  copy.kind = cudaMemcpyDeviceToHost;
  OK(cudaMemcpy3D(&copy));
  CHECK(std::strcmp(letters, "b.d.....") == 0);
  CHECK(cudaMemcpy2D(box.ptr, 1, letters, 2, 2, 2, cudaMemcpyDefault) ==
        cudaErrorInvalidPitchValue);
}

void stream_ordered_memory() {
  size_t before = 0, after = 0, capacity = 0;
  finish_one_kernel();
  OK(cudaMemGetInfo(&before, &capacity));
  for (int round = 0; round < 3; ++round) {  // only one fits at a time
    int* word = nullptr;
    OK(cudaMallocAsync(&word, capacity / 3 * 2, cudaStreamPerThread));
    append<<<1, 1, 0, cudaStreamPerThread>>>(word, 1);
    OK(cudaFreeAsync(word, cudaStreamPerThread));
    CHECK(cudaFreeAsync(word, cudaStreamPerThread) == cudaErrorInvalidValue);
  }
  OK(cudaDeviceSynchronize());
  OK(cudaMemGetInfo(&after, &capacity));
  CHECK(after == before);
}

// Prints what a program can see of time, all of which is simulated.
void polling() {
  int* flag = nullptr;
  cudaEvent_t start, end;
  float milliseconds = 0;
  OK(cudaHostAlloc(&flag, sizeof *flag, cudaHostAllocMapped));
  *flag = 0;
  OK(cudaEventCreate(&start));
  OK(cudaEventCreate(&end));
  OK(cudaEventRecord(start));
  await<<<1, 1>>>(flag);
  OK(cudaEventRecord(end));
  for (int n = 0; n < 10; ++n) CHECK(cudaStreamQuery(nullptr) == cudaErrorNotReady);
  CHECK(cudaEventElapsedTime(&milliseconds, start, end) == cudaErrorNotReady);
  OK(cudaGetLastError());
  *flag = 1;
  int polls = 0;
  while (cudaEventQuery(end) == cudaErrorNotReady) ++polls;
  OK(cudaEventElapsedTime(&milliseconds, start, end));
  CHECK(milliseconds > 0);
  std::printf("%d %a %p\n", polls, milliseconds, static_cast<void*>(device_word()));
}

void awaited_host_function() {
  static std::atomic<int> status{-1};
  OK(cudaLaunchHostFunc(
      nullptr, [](void*) { status = cudaDeviceSynchronize(); }, nullptr));
  while (status == -1) usleep(1000);
  CHECK(status == cudaErrorNotPermitted);
}

void threads() {
  const auto work = [] {
    int* word = device_word();
    for (int digit = 1; digit <= 4; ++digit) append<<<1, 1, 0, cudaStreamPerThread>>>(word, digit);
    CHECK(value_of(word) == 1234);
    CHECK(cudaSetDevice(1) == cudaErrorInvalidDevice);
  };
  std::thread one(work), other(work);
  one.join();
  other.join();
  OK(cudaGetLastError());
}

void properties() {
  cudaDeviceProp device{};
  cudaFuncAttributes kernel{};
  int blocks = 0, kilohertz = 0;
  OK(cudaGetDeviceProperties(&device, 0));
  OK(cudaDeviceGetAttribute(&kilohertz, cudaDevAttrClockRate, 0));
  OK(cudaFuncGetAttributes(&kernel, greet));
  OK(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, greet, 32, 20 << 10));
  CHECK(device.major == 7 && device.minor == 0 && device.multiProcessorCount == 80);
  CHECK(device.totalGlobalMem == 16ULL << 30 && device.memoryBusWidth == 4096);
  CHECK(device.maxThreadsDim[2] == 64 && device.maxGridSize[1] == 65535);
  CHECK(kilohertz == 1380000 && kernel.ptxVersion == 75 && blocks == 96 / 20);
}

void forks() {
  append<<<1, 1>>>(device_word(), 1);
  if (fork() == 0) std::exit(cudaDeviceSynchronize());
  int status = 0;
  wait(&status);
  CHECK(WEXITSTATUS(status) == cudaErrorInitializationError);
}

void unimplemented() {
  cudaIpcMemHandle_t handle;
  for (int twice = 0; twice < 2; ++twice) {
    CHECK(cudaIpcGetMemHandle(&handle, nullptr) == cudaErrorNotSupported);
    CHECK(cudaGetLastError() == cudaErrorNotSupported);
  }
}

void exits_without_waiting() {
  std::printf("host\n");
  std::atexit([] { greet<<<1, 2>>>(); });  // runs after any handler that CUDA adds
  append<<<1, 1>>>(device_word(), 1);
  std::exit(42);
}

void crashes() {
  finish_one_kernel();
  std::raise(SIGKILL);
}

void spins() {
  finish_one_kernel();
  await<<<1, 1>>>(device_word());
  cudaDeviceSynchronize();
}

#define SCENARIO(name) \
  { #name, name }
const struct {
  const char* name;
  void (*run)();
} kScenarios[] = {
    SCENARIO(fault),
    SCENARIO(symbols),
    SCENARIO(boxes),
    SCENARIO(stream_ordered_memory),
    SCENARIO(polling),
    SCENARIO(awaited_host_function),
    SCENARIO(threads),
    SCENARIO(properties),
    SCENARIO(forks),
    SCENARIO(unimplemented),
    SCENARIO(exits_without_waiting),
    SCENARIO(crashes),
    SCENARIO(spins),
    SCENARIO(driver),
    SCENARIO(textures),
    SCENARIO(captured_graph),
    SCENARIO(explicit_graph),
    SCENARIO(spoilt_capture),
    SCENARIO(bad_ptx),
    SCENARIO(finish_one_kernel),
    SCENARIO(separate_devices),
    SCENARIO(shared_host_memory),
    SCENARIO(peer_copies),
    SCENARIO(overlap),
    SCENARIO(fault_on_one_device),
    SCENARIO(contexts_of_devices),
};

}  // namespace

int main(int argc, char** argv) {
  for (const auto& scenario : kScenarios) {
    if (argc < 2 || std::strcmp(argv[1], scenario.name) != 0) continue;
    scenario.run();
    return 0;
  }
  return 1;
}
