// First come, first served.
#include "catalogue.hpp"
#include "simtlm/memory/dram_scheduler.hpp"

namespace simtlm::memory {
namespace {

class Fcfs final : public DramScheduler {
 public:
  unsigned pick(const std::vector<DramRequest>&, const DramChannel&, Cycle) override { return 0; }
};

}  // namespace

void register_fcfs(engine::Registry& registry) {
  registry.add_policy<DramScheduler>("fcfs", [] { return std::make_unique<Fcfs>(); });
}

}  // namespace simtlm::memory
