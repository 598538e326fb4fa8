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
    const auto can_start = [&](const DramRequest& request) {
      if ((considered & bit(request.bank)) != 0) return false;
      considered |= bit(request.bank);
      const Cycle start = channel.plan(request, now).column;
      if (start < soonest) {
        soonest = start;
        best = &request - queue.data();
      }
      return start == now;
    };
    for (const DramRequest& request : queue) {
      if (channel.is_open(request) && can_start(request)) return best;
    }
    for (const DramRequest& request : queue) {
      if (can_start(request)) break;
    }
    return best;
  }
};

}  // namespace

void register_frfcfs(engine::Registry& registry) {
  registry.add_policy<DramScheduler>("frfcfs", [] { return std::make_unique<Frfcfs>(); });
}

}  // namespace simtlm::memory
