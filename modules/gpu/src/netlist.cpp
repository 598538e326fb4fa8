#include "netlist.hpp"

#include "simtlm/engine/port.hpp"

namespace simtlm::gpu {
namespace {

bool is_host(const platform::BlockSpec& spec) { return spec.type->name == "host_memory"; }

}  // namespace

Netlist::Netlist(const sc_core::sc_module_name& name, const Hardware& hardware,
                 engine::Engine& engine, unsigned gpu, engine::Block* host)
    : sc_module(name), hardware_(hardware), engine_(engine), host_(host) {
  const platform::Platform& platform = hardware.platform;
  for (const auto& [clock, hertz] : platform.clocks) clocks_[clock] = &engine_.add_clock(hertz);

  const unsigned top = platform.instances.size();
  std::vector<std::vector<unsigned>> children(top + 1);
  for (unsigned number = 0; number < top; ++number) {
    children[platform.instances[number].parent.value_or(top)].push_back(number);
  }
  blocks_.resize(top);
  for (const unsigned number : children[top]) build(number, children);

  const auto port_at = [&](const platform::Endpoint& end) -> engine::Port& {
    if (!is_host(spec_of(end.instance))) return blocks_[end.instance]->port(end.port, end.socket);
    const unsigned each = platform.instances[end.instance].widths.at(end.port);
    return host_->port(end.port, gpu * each + end.socket);
  };
  for (const platform::Link& link : platform.links) {
    engine::Port* initiator = &port_at(link.initiator);
    for (const unsigned monitor : link.monitors) {
      initiator->bind(blocks_[monitor]->port("in"));
      initiator = &blocks_[monitor]->port("out");
    }
    initiator->bind(port_at(link.target));
  }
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
  engine::BlockContext context{engine_,         hardware_.registry,      *spec.type,
                               spec.parameters, *clocks_.at(spec.clock), spec.name,
                               instance.index,  spec.instances,          instance.widths};
  context.origins = platform::origins_of(hardware_.platform, number);
  if (!is_host(spec)) {
    blocks_[number] = spec.type->make(name, context);
  } else if (host_ == nullptr) {
    for (auto& [port, width] : context.widths) width *= hardware_.limits.gpus;
    blocks_[number] = spec.type->make(name, context);
    host_ = blocks_[number].get();
  }
  for (const unsigned child : children[number]) build(child, children);
}

}  // namespace simtlm::gpu
