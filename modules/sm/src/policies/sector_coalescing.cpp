// From Kepler on: one request for each line that the warp touches, for only the sectors it needs.
#include "block_types.hpp"
#include "simtlm/sm/coalescing_policy.hpp"

namespace simtlm::sm {
namespace {

class Sectors final : public CoalescingPolicy {
 public:
  unsigned split(const isa::GlobalAccess& access, isa::Lanes<LineRequest>& lines) const override {
    return coalesce(access, lines);
  }
};

}  // namespace

void add_sector_coalescing(engine::Registry& registry) {
  registry.add_policy<CoalescingPolicy>("sectors", [] { return std::make_unique<Sectors>(); });
}

}  // namespace simtlm::sm
