#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <memory>

#include "simtlm/base/bits.hpp"
#include "simtlm/engine/plugin.hpp"
#include "simtlm/protocols/stall.hpp"

namespace simtlm::sm {

using protocols::kStalls;
using protocols::Stall;

using WarpMask = std::uint64_t;  // one bit for each of a scheduler's slots
constexpr unsigned kSchedulerSlots = 64;
constexpr unsigned kNoWarp = kSchedulerSlots;

// What a policy may know of a scheduler's warps.
struct WarpView {
  WarpMask resident = 0;
  WarpMask ready = 0;
  std::array<WarpMask, kStalls> last_stall{};  // the warps whose latest wait has this reason
  unsigned last_issued = kNoWarp;
  std::array<WarpMask, kSchedulerSlots> older{};  // than each, among the resident

  unsigned oldest_of(WarpMask among) const {
    unsigned warp = lowest_bit(among);
    while ((among &= older[warp]) != 0) warp = lowest_bit(among);
    return warp;
  }
  WarpMask stalled_on(Stall reason) const { return last_stall[unsigned(reason)] & ~ready; }
};

class SchedulingPolicy {
 public:
  static constexpr const char* kKind = engine::kSchedulerKind;
  using Factory = std::function<std::unique_ptr<SchedulingPolicy>(const engine::Parameters&)>;

  virtual ~SchedulingPolicy() = default;
  // One of `eligible`, which is never empty. It may return kNoWarp while another warp is only
  // briefly stalled, and is asked again when any warp's state changes.
  virtual unsigned pick(WarpMask eligible, const WarpView& warps) = 0;
  virtual void restart() {}
};

// The first of `among` after slot `last`, going round.
inline unsigned next_after(unsigned last, WarpMask among) {
  const WarpMask later = last >= kSchedulerSlots - 1 ? 0 : among & ~(bit(last + 1) - 1);
  return lowest_bit(later != 0 ? later : among);
}

}  // namespace simtlm::sm
