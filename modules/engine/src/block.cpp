#include "simtlm/engine/block.hpp"

#include "simtlm/engine/port.hpp"

namespace simtlm::engine {

Block::Block(const sc_core::sc_module_name& name, const BlockContext& context)
    : sc_module(name), engine_(context.engine), stage_(add_stage(context)), clock_(context.clock) {
  engine_.add_block(*this);
}

Stage& Block::add_stage(const BlockContext& context) {
  return context.engine.add_stage(context.type.counters, context.name);
}

void Block::connect(const Stage& from, const Stage& to, Time least_latency) {
  engine_.add_edge(from, to, least_latency);
}

void Block::connect_to_control(Time least_latency) { engine_.add_control_edge(least_latency); }

Port::Port(Block& block, Stage& stage, const std::string& name) : block_(block), stage_(stage) {
  block.ports_[name].push_back(this);
}

std::string Port::socket_name(const std::string& name) const {
  return name + '_' + std::to_string(block_.ports_.at(name).size() - 1);
}

void Port::bind(Port& target) {
  bind_socket(target);
  block_.engine_.add_edge(stage_, target.stage_, 0);
}

void Port::bind_socket(Port&) { throw std::logic_error("a link must start at an initiator"); }

}  // namespace simtlm::engine
