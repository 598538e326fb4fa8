// Evicts the line that came in first, however it has been used since.
#include "catalogue.hpp"
#include "policies/oldest_stamp.hpp"

namespace simtlm::memory {
namespace {

class Fifo final : public OldestStamp {
 public:
  void on_insert(Way& way) override { stamp(way); }
};

}  // namespace

void register_fifo(engine::Registry& registry) {
  registry.add_policy<Replacement>("fifo", [](unsigned) { return std::make_unique<Fifo>(); });
}

}  // namespace simtlm::memory
