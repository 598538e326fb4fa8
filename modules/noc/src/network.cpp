// A routed network in a crossbar's place. Each port runs in the partition of the block that it
// serves, and each direction's routers are one partition:
//
//   requester -> gate -> routers -> gate -> channel        and likewise back
//
// The links between ports and gates share the crossbar's `latency`, so half of it is the lookahead.
#include <fmt/core.h>

#include "catalogue.hpp"
#include "fabric.hpp"
#include "route.hpp"
#include "shapes.hpp"
#include "simtlm/base/interleaver.hpp"
#include "simtlm/noc/address_mapping.hpp"
#include "terminal.hpp"

namespace simtlm::noc {
namespace {

using engine::Quantity;
using engine::Reply;
using Kind = MemoryPayload::Kind;

enum Counter : unsigned { kRequests, kRequestFlits, kResponseFlits, kLinkFlits };
enum Direction : unsigned { kForth, kBack };

Routes checked_routes(const Topology& topology, Direction direction,
                      const engine::Parameters& parameters) {
  Routes routes = direction == kForth ? Routes(topology, topology.requesters, topology.channels)
                                      : Routes(topology, topology.channels, topology.requesters);
  const char* packets = direction == kForth ? "requests" : "responses";
  const auto edges = parameters.values().find("edges");
  if (const auto ends = routes.unreachable()) {
    throw InputError(edges->second.place,  // every other shape is connected
                     fmt::format("no route takes {} from the router '{}' to '{}'", packets,
                                 topology.routers[ends->first], topology.routers[ends->second]));
  }
  if (routes.classes() > parameters.number("virtual_channels")) {
    std::string cycle;
    for (const unsigned router : routes.cycle()) {
      cycle += (cycle.empty() ? "" : " -> ") + topology.routers[router];
    }
    parameters.refuse("virtual_channels",
                      fmt::format("with fewer than {}, {} can deadlock round {}", routes.classes(),
                                  packets, cycle));
  }
  return routes;
}

class Network final : public engine::Block {
 public:
  Network(const sc_core::sc_module_name& name, const engine::BlockContext& context);

  void reset() override {
    for_each_terminal([](Terminal& terminal) { terminal.reset(); });
    for (const auto& fabric : fabrics_) fabric->reset();
  }
  void restart_phase() override {
    for_each_terminal([](Terminal& terminal) { terminal.rewind(); });
    for (const auto& fabric : fabrics_) fabric->rewind();
  }
  void retime(const engine::Retiming& retiming) override {
    for_each_terminal([&](Terminal& terminal) { terminal.retime(retiming); });
    retiming.rescale(port_settings_.latency);
    retiming.rescale(gate_settings_.latency);
  }
  std::string describe_wait() const override;

 private:
  class Input;
  class Output;
  class Gate;

  template <typename Action>
  void for_each_terminal(Action action) const {
    for (const auto& port : ports_) action(*port);
    for (const auto& gate : gates_) action(*gate);
  }

  unsigned flits_of(const MemoryPayload& payload, Direction direction) const {
    const bool forth = direction == kForth;
    unsigned bytes = 0;
    if (payload.kind == (forth ? Kind::write : Kind::read)) {
      bytes = count_bits(payload.sectors) * engine::kSectorBytes;
    } else if (payload.kind == Kind::atomic || (forth && payload.kind == Kind::reduction)) {
      bytes = payload.atomic.operand_bytes();
    }
    return bytes == 0 ? 1 : flit_bytes_.linear(bytes - 1).round + 1;
  }
  unsigned gate_of(unsigned port, Direction direction) const {
    return direction * (inputs_ + outputs_) + port;
  }
  void add_fabric(Direction direction, const Topology& topology,
                  const engine::BlockContext& context);

  unsigned inputs_;
  unsigned outputs_;
  Terminal::Settings port_settings_;
  Terminal::Settings gate_settings_;
  Interleaver flit_bytes_;
  unsigned route_bits_;
  std::unique_ptr<const AddressMapping> mapping_;
  Terminal::Side ports_;  // the inputs, then the outputs
  Terminal::Side gates_;  // one for each port, in each direction
  std::unique_ptr<Fabric> fabrics_[2];
};

// Where a port's link meets its router. It either lets packets in, or takes them out.
class Network::Gate final : public Terminal, public Fabric::Gate {
 public:
  Gate(Network& network, engine::Stage& stage, unsigned port, Direction direction)
      : Terminal(stage, network.gate_settings_, Role::requester, network.gates_.size(),
                 network.ports_, network.ports_.size()),
        network_(network),
        port_(port),
        socket_(port < network.inputs_ ? port : port - network.inputs_),
        direction_(direction) {}

 private:
  Fabric& fabric() const { return *network_.fabrics_[direction_]; }

  bool can_hand_over() const override { return fabric().has_room(socket_); }
  void on_room() override { receive(); }
  // The route holds the packet's exit. A request leaves its way back there instead.
  void hand_over(MemoryPayload& payload, unsigned) override {
    const unsigned exit = payload.pop_route(network_.route_bits_);
    if (direction_ == kForth) payload.push_route(socket_, network_.route_bits_);
    fabric().enter(socket_, payload, exit, network_.flits_of(payload, direction_));
  }

  bool can_leave() const override { return unsent() == 0; }
  void on_drained() override { fabric().reopen(socket_); }
  void leave(MemoryPayload& payload, unsigned flits) override { transmit(payload, port_, flits); }

  const Network& network_;
  unsigned port_;
  unsigned socket_;
  Direction direction_;
};

class Network::Output final : public Terminal {
 public:
  Output(Network& network, engine::Stage& stage)
      : Terminal(stage, network.port_settings_, Role::channel, network.ports_.size(),
                 network.gates_, 2 * (network.inputs_ + network.outputs_)),
        network_(network),
        gate_(network.gate_of(network.ports_.size(), kBack)),
        port_(
            network, stage, "out", [this](MemoryPayload& response) { return send_back(response); },
            [this] { receive(); }) {}

  void debug(MemoryPayload& request) { port_.debug(request); }

 private:
  bool can_hand_over() const override { return port_.ready() && unsent() == 0; }
  void on_drained() override { port_.resume(); }
  void hand_over(MemoryPayload& request, unsigned) override {
    if (port_.send(request)) send_back(request);
  }

  Reply send_back(MemoryPayload& response) {
    const unsigned flits = network_.flits_of(response, kBack);
    stage().count(kResponseFlits, response.launch, flits);
    response.set_address(response.physical);
    return transmit(response, gate_, flits);
  }

  const Network& network_;
  unsigned gate_;
  engine::MemoryInitiator port_;
};

class Network::Input final : public Terminal {
 public:
  Input(Network& network, engine::Stage& stage)
      : Terminal(stage, network.port_settings_, Role::requester, network.ports_.size(),
                 network.gates_, 2 * (network.inputs_ + network.outputs_)),
        network_(network),
        gate_(network.gate_of(network.ports_.size(), kForth)),
        port_(
            network, stage, "in", [this](MemoryPayload& request) { return send_on(request); },
            [this] { receive(); }) {
    port_.on_debug([this](MemoryPayload& request) {
      static_cast<Output&>(*network_.ports_[network_.inputs_ + translate(request)]).debug(request);
      request.set_address(request.physical);
    });
  }

 private:
  bool can_hand_over() const override { return port_.ready(); }
  void on_drained() override { port_.resume(); }
  void hand_over(MemoryPayload& response, unsigned) override { port_.respond(response); }

  unsigned translate(MemoryPayload& request) const {
    request.physical = request.get_address();
    const auto [channel, address] = network_.mapping_->locate(request.physical);
    request.set_address(address);
    return channel;
  }

  Reply send_on(MemoryPayload& request) {
    const unsigned flits = network_.flits_of(request, kForth);
    stage().count(kRequests, request.launch);
    stage().count(kRequestFlits, request.launch, flits);
    request.push_route(translate(request), network_.route_bits_);
    return transmit(request, gate_, flits);
  }

  const Network& network_;
  unsigned gate_;
  engine::MemoryTarget port_;
};

Terminal::Settings link_settings(const engine::BlockContext& context, Cycle latency) {
  const engine::Parameters& parameters = context.parameters;
  return {context.clock, context.clock.span(latency),
          int(parameters.number("latency") + parameters.number("queue")),
          context.registry.policy<Arbiter>(parameters, "arbitration")};
}

Network::Network(const sc_core::sc_module_name& name, const engine::BlockContext& context)
    : Block(name, context),
      inputs_(width_of(context, "in")),
      outputs_(width_of(context, "out")),
      port_settings_(link_settings(context, (context.parameters.number("latency") + 1) / 2)),
      gate_settings_(link_settings(context, context.parameters.number("latency") / 2)),
      flit_bytes_(context.parameters.number("flit_bytes")),
      route_bits_(route_bits(std::max(inputs_, outputs_))),
      mapping_(context.registry.policy<AddressMapping>(context.parameters, "mapping")(
          outputs_, context.parameters.number("interleave"))) {
  while (ports_.size() < inputs_) {
    ports_.push_back(std::make_unique<Input>(*this, ports_.empty() ? stage() : add_stage(context)));
  }
  while (ports_.size() < inputs_ + outputs_) {
    ports_.push_back(std::make_unique<Output>(*this, add_stage(context)));
  }
  const Topology topology = *topology_of(context.type.name, context.parameters, context.origins);
  for (const Direction direction : {kForth, kBack}) add_fabric(direction, topology, context);
}

// Gates are made before routers, so that a packet can enter and go on within one cycle.
void Network::add_fabric(Direction direction, const Topology& topology,
                         const engine::BlockContext& context) {
  engine::Stage& own = add_stage(context);
  std::vector<Fabric::Attachment> entrances;
  std::vector<Fabric::Attachment> exits;
  for (unsigned port = 0; port < ports_.size(); ++port) {
    auto gate = std::make_unique<Gate>(*this, own, port, direction);
    if (port < inputs_) {
      entrances.push_back({gate.get(), topology.requesters.router_of(port, inputs_)});
    } else {
      exits.push_back({gate.get(), topology.channels.router_of(port - inputs_, outputs_)});
    }
    gates_.push_back(std::move(gate));
    connect(ports_[port]->stage(), own, port_settings_.latency);
    connect(own, ports_[port]->stage(), gate_settings_.latency);
  }
  if (direction == kBack) entrances.swap(exits);
  const engine::Parameters& parameters = context.parameters;
  const Fabric::Settings settings{clock(),
                                  gate_settings_.arbiter,
                                  unsigned(parameters.number("flit_bytes")),
                                  unsigned(parameters.number("buffer")),
                                  unsigned(parameters.number("virtual_channels")),
                                  kLinkFlits};
  fabrics_[direction] = std::make_unique<Fabric>(
      own, settings, topology, checked_routes(topology, direction, parameters), entrances, exits);
}

std::string Network::describe_wait() const {
  std::size_t at_ports = 0;
  for_each_terminal([&](Terminal& each) { at_ports += each.unsent() + each.undelivered(); });
  const std::size_t requests = fabrics_[kForth]->packets();
  const std::size_t responses = fabrics_[kBack]->packets();
  if (at_ports + requests + responses == 0) return "";
  return fmt::format("its routers hold {} requests and {} responses, and its ports {} packets",
                     requests, responses, at_ports);
}

template <std::size_t shape>
void check_shape(const engine::Parameters& parameters, unsigned) {
  if (!is_power_of_two(parameters.number("interleave"))) {
    parameters.refuse("interleave", "must be a power of two");
  }
  const Topology topology = shapes()[shape].build(parameters, {});
  for (const Direction direction : {kForth, kBack}) checked_routes(topology, direction, parameters);
}

}  // namespace

void register_networks(engine::Registry& registry) {
  constexpr std::array kChecks{check_shape<0>, check_shape<1>, check_shape<2>, check_shape<3>};
  for (std::size_t number = 0; number < shapes().size(); ++number) {
    const Shape& shape = shapes()[number];
    engine::BlockType type = *registry.find("crossbar");
    type.name = shape.type;
    type.help = "a network of " + shape.help;
    type.make = engine::make_block<Network>;
    type.check = kChecks.at(number);
    type.parameters.front() = {
        "latency", Quantity::cycles, "80",
        2,         10'000,           "of a packet's first flit, each way, apart from its hops"};
    type.parameters.insert(
        type.parameters.end(),
        {{"hop_latency", Quantity::cycles, "2", 1, kMaxHopLatency, "from a router to the next"},
         {"link_bytes", Quantity::bytes, "256", 1, kMaxLinkBytes,
          "what a link between routers moves in a cycle, each way"},
         {"buffer", Quantity::count, "8", 1, 65'536,
          "a virtual channel's credits, in flits, beyond those that a round trip needs"},
         {"virtual_channels", Quantity::count, "2", 1, 16, "buffers at the end of each link"}});
    type.parameters.insert(type.parameters.end(), shape.parameters.begin(), shape.parameters.end());
    type.counters.push_back(
        {"{}.link_flits", "flits times the links between routers that they took"});
    registry.add(std::move(type));
  }
}

}  // namespace simtlm::noc
