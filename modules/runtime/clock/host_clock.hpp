// The simulated clock of a program, which libsimtlm_clock.so keeps where it is preloaded.
#pragma once

#include <cstdint>

// Weak, so they are null in a process without the library.
extern "C" {
// Moves the clock on to so many nanoseconds from the start, unless it is later, and returns it.
[[gnu::weak, gnu::visibility("default")]] std::uint64_t simtlm_clock_reach(std::uint64_t time);
// Chooses the clock that the calling thread sees. Each thread starts with the simulated one.
[[gnu::weak, gnu::visibility("default")]] void simtlm_clock_use_real(bool real);
}
