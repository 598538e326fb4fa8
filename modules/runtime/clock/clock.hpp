// What the library's replacements of libc's functions share.
#pragma once

#include <dlfcn.h>

#include <cstdint>
#include <ctime>

#define SIMTLM_REPLACES extern "C" [[gnu::visibility("default")]]
// libc's own function of that name.
#define SIMTLM_REAL(name)                                                                  \
  ([] {                                                                                    \
    static const auto real = reinterpret_cast<decltype(&::name)>(dlsym(RTLD_NEXT, #name)); \
    return real;                                                                           \
  }())

namespace simtlm::host_clock {

using Nanoseconds = std::uint64_t;
constexpr Nanoseconds kSecond = 1'000'000'000;
constexpr std::time_t kEpoch = 1'577'836'800;  // 2020-01-01, where the calendar starts

bool is_real();     // for this thread
Nanoseconds now();  // from the start; it is not a reading, so it takes no time
void reach(Nanoseconds time);

inline timespec timespec_of(Nanoseconds time) {
  return {std::time_t(time / kSecond), long(time % kSecond)};
}

}  // namespace simtlm::host_clock
