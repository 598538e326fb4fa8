// Fermi: a warp goes in parts that ask for at most 128 bytes, and a cached load takes whole lines.
#include "block_types.hpp"
#include "simtlm/base/bits.hpp"
#include "simtlm/engine/line.hpp"
#include "simtlm/sm/coalescing_policy.hpp"

namespace simtlm::sm {
namespace {

class Lines final : public CoalescingPolicy {
 public:
  unsigned split(const isa::GlobalAccess& access, isa::Lanes<LineRequest>& lines) const override {
    unsigned count = 0;
    if (access.bytes <= 4) {
      count = coalesce(access, lines);
    } else {
      const unsigned part = engine::kLineBytes / access.bytes;
      for (unsigned first = 0; first < isa::kWarpSize; first += part) {
        count += coalesce_part(access, (bit(part) - 1) << first, engine::kLineBytes, &lines[count]);
      }
    }
    if (access.kind == isa::AccessKind::load &&
        access.caching != isa::GlobalAccess::Caching::home_only) {
      for (unsigned i = 0; i < count; ++i) lines[i].sectors = engine::kAllSectors;
    }
    return count;
  }
};

}  // namespace

void add_line_coalescing(engine::Registry& registry) {
  registry.add_policy<CoalescingPolicy>("lines", [] { return std::make_unique<Lines>(); });
}

}  // namespace simtlm::sm
