// Evicts the least recently used line.
#include "catalogue.hpp"
#include "policies/oldest_stamp.hpp"

namespace simtlm::memory {
namespace {

class Lru final : public OldestStamp {
 public:
  void on_insert(Way& way) override { stamp(way); }
  void on_hit(Way& way) override { stamp(way); }
};

}  // namespace

void register_lru(engine::Registry& registry) {
  registry.add_policy<Replacement>("lru", [](unsigned) { return std::make_unique<Lru>(); });
}

}  // namespace simtlm::memory
