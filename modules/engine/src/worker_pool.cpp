#include "worker_pool.hpp"

#include "simtlm/engine/host.hpp"

namespace simtlm::engine {
namespace {

// About 200 microseconds: longer than the gap between two busy windows.
constexpr unsigned kSpinsWithOwnCore = 4096;
constexpr unsigned kSpinsWhenCrowded = 16;

void pause_core() {
#if defined(__x86_64__)
  __builtin_ia32_pause();
#endif
}

}  // namespace

WorkerPool::WorkerPool(unsigned threads, std::function<void(unsigned)> job)
    : job_(std::move(job)),
      patience_(threads <= usable_cores() ? kSpinsWithOwnCore : kSpinsWhenCrowded) {
  for (unsigned thread = 1; thread < threads; ++thread) {
    threads_.emplace_back([this, thread] { work(thread); });
  }
}

WorkerPool::~WorkerPool() {
  stopping_ = true;
  rouse();
  for (std::thread& thread : threads_) thread.join();
}

void WorkerPool::rouse() {
  ++round_;
  if (sleepers_ == 0) return;
  const std::lock_guard lock(mutex_);
  roused_.notify_all();
}

void WorkerPool::relax(unsigned& spins) const {
  if (++spins < patience_) return pause_core();
  std::this_thread::yield();
}

void WorkerPool::work(unsigned thread) {
  become_simulator_thread();
  for (std::uint64_t seen = round_; !stopping_; seen = round_) {
    job_(thread);
    await_round_after(seen);
  }
}

void WorkerPool::await_round_after(std::uint64_t seen) {
  for (unsigned spins = 0; spins < patience_; ++spins) {
    if (round_ != seen) return;
    pause_core();
  }
  std::unique_lock lock(mutex_);
  ++sleepers_;
  roused_.wait(lock, [&] { return round_ != seen; });
  --sleepers_;
}

}  // namespace simtlm::engine
