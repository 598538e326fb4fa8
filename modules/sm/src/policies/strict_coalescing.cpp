// G80: a half-warp goes as one only if its k-th thread names the k-th word of an aligned segment,
// with words of 4, 8 or 16 bytes. Otherwise each thread takes a transaction of 32 bytes.
#include "block_types.hpp"
#include "simtlm/base/bits.hpp"
#include "simtlm/engine/line.hpp"
#include "simtlm/sm/coalescing_policy.hpp"

namespace simtlm::sm {
namespace {

class Strict final : public CoalescingPolicy {
 public:
  unsigned split(const isa::GlobalAccess& access, isa::Lanes<LineRequest>& lines) const override {
    unsigned count = 0;
    for (const isa::LaneMask half : kHalfWarps) {
      const isa::LaneMask lanes = access.lanes & half;
      if (lanes != 0 && in_sequence(access, lanes)) {
        const unsigned end = count + coalesce_part(access, half, engine::kLineBytes, &lines[count]);
        for (; count < end; ++count) widen(lines[count], kHalfWarp * access.bytes);
      } else {
        for (const unsigned lane : SetBits(lanes)) {
          count += coalesce_part(access, bit(lane), engine::kSectorBytes, &lines[count]);
        }
      }
    }
    return count;
  }

 private:
  static bool in_sequence(const isa::GlobalAccess& access, isa::LaneMask lanes) {
    const std::uint64_t first = access.address[lowest_bit(lanes)];
    const std::uint64_t segment = first - first % (kHalfWarp * access.bytes);
    for (const unsigned lane : SetBits(lanes)) {
      if (access.address[lane] != segment + lane % kHalfWarp * access.bytes) return false;
    }
    return access.bytes >= 4;
  }
};

}  // namespace

void add_strict_coalescing(engine::Registry& registry) {
  registry.add_policy<CoalescingPolicy>("strict", [] { return std::make_unique<Strict>(); });
}

}  // namespace simtlm::sm
