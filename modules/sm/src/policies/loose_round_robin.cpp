// Warps take turns, and one that is not ready loses its turn.
#include "block_types.hpp"
#include "simtlm/sm/scheduling_policy.hpp"

namespace simtlm::sm {
namespace {

class LooseRoundRobin final : public SchedulingPolicy {
 public:
  unsigned pick(WarpMask eligible, const WarpView& warps) override {
    return next_after(warps.last_issued, eligible);
  }
};

}  // namespace

void add_loose_round_robin(engine::Registry& registry) {
  registry.add_policy<SchedulingPolicy>(
      "lrr", [](const engine::Parameters&) { return std::make_unique<LooseRoundRobin>(); });
}

}  // namespace simtlm::sm
