#include "netlist.hpp"

#include "simtlm/engine/port.hpp"

namespace simtlm::gpu {

Netlist::Netlist(const sc_core::sc_module_name& name, const Hardware& hardware,
                 const engine::EngineOptions& options)
    : sc_module(name), hardware_(hardware), engine_("simtlm_engine", options) {
  const platform::Platform& platform = hardware.platform;
  for (const auto& [clock, hertz] : platform.clocks) clocks_[clock] = &engine_.add_clock(hertz);

  const unsigned top = platform.instances.size();
  std::vector<std::vector<unsigned>> children(top + 1);
  for (unsigned number = 0; number < top; ++number) {
    children[platform.instances[number].parent.value_or(top)].push_back(number);
  }
  blocks_.resize(top);
  for (const unsigned number : children[top]) build(number, children);

  const auto port_at = [this](const platform::Endpoint& end) -> engine::Port& {
    return blocks_[end.instance]->port(end.port, end.socket);
  };
  for (const platform::Link& link : platform.links) {
    port_at(link.initiator).bind(port_at(link.target));
  }
  engine_.seal();
}

// Children go before their parents, as SystemC expects.
Netlist::~Netlist() {
  while (!blocks_.empty()) blocks_.pop_back();
}

void Netlist::build(unsigned number, const std::vector<std::vector<unsigned>>& children) {
  const platform::Instance& instance = hardware_.platform.instances[number];
  const platform::BlockSpec& spec = spec_of(number);
  // A module is the parent of whatever is built while its name lives.
  const sc_core::sc_module_name name(instance.name.c_str());
  blocks_[number] = spec.type->make(
      name, {engine_, hardware_.registry, *spec.type, spec.parameters, *clocks_.at(spec.clock),
             spec.name, instance.index, spec.instances, instance.widths});
  for (const unsigned child : children[number]) build(child, children);
}

}  // namespace simtlm::gpu
