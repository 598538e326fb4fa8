// Sleeps and timed waits. Each really waits for the time that it names, since another thread or
// process may need that long, and if nothing ends it sooner the clock moves on by exactly as much.
#include <linux/futex.h>
#include <pthread.h>
#include <semaphore.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdarg>
#include <type_traits>

#include "clock.hpp"

namespace simtlm::host_clock {
namespace {

constexpr std::time_t kLongestSeconds = std::time_t{1} << 32;  // "for ever" must not overflow

bool is_valid(const timespec* time) {
  return time != nullptr && time->tv_nsec >= 0 && Nanoseconds(time->tv_nsec) < kSecond;
}

Nanoseconds length_of(timespec time) {
  if (time.tv_sec < 0) return 0;
  return std::min(time.tv_sec, kLongestSeconds) * kSecond + time.tv_nsec;
}

// A condition variable does not tell its clock, but the two kinds are decades apart.
Nanoseconds moment_of(timespec deadline) {
  if (deadline.tv_sec > kEpoch / 2) deadline.tv_sec -= kEpoch;
  return length_of(deadline);
}

// `wait` takes a deadline on the real monotonic clock, and returns 0 or an error number.
template <typename Wait>
int wait_until(Nanoseconds moment, int timeout, Wait wait) {
  timespec start{};
  SIMTLM_REAL(clock_gettime)(CLOCK_MONOTONIC, &start);
  const timespec deadline = timespec_of(length_of(start) + moment - std::min(moment, now()));
  const int error = wait(&deadline);
  if (error == timeout) reach(moment);
  return error;
}

// For a function that takes an object, a clock and a deadline.
template <typename Function, typename Object>
int wait_on(Function function, Object* object, clockid_t id, const timespec* deadline) {
  if (is_real() || !is_valid(deadline)) return function(object, id, deadline);
  return wait_until(moment_of(*deadline), ETIMEDOUT,
                    [&](const timespec* end) { return function(object, CLOCK_MONOTONIC, end); });
}

int through_errno(int error) {
  if (error != 0) errno = error;
  return error == 0 ? 0 : -1;
}

}  // namespace

SIMTLM_REPLACES int clock_nanosleep(clockid_t id, int flags, const timespec* time, timespec* left) {
  const auto real = SIMTLM_REAL(clock_nanosleep);
  if (is_real() || !is_valid(time)) return real(id, flags, time, left);
  if ((flags & TIMER_ABSTIME) != 0) {
    return wait_until(moment_of(*time), 0, [&](const timespec* end) {
      return real(CLOCK_MONOTONIC, TIMER_ABSTIME, end, nullptr);
    });
  }
  const Nanoseconds end = now() + length_of(*time);
  timespec rest{};
  const int error = real(id, flags, time, &rest);
  if (error == 0 || error == EINTR) reach(end - std::min(end, length_of(rest)));
  if (error == EINTR && left != nullptr) *left = rest;
  return error;
}

SIMTLM_REPLACES int nanosleep(const timespec* time, timespec* left) {
  return through_errno(clock_nanosleep(CLOCK_MONOTONIC, 0, time, left));
}

SIMTLM_REPLACES int usleep(useconds_t microseconds) {
  const timespec time = timespec_of(Nanoseconds{microseconds} * 1000);
  return nanosleep(&time, nullptr);
}

SIMTLM_REPLACES unsigned sleep(unsigned seconds) {
  timespec time{seconds, 0};
  return nanosleep(&time, &time) == 0 ? 0 : time.tv_sec;
}

SIMTLM_REPLACES int pthread_cond_clockwait(pthread_cond_t* condition, pthread_mutex_t* mutex,
                                           clockid_t id, const timespec* deadline) {
  const auto wait = [mutex](pthread_cond_t* object, clockid_t clock, const timespec* end) {
    return SIMTLM_REAL(pthread_cond_clockwait)(object, mutex, clock, end);
  };
  return wait_on(wait, condition, id, deadline);
}

SIMTLM_REPLACES int pthread_cond_timedwait(pthread_cond_t* condition, pthread_mutex_t* mutex,
                                           const timespec* deadline) {
  const clockid_t id = deadline->tv_sec > kEpoch / 2 ? CLOCK_REALTIME : CLOCK_MONOTONIC;
  return pthread_cond_clockwait(condition, mutex, id, deadline);
}

SIMTLM_REPLACES int sem_clockwait(sem_t* semaphore, clockid_t id, const timespec* deadline) {
  const auto wait = [](sem_t* object, clockid_t clock, const timespec* end) {
    return SIMTLM_REAL(sem_clockwait)(object, clock, end) == 0 ? 0 : errno;
  };
  return through_errno(wait_on(wait, semaphore, id, deadline));
}

SIMTLM_REPLACES int sem_timedwait(sem_t* semaphore, const timespec* deadline) {
  return sem_clockwait(semaphore, CLOCK_REALTIME, deadline);
}

#define SIMTLM_TIMED_LOCK(Lock, with_clock, without)                                         \
  SIMTLM_REPLACES int with_clock(std::add_pointer_t<Lock> lock, clockid_t id,                \
                                 const timespec* end) noexcept {                             \
    return wait_on(SIMTLM_REAL(with_clock), lock, id, end);                                  \
  }                                                                                          \
  SIMTLM_REPLACES int without(std::add_pointer_t<Lock> lock, const timespec* end) noexcept { \
    return with_clock(lock, CLOCK_REALTIME, end);                                            \
  }
SIMTLM_TIMED_LOCK(pthread_mutex_t, pthread_mutex_clocklock, pthread_mutex_timedlock)
SIMTLM_TIMED_LOCK(pthread_rwlock_t, pthread_rwlock_clockrdlock, pthread_rwlock_timedrdlock)
SIMTLM_TIMED_LOCK(pthread_rwlock_t, pthread_rwlock_clockwrlock, pthread_rwlock_timedwrlock)

// std::future gives its deadline straight to the kernel. Like libc's, this passes on six
// arguments, however many there are.
SIMTLM_REPLACES [[gnu::no_sanitize_address]] long syscall(long number, ...) noexcept {
  std::array<long, 6> arguments{};
  va_list list;
  va_start(list, number);
  for (long& argument : arguments) argument = va_arg(list, long);
  va_end(list);
  const auto call = [&](long operation, long timeout) {
    return SIMTLM_REAL(syscall)(number, arguments[0], operation, arguments[2], timeout,
                                arguments[4], arguments[5]);
  };
  const auto* deadline = reinterpret_cast<const timespec*>(arguments[3]);
  if (number != SYS_futex || (int(arguments[1]) & FUTEX_CMD_MASK) != FUTEX_WAIT_BITSET ||
      is_real() || !is_valid(deadline)) {
    return call(arguments[1], arguments[3]);
  }
  return through_errno(wait_until(moment_of(*deadline), ETIMEDOUT, [&](const timespec* end) {
    return call(arguments[1] & ~FUTEX_CLOCK_REALTIME, reinterpret_cast<long>(end)) == 0 ? 0 : errno;
  }));
}

}  // namespace simtlm::host_clock
