// Evicts the least recently used line.
#include "catalogue.hpp"
#include "policies/oldest_stamp.hpp"

namespace simtlm::memory {
namespace {

class Lru final : public OldestStamp {
 public:
  using OldestStamp::OldestStamp;
  void on_insert(unsigned slot) override { stamp(slot); }
  void on_hit(unsigned slot) override { stamp(slot); }
};

}  // namespace

void register_lru(engine::Registry& registry) {
  registry.add_policy<Replacement>("lru", [](unsigned sets, unsigned ways, unsigned) {
    return std::make_unique<Lru>(sets, ways);
  });
}

}  // namespace simtlm::memory
