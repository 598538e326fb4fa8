// The home of host memory, for all GPUs. It has no cache and no state: a request acts on the bytes
// as it arrives.
#include <deque>

#include "catalogue.hpp"
#include "line_bytes.hpp"

namespace simtlm::memory {
namespace {

class HostMemory final : public engine::Block {
 public:
  HostMemory(const sc_core::sc_module_name& name, const engine::BlockContext& context)
      : Block(name, context), latency_(context.parameters.number("latency")) {
    while (in_.size() < context.widths.at("in")) {
      in_.emplace_back(*this, stage(), "in", [this](MemoryPayload& request) {
        perform(request);
        request.time += latency_;
        return engine::Reply::completed;
      });
    }
  }

 private:
  Time latency_;
  std::deque<engine::MemoryTarget> in_;
};

}  // namespace

void register_host_memory(engine::Registry& registry) {
  registry.add({"host_memory",
                "performs kernels' reads, writes and atomics on mapped memory, for all GPUs",
                engine::make_block<HostMemory>,
                {{"latency", engine::Quantity::duration, "100ns", 0, kSecond,
                  "from a request's last byte to its response's first"}},
                {{"in", engine::PortSpec::Side::target, MemoryPayload::kProtocol, true}}});
}

}  // namespace simtlm::memory
