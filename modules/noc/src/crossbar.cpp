// Joins every requester to every channel, with one network for requests and one for responses.
#include "catalogue.hpp"
#include "interconnect.hpp"

namespace simtlm::noc {
namespace {

class Crossbar final : public Interconnect {
 public:
  Crossbar(const sc_core::sc_module_name& name, const engine::BlockContext& context)
      : Interconnect(name, context, context.parameters.number("latency"),
                     2 * context.parameters.number("latency"), false) {
    for (const auto& output : outputs_) {
      for (const auto& input : inputs_) {
        connect(input->stage(), output->stage(), settings_.latency);
        connect(output->stage(), input->stage(), settings_.latency);
      }
    }
  }
};

}  // namespace

void register_crossbar(engine::Registry& registry) {
  engine::BlockType type = Interconnect::describe(
      {"latency", engine::Quantity::cycles, "80", 1, 10'000, "of a packet's first flit, each way"});
  type.name = "crossbar";
  type.help = "joins every requester to every memory channel";
  type.make = engine::make_block<Crossbar>;
  registry.add(std::move(type));
}

}  // namespace simtlm::noc
