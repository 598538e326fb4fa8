// A routed network in a crossbar's place. Each port runs in the partition of the block that it
// serves, and each direction's routers are one partition:
//
//   requester -> gate -> routers -> gate -> channel        and likewise back
//
// The links between ports and gates share the crossbar's `latency`, so half of it is the lookahead.
#include <fmt/core.h>

#include "catalogue.hpp"
#include "fabric.hpp"
#include "interconnect.hpp"
#include "shapes.hpp"

namespace simtlm::noc {
namespace {

using engine::Quantity;
using Direction = Interconnect::Direction;

constexpr unsigned kLinkFlits = Interconnect::kCounters;

Routes checked_routes(const Topology& topology, Direction direction,
                      const engine::Parameters& parameters) {
  Routes routes = direction == Interconnect::kForth
                      ? Routes(topology, topology.requesters, topology.channels)
                      : Routes(topology, topology.channels, topology.requesters);
  const char* packets = direction == Interconnect::kForth ? "requests" : "responses";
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

class Network final : public Interconnect {
 public:
  Network(const sc_core::sc_module_name& name, const engine::BlockContext& context);

  void reset() override {
    Interconnect::reset();
    for (const auto& fabric : fabrics_) fabric->reset();
  }
  void restart_phase() override {
    Interconnect::restart_phase();
    for (const auto& fabric : fabrics_) fabric->rewind();
  }
  void retime(const engine::Retiming& retiming) override {
    Interconnect::retime(retiming);
    retiming.rescale(gate_settings_.latency);
  }
  std::string describe_wait() const override;

 private:
  class Gate;

  std::vector<Fabric::Attachment> add_gates(engine::Stage& own, Direction direction,
                                            const Terminal::Side& ports, Terminal::Side& gates,
                                            const Topology::Side& side);
  void add_fabric(Direction direction, const Topology& topology,
                  const engine::BlockContext& context);

  Terminal::Settings gate_settings_;
  std::array<std::unique_ptr<Fabric>, 2> fabrics_;  // by direction
};

// Where a port's link meets its router. It either lets packets in, or takes them out.
class Network::Gate final : public Terminal, public Fabric::Gate {
 public:
  Gate(const Network& network, engine::Stage& stage, Direction direction,
       const Terminal::Side& ports, unsigned socket)
      : Terminal(stage, network.gate_settings_, Role::requester, direction * ports.size() + socket,
                 ports, ports.size()),
        network_(network),
        socket_(socket),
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
  void leave(MemoryPayload& payload, unsigned flits) override { transmit(payload, socket_, flits); }

  const Network& network_;
  unsigned socket_;
  Direction direction_;
};

Network::Network(const sc_core::sc_module_name& name, const engine::BlockContext& context)
    : Interconnect(name, context, (context.parameters.number("latency") + 1) / 2,
                   context.parameters.number("latency"), true),
      gate_settings_(settings_) {
  gate_settings_.latency = clock().span(context.parameters.number("latency") / 2);
  const Topology topology =
      topology_of(context.type.name, context.parameters, context.origins).value();
  for (const Direction direction : {kForth, kBack}) add_fabric(direction, topology, context);
}

std::vector<Fabric::Attachment> Network::add_gates(engine::Stage& own, Direction direction,
                                                   const Terminal::Side& ports,
                                                   Terminal::Side& gates,
                                                   const Topology::Side& side) {
  std::vector<Fabric::Attachment> attachments;
  for (unsigned socket = 0; socket < ports.size(); ++socket) {
    auto gate = std::make_unique<Gate>(*this, own, direction, ports, socket);
    attachments.push_back({gate.get(), side.router_of(socket, ports.size())});
    gates.push_back(std::move(gate));
    connect(ports[socket]->stage(), own, settings_.latency);
    connect(own, ports[socket]->stage(), gate_settings_.latency);
  }
  return attachments;
}

// Gates are made before routers, so that a packet can enter and go on within one cycle.
void Network::add_fabric(Direction direction, const Topology& topology,
                         const engine::BlockContext& context) {
  engine::Stage& own = add_stage(context);
  auto entrances = add_gates(own, direction, inputs_, input_gates_, topology.requesters);
  auto exits = add_gates(own, direction, outputs_, output_gates_, topology.channels);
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
  std::string ports = Interconnect::describe_wait();
  const std::size_t requests = fabrics_[kForth]->packets();
  const std::size_t responses = fabrics_[kBack]->packets();
  if (requests + responses == 0) return ports;
  return fmt::format("its routers hold {} requests and {} responses{}{}", requests, responses,
                     ports.empty() ? "" : "; ", ports);
}

template <std::size_t shape>
void check_shape(const engine::Parameters& parameters, unsigned instances) {
  Interconnect::check(parameters, instances);
  const Topology topology = shapes()[shape].build(parameters, {});
  for (const Direction direction : {Interconnect::kForth, Interconnect::kBack}) {
    checked_routes(topology, direction, parameters);
  }
}

}  // namespace

void register_networks(engine::Registry& registry) {
  constexpr std::array kChecks{check_shape<0>, check_shape<1>, check_shape<2>, check_shape<3>};
  for (std::size_t number = 0; number < shapes().size(); ++number) {
    const Shape& shape = shapes()[number];
    engine::BlockType type =
        Interconnect::describe({"latency", Quantity::cycles, "80", 2, 10'000,
                                "of a packet's first flit, each way, apart from its hops"});
    type.name = shape.type;
    type.help = "a network of " + shape.help;
    type.make = engine::make_block<Network>;
    type.check = kChecks.at(number);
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
