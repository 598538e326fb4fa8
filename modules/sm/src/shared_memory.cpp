#include <algorithm>

#include "block_types.hpp"
#include "simtlm/sm/banks.hpp"
#include "simtlm/sm/protocols.hpp"

namespace simtlm::sm {
namespace {

enum Counter : unsigned { kRequests, kWavefronts };

class SharedMemory final : public engine::Block {
 public:
  SharedMemory(const sc_core::sc_module_name& name, const engine::BlockContext& context)
      : Block(name, context),
        banks_(Banks::of(context.parameters)),
        latency_(context.parameters.number("latency")),
        pass_cycles_(context.parameters.number("pass_cycles")),
        atomic_pass_cycles_(context.parameters.number("atomic_pass_cycles")),
        conflict_latency_(context.parameters.number("conflict_latency")),
        in_(*this, stage(), "in", [this](SharedPayload& payload) { return serve(payload); }) {}

  void reset() override { banks_free_ = 0; }

 private:
  engine::Reply serve(SharedPayload& payload) {
    Cycle each = pass_cycles_;
    payload.wavefronts = 1;
    if (payload.access != nullptr) {
      if (payload.access->kind >= isa::AccessKind::atomic) each = atomic_pass_cycles_;
      payload.wavefronts = banks_.wavefronts(*payload.access);
      stage().count(kRequests, payload.launch);
      stage().count(kWavefronts, payload.launch, payload.wavefronts);
    }
    banks_free_ = std::max(banks_free_, payload.start) + payload.wavefronts * each;
    payload.banks_free = banks_free_;
    payload.done =
        banks_free_ - pass_cycles_ + latency_ + (payload.wavefronts - 1) * conflict_latency_;
    return engine::Reply::completed;
  }

  Banks banks_;
  Cycle latency_;
  Cycle pass_cycles_;
  Cycle atomic_pass_cycles_;
  Cycle conflict_latency_;
  Cycle banks_free_ = 0;
  engine::Target<SharedPayload> in_;
};

}  // namespace

engine::BlockType shared_memory_type() {
  using engine::Quantity;
  return {
      "shared_memory",
      "The banks of an SM's shared memory",
      engine::make_block<SharedMemory>,
      {
          {"banks", Quantity::count, "32", 1, Banks::kMaxBanks, "banks of 32-bit words"},
          {"serves", Quantity::choice, "warp", 0, 0,
           "a whole warp at once, or half-warps with one broadcast word", "warp|half_warp"},
          {"latency", Quantity::cycles, "19", 1, 1000, "from issue to use, with no conflict"},
          {"pass_cycles", Quantity::cycles, "1", 1, 64, "that each wavefront holds the banks"},
          {"atomic_pass_cycles", Quantity::cycles, "2", 1, 1000, "the same, for an atomic"},
          {"conflict_latency", Quantity::cycles, "0", 0, 64,
           "that each further wavefront delays the result, beyond holding the banks"},
      },
      {{"in", engine::PortSpec::Side::target, SharedPayload::kProtocol}},
      {
          {"{}.requests", "warp instructions that reach shared memory"},
          {"{}.wavefronts", "passes through the banks"},
      },
  };
}

}  // namespace simtlm::sm
