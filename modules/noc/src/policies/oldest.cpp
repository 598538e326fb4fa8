// Grants packets in their order of arrival.
#include "catalogue.hpp"
#include "simtlm/engine/ring.hpp"
#include "simtlm/noc/arbiter.hpp"

namespace simtlm::noc {
namespace {

class Oldest final : public Arbiter {
 public:
  void add(const engine::Message& packet) override { waiting_.push(packet); }
  engine::Message grant() override { return waiting_.pop(); }
  const void* peek() override { return waiting_.front().payload; }

 private:
  engine::Ring<engine::Message> waiting_;
};

}  // namespace

void register_oldest(engine::Registry& registry) {
  registry.add_policy<Arbiter>("oldest", [](unsigned) { return std::make_unique<Oldest>(); });
}

}  // namespace simtlm::noc
