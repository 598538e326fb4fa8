// GT200: each half-warp takes one transaction for each segment that it touches. A segment holds 32
// elements, up to 128 bytes, and its transaction is halved while only one half is used.
#include <algorithm>

#include "block_types.hpp"
#include "simtlm/engine/line.hpp"
#include "simtlm/sm/coalescing_policy.hpp"

namespace simtlm::sm {
namespace {

class Segments final : public CoalescingPolicy {
 public:
  unsigned split(const isa::GlobalAccess& access, isa::Lanes<LineRequest>& lines) const override {
    const unsigned segment = std::min(isa::kWarpSize * access.bytes, engine::kLineBytes);
    unsigned count = 0;
    for (const isa::LaneMask half : kHalfWarps) {
      count += coalesce_part(access, half, segment, &lines[count]);
    }
    for (unsigned i = 0; i < count; ++i) {
      std::uint8_t& sectors = lines[i].sectors;
      if ((sectors & 0b0011) != 0 && (sectors & 0b1100) != 0) sectors = engine::kAllSectors;
    }
    return count;
  }
};

}  // namespace

void add_segment_coalescing(engine::Registry& registry) {
  registry.add_policy<CoalescingPolicy>("segments", [] { return std::make_unique<Segments>(); });
}

}  // namespace simtlm::sm
