// A few active warps take turns. One that meets a long wait gives its place to the next in line.
#include "block_types.hpp"
#include "simtlm/sm/scheduling_policy.hpp"

namespace simtlm::sm {
namespace {

class TwoLevel final : public SchedulingPolicy {
 public:
  explicit TwoLevel(unsigned places) : places_(places) {}

  unsigned pick(WarpMask eligible, const WarpView& warps) override {
    WarpMask may_be_active = warps.resident;
    for (const Stall wait : {Stall::memory, Stall::fence, Stall::sleep, Stall::barrier}) {
      may_be_active &= ~warps.stalled_on(wait);
    }
    active_ &= may_be_active;
    for (unsigned taken = __builtin_popcountll(active_);
         taken < places_ && active_ != may_be_active; ++taken) {
      last_promoted_ = next_after(last_promoted_, may_be_active & ~active_);
      active_ |= bit(last_promoted_);
    }
    return (eligible & active_) == 0 ? kNoWarp : next_after(warps.last_issued, eligible & active_);
  }

  void restart() override {
    active_ = 0;
    last_promoted_ = kNoWarp;
  }

 private:
  unsigned places_;
  WarpMask active_ = 0;
  unsigned last_promoted_ = kNoWarp;
};

}  // namespace

void add_two_level(engine::Registry& registry) {
  registry.add_policy<SchedulingPolicy>("two_level", [](const engine::Parameters& scheduler) {
    return std::make_unique<TwoLevel>(scheduler.number("active_warps"));
  });
}

}  // namespace simtlm::sm
