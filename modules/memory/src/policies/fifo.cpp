// Evicts the line that came in first, however it has been used since.
#include "catalogue.hpp"
#include "policies/oldest_stamp.hpp"

namespace simtlm::memory {
namespace {

class Fifo final : public OldestStamp {
 public:
  using OldestStamp::OldestStamp;
  void on_insert(unsigned slot) override { stamp(slot); }
};

}  // namespace

void register_fifo(engine::Registry& registry) {
  registry.add_policy<Replacement>("fifo", [](unsigned sets, unsigned ways, unsigned) {
    return std::make_unique<Fifo>(sets, ways);
  });
}

}  // namespace simtlm::memory
