// Joins several requesters of one partition to one port. It takes no time and has no events. As an
// `sm_port`, it has a second port for host memory, whose requests so stay out of the network, and
// may limit the rate of stores. As a `bypass`, it has one for uncached and local accesses, which
// Tesla keeps out of its L2.
#include <algorithm>
#include <optional>

#include "catalogue.hpp"
#include "route.hpp"
#include "simtlm/engine/memory_payload.hpp"
#include "simtlm/engine/ring.hpp"

namespace simtlm::noc {
namespace {

using engine::MemoryPayload;
using engine::Reply;

constexpr const char* kSmPort = "sm_port";
constexpr const char* kBypass = "bypass";

bool goes_round(const MemoryPayload& request) {
  return request.caching == MemoryPayload::Caching::home_only ||
         request.caching == MemoryPayload::Caching::write_back;
}

class Junction final : public engine::Block {
 public:
  Junction(const sc_core::sc_module_name& name, const engine::BlockContext& context)
      : Block(name, context),
        route_bits_(route_bits(width_of(context, "in"))),
        bypasses_(context.type.name == kBypass),
        half_(2 * context.index / context.instances),
        out_(*this, "out") {
    if (context.type.name == kSmPort) {
      side_.emplace(*this, "host");
      write_rate_ = context.parameters.number("write_bytes_per_cycle");
      retime({});
    }
    if (bypasses_) side_.emplace(*this, "around");
    for (unsigned input = 0; input < width_of(context, "in"); ++input) {
      in_.push_back(std::make_unique<engine::MemoryTarget>(
          *this, stage(), "in",
          [this, input](MemoryPayload& request) { return pass_on(request, input); },
          [this] { drain_responses(); }));
      in_.back()->on_debug([this](MemoryPayload& request) { out_.port.debug(request); });
    }
  }

  void retime(const engine::Retiming&) override {
    if (write_rate_ != 0) sector_time_ = clock().span(engine::kSectorBytes) / write_rate_;
  }

  void reset() override {
    out_.requests.clear();
    if (side_) side_->requests.clear();
    responses_.clear();
    free_at_ = 0;
  }

  std::string describe_wait() const override {
    const unsigned requests = out_.requests.size() + (side_ ? side_->requests.size() : 0);
    if (requests == 0 && responses_.empty()) return {};
    return std::to_string(requests) + " requests waiting for room below, " +
           std::to_string(responses_.size()) + " responses for room above";
  }

 private:
  struct Held {
    MemoryPayload* payload;
    unsigned input;
  };

  struct Exit {
    Exit(Junction& owner, const char* name)
        : port(
              owner, owner.stage(), name,
              [&owner](MemoryPayload& response) { return owner.pass_back(response); },
              [&owner, this] { owner.drain_requests(*this); }) {}

    engine::Ring<Held> requests;
    engine::MemoryInitiator port;
  };

  // While a port is full, each input may leave one request, and they go in the order they came.
  Reply pass_on(MemoryPayload& request, unsigned input) {
    request.push_route(input, route_bits_);
    if (side_) request.half = half_;
    if (sector_time_ != 0) pace(request);
    const bool aside =
        bypasses_ ? goes_round(request) : request.get_address() >= engine::kHostAddresses && side_;
    Exit& exit = aside ? *side_ : out_;
    if (!exit.port.ready() || !exit.requests.empty()) {
      exit.requests.push({&request, input});
      return Reply::full;
    }
    if (!exit.port.send(request)) return Reply::accepted;
    request.pop_route(route_bits_);
    return Reply::completed;
  }

  // What carries data takes a cycle for its address, and then its sectors' time. An atomic goes as
  // one such packet for each turn that its lanes must take.
  void pace(MemoryPayload& request) {
    request.time = std::max(request.time, free_at_);
    if (request.kind == MemoryPayload::Kind::read) return;
    const unsigned packets =
        request.kind == MemoryPayload::Kind::write ? 1 : request.atomic.turns();
    const unsigned sectors = std::max<unsigned>(packets, count_bits(request.sectors));
    free_at_ = request.time + clock().span(packets) + sectors * sector_time_;
  }

  Reply pass_back(MemoryPayload& response) {
    const unsigned input = response.pop_route(route_bits_);
    if (!responses_.empty() || !in_[input]->ready()) {
      responses_.push({&response, input});
      return Reply::full;
    }
    in_[input]->respond(response);
    return Reply::accepted;
  }

  void drain_requests(Exit& exit) {
    while (!exit.requests.empty() && exit.port.ready()) {
      const auto [request, input] = exit.requests.pop();
      request->time = std::max(request->time, now());
      if (exit.port.send(*request)) pass_back(*request);
      in_[input]->resume();
    }
  }

  void drain_responses() {
    while (!responses_.empty() && in_[responses_.front().input]->ready()) {
      const auto [response, input] = responses_.pop();
      response->time = std::max(response->time, now());
      in_[input]->respond(*response);
    }
    if (responses_.empty()) out_.port.resume();
    if (responses_.empty() && side_) side_->port.resume();
  }

  unsigned route_bits_;
  bool bypasses_;
  std::uint8_t half_;        // of the chip, for an SM's port
  unsigned write_rate_ = 0;  // in bytes per cycle
  Time sector_time_ = 0;
  Time free_at_ = 0;
  engine::Ring<Held> responses_;
  Exit out_;
  std::optional<Exit> side_;
  std::vector<std::unique_ptr<engine::MemoryTarget>> in_;
};

}  // namespace

void register_junction(engine::Registry& registry) {
  using Side = engine::PortSpec::Side;
  const engine::PortSpec in{"in", Side::target, MemoryPayload::kProtocol, true};
  const engine::PortSpec out{"out", Side::initiator, MemoryPayload::kProtocol};
  const engine::PortSpec host{"host", Side::initiator, MemoryPayload::kProtocol};
  registry.add({"junction",
                "joins several requesters to one port, first come, first served",
                engine::make_block<Junction>,
                {},
                {in, out}});
  registry.add(
      {kSmPort,
       "a junction with a second port, for requests to host memory",
       engine::make_block<Junction>,
       {{"write_bytes_per_cycle", engine::Quantity::bytes, "0B", 0, engine::kLineBytes,
         "the rate of stores and atomics, each of which takes a cycle more; 0 for no limit"}},
       {in, out, host}});
  registry.add({kBypass,
                "a junction with a second port, for uncached and local accesses",
                engine::make_block<Junction>,
                {},
                {in, out, {"around", Side::initiator, MemoryPayload::kProtocol}}});
}

}  // namespace simtlm::noc
