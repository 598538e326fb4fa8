#pragma once

#include <array>
#include <cstdint>

namespace simtlm::protocols {

// Why a warp does not issue. A cycle in which a scheduler issues nothing goes to the first of
// these that holds for any of its warps; a barrier comes last, since other warps are its cause.
enum class Stall : std::uint8_t {
  unit_busy,
  memory_throttle,
  not_selected,
  dependency,
  branch,
  shared,
  fetch,
  memory,
  fence,
  sleep,
  barrier,
};

struct StallInfo {
  const char* name;
  const char* help;
};

constexpr unsigned kStalls = 11;
constexpr std::array<StallInfo, kStalls> kStallInfo = {{
    {"unit_busy", "a warp is ready, but its unit or the issue port is busy"},
    {"memory_throttle", "a warp is ready, but the load/store unit is busy or full"},
    {"not_selected", "a warp could issue, but the policy leaves it out"},
    {"dependency", "a warp waits for an arithmetic result"},
    {"branch", "a warp waits for a taken branch"},
    {"shared", "a warp waits for shared memory or a shuffle"},
    {"fetch", "a warp waits for instructions"},
    {"memory", "a warp waits for global, local or constant memory"},
    {"fence", "a warp waits at a fence"},
    {"sleep", "a warp sleeps or waits for a system call"},
    {"barrier", "a warp waits at a barrier"},
}};

}  // namespace simtlm::protocols
