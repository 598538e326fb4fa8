#include "progress_watch.hpp"

#include <fmt/core.h>

namespace simtlm::gpu {
namespace {

constexpr unsigned kWindowsPerLook = 32;
constexpr std::chrono::milliseconds kReportInterval{200};
// Both must pass, so that neither a slow host nor a long kernel of one warp draws the warning.
constexpr std::chrono::seconds kSuspiciousTime{20};
constexpr Cycle kSuspiciousCycles = 1'000'000;

}  // namespace

bool ProgressWatch::due() {
  if (++windows_ % kWindowsPerLook != 0) return false;
  const HostClock::time_point now = HostClock::now();
  if (now - last_report_ < kReportInterval) return false;
  last_report_ = now;
  return true;
}

void ProgressWatch::report(const std::string& kernel, std::uint64_t serial, std::uint64_t finished,
                           std::uint64_t blocks, Cycle now) {
  observer_.progress(kernel, finished, blocks);
  if (seen_ != std::pair(serial, finished)) {
    seen_ = {serial, finished};
    seen_cycle_ = now;
    seen_time_ = last_report_;
  }
  if (warned_serial_ == serial || now - seen_cycle_ < kSuspiciousCycles ||
      last_report_ - seen_time_ < kSuspiciousTime) {
    return;
  }
  warned_serial_ = serial;
  observer_.problem(Observer::Problem::warning,
                    fmt::format("no block of {} has finished for {} cycles; if it spins, "
                                "--max-cycles stops it and says where",
                                kernel, now - seen_cycle_));
}

}  // namespace simtlm::gpu
