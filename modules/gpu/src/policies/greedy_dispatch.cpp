// Fills one SM before it moves on, which keeps neighbouring blocks at one L1.
#include "block_types.hpp"
#include "simtlm/gpu/dispatch_policy.hpp"

namespace simtlm::gpu {
namespace {

class GreedyDispatch final : public DispatchPolicy {
 public:
  unsigned pick(const std::vector<unsigned>& room) override {
    return current_ = first_with_room(room, current_);
  }
  void restart() override { current_ = 0; }

 private:
  unsigned current_ = 0;
};

}  // namespace

void add_greedy_dispatch(engine::Registry& registry) {
  registry.add_policy<DispatchPolicy>("greedy", [] { return std::make_unique<GreedyDispatch>(); });
}

}  // namespace simtlm::gpu
