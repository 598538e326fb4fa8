// Scenarios for a platform with two GPUs.
#include <thread>

#include "scenarios.cuh"

namespace {

constexpr long long kBusyCycles = 200'000;
constexpr size_t kLarge = 1'200'000;  // 100 us on the link

}  // namespace

__device__ int own = 1;
__managed__ int common = 1;

__global__ void bump() {
  own += 1;
  common += 10;
}
__global__ void keep_busy() {
  for (const long long start = clock64(); clock64() - start < kBusyCycles;) continue;
}
__global__ void count_in(int* counter) { atomicAdd_system(counter, 1); }
__global__ void wait_then_answer(volatile int* words) {
  while (words[0] == 0) continue;
  words[1] = words[0] + 1;
}
__global__ void ask_then_wait(volatile int* words) {
  words[0] = 41;
  while (words[1] == 0) continue;
}

namespace {

int* word_on(int device) {
  OK(cudaSetDevice(device));
  return device_word();
}

int own_on(int device) {
  int value = 0;
  OK(cudaSetDevice(device));
  OK(cudaMemcpyFromSymbol(&value, own, sizeof value));
  return value;
}

int current() {
  int device = -1;
  OK(cudaGetDevice(&device));
  return device;
}

size_t free_on(int device) {
  size_t free = 0, total = 0;
  OK(cudaSetDevice(device));
  OK(cudaMemGetInfo(&free, &total));
  return free;
}

void synchronize_both() {
  for (const int device : {1, 0}) {
    OK(cudaSetDevice(device));
    OK(cudaDeviceSynchronize());
  }
}

// By device 0's events, from before the work until both devices are idle.
template <typename Work>
float microseconds_of(Work work) {
  cudaEvent_t start, end;
  synchronize_both();
  OK(cudaEventCreate(&start));
  OK(cudaEventCreate(&end));
  OK(cudaEventRecord(start));
  work();
  synchronize_both();
  OK(cudaEventRecord(end));
  OK(cudaEventSynchronize(end));
  float milliseconds = 0;
  OK(cudaEventElapsedTime(&milliseconds, start, end));
  return 1000 * milliseconds;
}

}  // namespace

void separate_devices() {
  int count = 0, can_access = 1;
  OK(cudaGetDeviceCount(&count));
  CHECK(count == 2 && cudaSetDevice(2) == cudaErrorInvalidDevice && current() == 0);
  OK(cudaDeviceCanAccessPeer(&can_access, 0, 1));
  CHECK(can_access == 0 && cudaDeviceEnablePeerAccess(1, 0) != cudaSuccess);
  cudaDeviceProp properties[2];
  for (const int device : {0, 1}) OK(cudaGetDeviceProperties(&properties[device], device));
  CHECK(properties[0].pciBusID != properties[1].pciBusID);

  bump<<<1, 1>>>();
  OK(cudaDeviceSynchronize());
  OK(cudaSetDevice(1));
  std::thread([] { CHECK(current() == 0); }).join();
  bump<<<1, 1>>>();
  bump<<<1, 1>>>();
  CHECK(own_on(1) == 3 && own_on(0) == 2 && common == 31);

  const size_t before[] = {free_on(0), free_on(1)};
  void* block = nullptr;
  OK(cudaMalloc(&block, 1 << 20));
  CHECK(free_on(1) == before[1] - (1 << 20) && free_on(0) == before[0]);
  cudaPointerAttributes attributes;
  OK(cudaPointerGetAttributes(&attributes, block));
  CHECK(attributes.device == 1 && attributes.type == cudaMemoryTypeDevice);
  OK(cudaFree(block));
  CHECK(free_on(1) == before[1]);

  // A stream or event serves its own device, but any may wait for it.
  cudaStream_t stream;
  cudaEvent_t event;
  OK(cudaStreamCreate(&stream));
  OK(cudaEventCreate(&event));
  OK(cudaSetDevice(0));
  cudaGetLastError();
  bump<<<1, 1, 0, stream>>>();
  CHECK(cudaGetLastError() == cudaErrorInvalidResourceHandle);
  CHECK(cudaEventRecord(event) == cudaErrorInvalidResourceHandle);
  OK(cudaEventRecord(event, stream));
  OK(cudaStreamSynchronize(stream));
  OK(cudaStreamDestroy(stream));
}

void shared_host_memory() {
  int *mapped = nullptr, *managed = nullptr;
  OK(cudaHostAlloc(&mapped, 2 * sizeof(int), cudaHostAllocMapped));
  OK(cudaMallocManaged(&managed, sizeof(int)));
  mapped[0] = mapped[1] = *managed = 0;
  wait_then_answer<<<1, 1>>>(mapped);  // ends only if the other device runs meanwhile
  count_in<<<4, 64>>>(managed);
  OK(cudaSetDevice(1));
  ask_then_wait<<<1, 1>>>(mapped);
  count_in<<<4, 64>>>(managed);
  synchronize_both();
  CHECK(mapped[1] == 42 && *managed == 512);
  cudaPointerAttributes attributes;
  OK(cudaPointerGetAttributes(&attributes, managed));
  CHECK(attributes.type == cudaMemoryTypeManaged);
  OK(cudaFree(managed));
  OK(cudaFreeHost(mapped));
}

void peer_copies() {
  int *first = word_on(0), *second = word_on(1);
  CHECK(first != second);

  // In the default stream, a copy is in order with both devices.
  OK(cudaSetDevice(0));
  keep_busy<<<1, 1>>>();
  append<<<1, 1>>>(first, 1);
  OK(cudaSetDevice(1));
  OK(cudaMemcpyPeer(second, 1, first, 0, sizeof(int)));
  append<<<1, 1>>>(second, 2);
  OK(cudaMemcpy(first, second, sizeof(int), cudaMemcpyDefault));
  OK(cudaSetDevice(0));
  append<<<1, 1>>>(first, 3);

  // In another, an event gives the order.
  cudaEvent_t appended;
  cudaStream_t stream;
  OK(cudaEventCreate(&appended));
  OK(cudaEventRecord(appended));
  OK(cudaSetDevice(1));
  OK(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
  OK(cudaStreamWaitEvent(stream, appended));
  OK(cudaMemcpyPeerAsync(second, 1, first, 0, sizeof(int), stream));
  append<<<1, 1, 0, stream>>>(second, 4);
  OK(cudaStreamSynchronize(stream));
  CHECK(value_of(second) == 1234);

  // Bytes 1 and 3 of a word are the second column of two rows.
  cudaMemcpy3DPeerParms box{};
  box.srcPtr = make_cudaPitchedPtr(second, 2, 2, 2);
  box.srcPos = make_cudaPos(1, 0, 0);
  box.srcDevice = 1;
  box.dstPtr = make_cudaPitchedPtr(first, 1, 1, 2);
  box.extent = make_cudaExtent(1, 2, 1);
  OK(cudaMemcpy3DPeer(&box));
  CHECK(value_of(first) == 1234 >> 8);
  CHECK(cudaMemcpyPeer(second, 2, first, 0, sizeof(int)) == cudaErrorInvalidDevice);
}

// Only for timed runs.
void overlap() {
  void *host = nullptr, *blocks[2];
  cudaStream_t streams[2];
  OK(cudaMallocHost(&host, kLarge));
  for (const int device : {0, 1}) {
    OK(cudaSetDevice(device));
    OK(cudaMalloc(&blocks[device], kLarge));
    OK(cudaStreamCreateWithFlags(&streams[device], cudaStreamNonBlocking));
  }
  const float kernel = microseconds_of([] { keep_busy<<<1, 1>>>(); });
  CHECK(kernel > 145 && kernel < 165);  // at 1380 MHz
  const float peer =
      microseconds_of([&] { OK(cudaMemcpyPeer(blocks[1], 1, blocks[0], 0, kLarge)); });
  CHECK(peer > 104 && peer < 120);
  const float together = microseconds_of([&] {
    for (const int device : {0, 1}) {
      OK(cudaSetDevice(device));
      keep_busy<<<1, 1>>>();
      OK(cudaMemcpyAsync(blocks[device], host, kLarge, cudaMemcpyDefault, streams[device]));
    }
  });
  CHECK(together < kernel + 10);
  const float one_link = microseconds_of([&] {
    OK(cudaMemcpyPeerAsync(blocks[1], 1, blocks[0], 0, kLarge, streams[0]));
    OK(cudaMemcpyAsync(blocks[1], host, kLarge, cudaMemcpyDefault, streams[1]));
  });
  CHECK(one_link > 200 && one_link < 220);
}

void fault_on_one_device() {
  int *first = word_on(0), *second = word_on(1);
  cudaEvent_t faulted;
  OK(cudaEventCreate(&faulted));
  append<<<1, 1>>>(first, 1);  // which is not this device's
  OK(cudaEventRecord(faulted));
  OK(cudaSetDevice(0));
  keep_busy<<<1, 1>>>();
  OK(cudaStreamWaitEvent(nullptr, faulted));
  append<<<1, 1>>>(first, 2);
  CHECK(value_of(first) == 2);
  OK(cudaGetLastError());
  CHECK(cudaEventSynchronize(faulted) == cudaErrorIllegalAddress);

  OK(cudaSetDevice(1));
  CHECK(cudaDeviceSynchronize() == cudaErrorIllegalAddress);
  OK(cudaDeviceReset());
  CHECK(cudaFree(second) == cudaErrorInvalidValue);
  second = word_on(1);
  append<<<1, 1>>>(second, 3);
  CHECK(value_of(second) == 3 && value_of(first) == 2);
}
