// SIGINT, SIGTERM and SIGHUP: the signals that ask a run to end.
#pragma once

#include <atomic>
#include <csignal>
#include <functional>
#include <thread>

namespace simtlm::cli {

bool is_interrupt(int signal);

// Ends the process as the signal would have, so that a shell's loop around simtlm stops too.
[[noreturn]] void die_of(int signal);

// While it lives, an interrupt calls `handler` on a thread of its own, whatever the others are
// doing. Make it before any other thread.
class InterruptWatcher {
 public:
  explicit InterruptWatcher(std::function<void(int signal)> handler);
  InterruptWatcher(const InterruptWatcher&) = delete;
  InterruptWatcher& operator=(const InterruptWatcher&) = delete;
  ~InterruptWatcher();

 private:
  sigset_t previous_mask_{};
  std::atomic<bool> stopping_ = false;
  std::thread thread_;
};

}  // namespace simtlm::cli
