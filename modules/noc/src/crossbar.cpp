// Joins every requester to every channel, with one network for requests and one for responses.
#include "catalogue.hpp"
#include "route.hpp"
#include "simtlm/base/interleaver.hpp"
#include "simtlm/noc/address_mapping.hpp"
#include "terminal.hpp"

namespace simtlm::noc {
namespace {

using engine::Quantity;
using engine::Reply;
using Kind = MemoryPayload::Kind;

enum Counter : unsigned { kRequests, kRequestFlits, kResponseFlits };

class Crossbar final : public engine::Block {
 public:
  Crossbar(const sc_core::sc_module_name& name, const engine::BlockContext& context);

  void reset() override {
    for_each_terminal([](Terminal& terminal) { terminal.reset(); });
  }
  void restart_phase() override {
    for_each_terminal([](Terminal& terminal) { terminal.rewind(); });
  }
  void retime(const engine::Retiming& retiming) override {
    for_each_terminal([&](Terminal& terminal) { terminal.retime(retiming); });
    retiming.rescale(settings_.latency);
  }
  std::string describe_wait() const override;

 private:
  class Input;
  class Output;

  template <typename Action>
  void for_each_terminal(Action action) const {
    for (const auto& input : inputs_) action(*input);
    for (const auto& output : outputs_) action(*output);
  }

  // Command and address travel beside the first flit. `with_sectors` is the kind of packet that
  // carries whole sectors in this direction.
  unsigned flits_of(const MemoryPayload& payload, Kind with_sectors, bool with_lanes) const {
    unsigned bytes = 0;
    if (payload.kind == with_sectors) bytes = count_bits(payload.sectors) * engine::kSectorBytes;
    if (with_lanes) bytes = payload.atomic.operand_bytes();
    return bytes == 0 ? 1 : flit_bytes_.linear(bytes - 1).round + 1;
  }

  Terminal::Settings settings_;
  Interleaver flit_bytes_;
  unsigned route_bits_;
  std::unique_ptr<const AddressMapping> mapping_;
  Terminal::Side inputs_;
  Terminal::Side outputs_;
};

// The side of the channels.
class Crossbar::Output final : public Terminal {
 public:
  Output(Crossbar& crossbar, engine::Stage& stage, unsigned inputs)
      : Terminal(stage, crossbar.settings_, Role::channel, crossbar.outputs_.size(),
                 crossbar.inputs_, inputs),
        crossbar_(crossbar),
        port_(
            crossbar, stage, "out", [this](MemoryPayload& response) { return send_back(response); },
            [this] { receive(); }) {}

  void debug(MemoryPayload& request) { port_.debug(request); }

 private:
  // A request may be completed at once, so none is handed over while responses cannot leave.
  bool can_hand_over() const override { return port_.ready() && unsent() == 0; }
  void on_drained() override { port_.resume(); }

  void hand_over(MemoryPayload& request, unsigned input) override {
    request.push_route(input, crossbar_.route_bits_);
    if (port_.send(request)) send_back(request);
  }

  Reply send_back(MemoryPayload& response) {
    const unsigned flits = crossbar_.flits_of(response, Kind::read, response.kind == Kind::atomic);
    stage().count(kResponseFlits, response.launch, flits);
    response.set_address(response.physical);
    return transmit(response, response.pop_route(crossbar_.route_bits_), flits);
  }

  const Crossbar& crossbar_;
  engine::MemoryInitiator port_;
};

// The side of the requesters.
class Crossbar::Input final : public Terminal {
 public:
  Input(Crossbar& crossbar, engine::Stage& stage, unsigned outputs)
      : Terminal(stage, crossbar.settings_, Role::requester, crossbar.inputs_.size(),
                 crossbar.outputs_, outputs),
        crossbar_(crossbar),
        port_(
            crossbar, stage, "in", [this](MemoryPayload& request) { return send_on(request); },
            [this] { receive(); }) {
    port_.on_debug([this](MemoryPayload& request) {
      static_cast<Output&>(*crossbar_.outputs_[translate(request)]).debug(request);
      request.set_address(request.physical);
    });
  }

 private:
  bool can_hand_over() const override { return port_.ready(); }
  void on_drained() override { port_.resume(); }
  void hand_over(MemoryPayload& response, unsigned) override { port_.respond(response); }

  // Gives the request its address within its channel, and returns the channel.
  unsigned translate(MemoryPayload& request) const {
    request.physical = request.get_address();
    const auto [channel, address] = crossbar_.mapping_->locate(request.physical);
    request.set_address(address);
    return channel;
  }

  Reply send_on(MemoryPayload& request) {
    const bool with_lanes = request.kind == Kind::atomic || request.kind == Kind::reduction;
    const unsigned flits = crossbar_.flits_of(request, Kind::write, with_lanes);
    stage().count(kRequests, request.launch);
    stage().count(kRequestFlits, request.launch, flits);
    return transmit(request, translate(request), flits);
  }

  const Crossbar& crossbar_;
  engine::MemoryTarget port_;
};

Crossbar::Crossbar(const sc_core::sc_module_name& name, const engine::BlockContext& context)
    : Block(name, context),
      settings_{clock(), clock().span(context.parameters.number("latency")),
                int(2 * context.parameters.number("latency") + context.parameters.number("queue")),
                context.registry.policy<Arbiter>(context.parameters, "arbitration")},
      flit_bytes_(context.parameters.number("flit_bytes")),
      route_bits_(route_bits(width_of(context, "in"))),
      mapping_(context.registry.policy<AddressMapping>(context.parameters, "mapping")(
          width_of(context, "out"), context.parameters.number("interleave"))) {
  const unsigned inputs = width_of(context, "in");
  const unsigned outputs = width_of(context, "out");
  while (inputs_.size() < inputs) {
    engine::Stage& own = inputs_.empty() ? stage() : add_stage(context);
    inputs_.push_back(std::make_unique<Input>(*this, own, outputs));
  }
  while (outputs_.size() < outputs) {
    outputs_.push_back(std::make_unique<Output>(*this, add_stage(context), inputs));
    for (const auto& input : inputs_) {
      connect(input->stage(), outputs_.back()->stage(), settings_.latency);
      connect(outputs_.back()->stage(), input->stage(), settings_.latency);
    }
  }
}

std::string Crossbar::describe_wait() const {
  std::string wait;
  const auto describe = [&](const Terminal::Side& side, const char* port) {
    for (std::size_t number = 0; number < side.size(); ++number) {
      const Terminal& terminal = *side[number];
      if (terminal.unsent() + terminal.undelivered() == 0) continue;
      wait += (wait.empty() ? "" : "; ") + (port + std::to_string(number)) + "] has " +
              std::to_string(terminal.undelivered()) + " packets to deliver and " +
              std::to_string(terminal.unsent()) + " waiting for credits";
    }
  };
  describe(inputs_, "in[");
  describe(outputs_, "out[");
  return wait;
}

}  // namespace

void register_crossbar(engine::Registry& registry) {
  using Side = engine::PortSpec::Side;
  registry.add(
      {"crossbar",
       "joins every requester to every memory channel",
       engine::make_block<Crossbar>,
       {{"latency", Quantity::cycles, "80", 1, 10'000, "of a packet's first flit, each way"},
        {"flit_bytes", Quantity::bytes, "64", 1, 1024, "what a port moves in a cycle, each way"},
        {"queue", Quantity::count, "64", 1, 65'536,
         "a sender's credits, in flits, beyond those that a round trip needs"},
        {"arbitration", Quantity::policy, "oldest", 0, 0, "which packet an output takes next",
         Arbiter::kKind},
        {"mapping", Quantity::policy, "hashed", 0, 0, "which channel an address belongs to",
         AddressMapping::kKind},
        {"interleave", Quantity::bytes, "256", engine::kLineBytes, bit(30),
         "consecutive bytes that share a channel"}},
       {{"in", Side::target, MemoryPayload::kProtocol, true},
        {"out", Side::initiator, MemoryPayload::kProtocol, true}},
       {{"{}.requests", "packets sent towards memory"},
        {"{}.request_flits", "flits sent towards memory"},
        {"{}.response_flits", "flits sent back"}},
       [](const engine::Parameters& parameters, unsigned) {
         if (is_power_of_two(parameters.number("interleave"))) return;
         parameters.refuse("interleave", "must be a power of two");
       }});
}

}  // namespace simtlm::noc
