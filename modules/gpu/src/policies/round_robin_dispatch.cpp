// Deals blocks out one to an SM, which spreads a small grid over the whole GPU.
#include "block_types.hpp"
#include "simtlm/gpu/dispatch_policy.hpp"

namespace simtlm::gpu {
namespace {

class RoundRobinDispatch final : public DispatchPolicy {
 public:
  unsigned pick(const std::vector<unsigned>& room) override {
    const unsigned sm = first_with_room(room, next_);
    next_ = sm + 1;
    return sm;
  }
  void restart() override { next_ = 0; }

 private:
  unsigned next_ = 0;
};

}  // namespace

void add_round_robin_dispatch(engine::Registry& registry) {
  registry.add_policy<DispatchPolicy>("round_robin",
                                      [] { return std::make_unique<RoundRobinDispatch>(); });
}

}  // namespace simtlm::gpu
