// Checks its own clocks against CUDA's events, and prints what they show.
#include <semaphore.h>
#include <sys/time.h>
#include <unistd.h>

#include <chrono>
#include <cmath>
#include <condition_variable>
#include <future>
#include <thread>

#include "scenarios.cuh"

using Clock = std::chrono::steady_clock;
using namespace std::chrono_literals;

namespace {

__global__ void busy(int cycles) {
  for (const long long start = clock64(); clock64() - start < cycles;) continue;
}

double microseconds_since(Clock::time_point start) {
  return std::chrono::duration<double, std::micro>(Clock::now() - start).count();
}

template <typename Action>
void check_takes(double microseconds, Action action) {
  const Clock::time_point start = Clock::now();
  action();
  CHECK(std::abs(microseconds_since(start) - microseconds) < 1);
}

void time_a_kernel() {
  cudaEvent_t before, after;
  OK(cudaEventCreate(&before));
  OK(cudaEventCreate(&after));
  static Clock::time_point in_callback;
  const Clock::time_point start = Clock::now();
  OK(cudaEventRecord(before));
  busy<<<1, 1>>>(200'000);
  OK(cudaEventRecord(after));
  OK(cudaLaunchHostFunc(
      nullptr, [](void*) { in_callback = Clock::now(); }, nullptr));
  OK(cudaDeviceSynchronize());
  const double host = microseconds_since(start);
  float device = 0;
  OK(cudaEventElapsedTime(&device, before, after));
  CHECK(device > 0.1 && host >= 1000 * device && host < 1000 * device + 20);
  CHECK(in_callback - start > 100us && in_callback < Clock::now());

  busy<<<1, 1>>>(200'000);
  CHECK(cudaStreamQuery(nullptr) == cudaErrorNotReady);
  usleep(1000);
  OK(cudaStreamQuery(nullptr));
}

void wait_in_vain() {
  std::mutex mutex;
  std::condition_variable condition;
  std::unique_lock lock(mutex);
  check_takes(2000, [] { std::this_thread::sleep_for(2ms); });
  check_takes(2000, [&] { condition.wait_for(lock, 2ms); });
  check_takes(2000, [&] { condition.wait_until(lock, std::chrono::system_clock::now() + 2ms); });
  std::promise<void> promise;
  check_takes(2000, [&] { promise.get_future().wait_for(2ms); });
  check_takes(100, [] {
    for (const auto end = Clock::now() + 100us; Clock::now() < end;) continue;
  });
  sem_t semaphore;
  sem_init(&semaphore, 0, 0);
  const timespec past{time(nullptr) - 1, 0};
  check_takes(0, [&] { CHECK(sem_timedwait(&semaphore, &past) == -1 && errno == ETIMEDOUT); });
}

}  // namespace

int main() {
  time_a_kernel();
  wait_in_vain();
  timeval first, second;
  gettimeofday(&first, nullptr);
  gettimeofday(&second, nullptr);
  CHECK(timercmp(&first, &second, <));
  std::printf("%ld %ld %ld\n", time(nullptr), first.tv_usec, clock());

  // A deadline that is still to come must not seem past to the real clock.
  auto helper = std::async(std::launch::async, [] { usleep(2000); });
  CHECK(helper.wait_for(1h) == std::future_status::ready);
}
