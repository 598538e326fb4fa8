#include "interrupts.hpp"

#include <pthread.h>

#include <algorithm>
#include <array>
#include <cstdlib>

namespace simtlm::cli {
namespace {

constexpr std::array kInterrupts = {SIGINT, SIGTERM, SIGHUP};
constexpr int kWakeSignal = SIGURG;  // harmless if it comes from elsewhere

// As under nohup, or in a script's background job.
bool is_ignored(int signal) {
  struct sigaction action {};
  sigaction(signal, nullptr, &action);
  return action.sa_handler == SIG_IGN;
}

}  // namespace

bool is_interrupt(int signal) {
  return std::find(kInterrupts.begin(), kInterrupts.end(), signal) != kInterrupts.end();
}

void die_of(int signal) {
  sigset_t only;
  sigemptyset(&only);
  sigaddset(&only, signal);
  std::signal(signal, SIG_DFL);
  pthread_sigmask(SIG_UNBLOCK, &only, nullptr);
  std::raise(signal);
  std::_Exit(128 + signal);  // a container's first process cannot signal itself
}

InterruptWatcher::InterruptWatcher(std::function<void(int signal)> handler) {
  sigset_t watched;
  sigemptyset(&watched);
  sigaddset(&watched, kWakeSignal);
  for (const int signal : kInterrupts) {
    if (!is_ignored(signal)) sigaddset(&watched, signal);
  }
  pthread_sigmask(SIG_BLOCK, &watched, &previous_mask_);
  thread_ = std::thread([this, watched, handler = std::move(handler)] {
    for (int signal = 0; !stopping_ && sigwait(&watched, &signal) == 0;) {
      if (signal != kWakeSignal) handler(signal);
    }
  });
}

InterruptWatcher::~InterruptWatcher() {
  stopping_ = true;
  pthread_kill(thread_.native_handle(), kWakeSignal);
  thread_.join();
  pthread_sigmask(SIG_SETMASK, &previous_mask_, nullptr);
}

}  // namespace simtlm::cli
