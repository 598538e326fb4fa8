// A block type and a dispatch policy, each with a parameter of its own.
#include <utility>

#include "simtlm/engine/block.hpp"
#include "simtlm/engine/plugin.hpp"
#include "simtlm/gpu/dispatch_policy.hpp"

namespace {

using namespace simtlm;
using engine::Quantity;

// Counts its amount for the first kernel.
class Tally final : public engine::Block {
 public:
  Tally(const sc_core::sc_module_name& name, const engine::BlockContext& context)
      : Block(name, context), amount_(context.parameters.number("amount")) {
    stage().on_settle([this](Time) {
      stage().count(0, 0, std::exchange(amount_, 0));
      return false;
    });
  }

 private:
  std::uint64_t amount_;
};

class Favourite final : public gpu::DispatchPolicy {
 public:
  explicit Favourite(unsigned sm) : sm_(sm) {}
  unsigned pick(const std::vector<unsigned>& room) override {
    return gpu::first_with_room(room, sm_);
  }
  void restart() override {}

 private:
  unsigned sm_;
};

}  // namespace

SIMTLM_PLUGIN(registry) {
  registry.add({"tally",
                "Counts once",
                engine::make_block<Tally>,
                {{"amount", Quantity::count, "1", 0, 99, "that it counts"}},
                {},
                {{"{}.amount", "as given"}}});
  registry.add_policy<gpu::DispatchPolicy>(
      "favourite", {{"sm", Quantity::count, "0", 0, 9, "that is filled first"}},
      [](const engine::Parameters& parameters) {
        return [sm = parameters.number("sm")] { return std::make_unique<Favourite>(sm); };
      });
}
