// The clock, and the functions that read it.
#include <sys/time.h>

#include <atomic>

#include "clock.hpp"
#include "host_clock.hpp"

namespace simtlm::host_clock {
namespace {

// About what a real one costs. A loop that polls the clock ends, and as quickly as on a real one.
constexpr Nanoseconds kReadingTime = 25;
constexpr Nanoseconds kMicrosecond = 1000;

std::atomic<Nanoseconds> elapsed{0};
[[gnu::tls_model("initial-exec")]] thread_local bool real = false;

Nanoseconds read() { return elapsed += kReadingTime; }

// A coarse clock that showed the same twice would make a short interval zero.
Nanoseconds read_microseconds() {
  const Nanoseconds next = read() / kMicrosecond + 1;
  reach(next * kMicrosecond);
  return next;
}

bool is_calendar(clockid_t id) {
  return id == CLOCK_REALTIME || id == CLOCK_REALTIME_COARSE || id == CLOCK_REALTIME_ALARM ||
         id == CLOCK_TAI;
}

}  // namespace

bool is_real() { return real; }
Nanoseconds now() { return elapsed; }

void reach(Nanoseconds time) {
  for (Nanoseconds seen = elapsed; seen < time && !elapsed.compare_exchange_weak(seen, time);) {
  }
}

SIMTLM_REPLACES int clock_gettime(clockid_t id, timespec* time) noexcept {
  const int status = SIMTLM_REAL(clock_gettime)(id, time);  // which also checks the id
  if (real || status != 0) return status;
  *time = timespec_of(read());
  if (is_calendar(id)) time->tv_sec += kEpoch;
  return 0;
}

SIMTLM_REPLACES int timespec_get(timespec* time, int base) noexcept {
  return base == TIME_UTC && clock_gettime(CLOCK_REALTIME, time) == 0 ? base : 0;
}

SIMTLM_REPLACES int gettimeofday(timeval* time, void* zone) noexcept {
  const int status = SIMTLM_REAL(gettimeofday)(time, zone);
  if (real || status != 0) return status;
  const timespec exact = timespec_of(read_microseconds() * kMicrosecond);
  *time = {kEpoch + exact.tv_sec, suseconds_t(exact.tv_nsec / kMicrosecond)};
  return 0;
}

SIMTLM_REPLACES std::time_t time(std::time_t* copy) noexcept {
  timespec exact{};
  clock_gettime(CLOCK_REALTIME, &exact);
  if (copy != nullptr) *copy = exact.tv_sec;
  return exact.tv_sec;
}

// As if the host spun while it waited for the device, which is CUDA's default.
SIMTLM_REPLACES std::clock_t clock() noexcept {
  static_assert(CLOCKS_PER_SEC == kSecond / kMicrosecond);
  return real ? SIMTLM_REAL(clock)() : std::clock_t(read_microseconds());
}

}  // namespace simtlm::host_clock

std::uint64_t simtlm_clock_reach(std::uint64_t time) {
  simtlm::host_clock::reach(time);
  return simtlm::host_clock::now();
}

void simtlm_clock_use_real(bool real) { simtlm::host_clock::real = real; }
