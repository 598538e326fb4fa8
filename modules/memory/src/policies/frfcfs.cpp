// First ready, first come, first served: the oldest row hit that can start, or else the oldest
// other request that can. A row stays open while any request waits for it.
#include "catalogue.hpp"
#include "simtlm/base/bits.hpp"
#include "simtlm/memory/dram_scheduler.hpp"

namespace simtlm::memory {
namespace {

class Frfcfs final : public DramScheduler {
 public:
  unsigned pick(const std::vector<DramRequest>& queue, const DramChannel& channel,
                Cycle now) override {
    std::uint64_t considered = 0;  // banks: each offers only its first candidate
    unsigned best = 0;
    Cycle soonest = kNever;
    for (const bool hits_only : {true, false}) {
      for (unsigned index = 0; index < queue.size(); ++index) {
        const DramRequest& request = queue[index];
        if (hits_only && !channel.is_open(request)) continue;
        if ((considered & bit(request.bank)) != 0) continue;
        considered |= bit(request.bank);
        const Cycle start = channel.plan(request, now).column;
        if (start == now) return index;
        if (start < soonest) {
          soonest = start;
          best = index;
        }
      }
    }
    return best;
  }
};

}  // namespace

void register_frfcfs(engine::Registry& registry) {
  registry.add_policy<DramScheduler>("frfcfs", [] { return std::make_unique<Frfcfs>(); });
}

}  // namespace simtlm::memory
