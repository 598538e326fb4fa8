// Carries kernels' requests to host memory and back, as PCIe does. It has a stage in each
// requester's partition, and its own stage is in the host's.
#include <algorithm>
#include <deque>

#include "catalogue.hpp"
#include "route.hpp"
#include "simtlm/engine/memory_payload.hpp"
#include "simtlm/engine/ring.hpp"
#include "simtlm/engine/timed_inbox.hpp"

namespace simtlm::noc {
namespace {

using engine::MemoryPayload;
using engine::Message;
using engine::Quantity;
using engine::Reply;
using Kind = MemoryPayload::Kind;

enum Counter : unsigned { kRequests, kBytesToHost, kBytesFromHost };

// The bandwidth is net of headers, but a packet with little or no data takes as long as this.
constexpr unsigned kLeastPacketBytes = 16;

unsigned sector_bytes(const MemoryPayload& payload) {
  return count_bits(payload.sectors) * engine::kSectorBytes;
}

unsigned lane_bytes(const MemoryPayload& payload) { return payload.atomic.operand_bytes(); }

unsigned request_bytes(const MemoryPayload& request) {
  if (request.kind == Kind::write) return sector_bytes(request);
  return request.kind == Kind::atomic || request.kind == Kind::reduction ? lane_bytes(request) : 0;
}

unsigned response_bytes(const MemoryPayload& response) {
  if (response.kind == Kind::read) return sector_bytes(response);
  return response.kind == Kind::atomic ? lane_bytes(response) : 0;
}

MemoryPayload& payload_of(const Message& message) {
  return *static_cast<MemoryPayload*>(message.payload);
}

class HostLink final : public engine::Block {
 public:
  HostLink(const sc_core::sc_module_name& name, const engine::BlockContext& context);

  void reset() override;
  std::string describe_wait() const override;

 private:
  // One requester's end.
  struct Entrance {
    Entrance(HostLink& link, engine::Stage& stage, unsigned number);
    Reply send(MemoryPayload& request);
    void hand_back();

    HostLink& link;
    engine::Stage& stage;
    unsigned number;
    unsigned in_flight = 0;
    Time last_departure = 0;
    engine::Ring<MemoryPayload*> arrived;  // and not yet taken
    engine::TimedInbox responses;
    engine::MemoryTarget port;
  };

  // Gives a packet its turn on one direction's wire, and returns when its last byte is across.
  Time occupy(Time& free, Time ready, unsigned bytes) const {
    free =
        std::max(free, ready) + ceil_div(std::max(bytes, kLeastPacketBytes) * kSecond, bandwidth_);
    return free;
  }
  void receive(const Message& message);
  void hand_to_host();
  Reply send_back(MemoryPayload& response);

  std::uint64_t bandwidth_;
  Time latency_;
  unsigned most_in_flight_;
  unsigned route_bits_;
  Time to_host_free_ = 0;
  Time from_host_free_ = 0;
  engine::Ring<MemoryPayload*> arrived_;  // and not yet taken by the host
  engine::TimedInbox requests_;
  engine::MemoryInitiator out_;
  std::deque<Entrance> entrances_;
};

HostLink::Entrance::Entrance(HostLink& link, engine::Stage& stage, unsigned number)
    : link(link),
      stage(stage),
      number(number),
      responses(stage,
                [this](const Message& message) {
                  arrived.push(&payload_of(message));
                  hand_back();
                }),
      port(
          link, stage, "in", [this](MemoryPayload& request) { return send(request); },
          [this] { hand_back(); }) {}

Reply HostLink::Entrance::send(MemoryPayload& request) {
  last_departure = std::max({last_departure, request.time, stage.now()});  // so none overtakes
  stage.post(link.requests_, {last_departure + link.latency_, number, 0, &request});
  return ++in_flight < link.most_in_flight_ ? Reply::accepted : Reply::full;
}

void HostLink::Entrance::hand_back() {
  while (!arrived.empty() && port.ready()) {
    MemoryPayload& response = *arrived.pop();
    response.time = stage.now();
    port.respond(response);
    --in_flight;
    port.resume();
  }
}

HostLink::HostLink(const sc_core::sc_module_name& name, const engine::BlockContext& context)
    : Block(name, context),
      bandwidth_(context.parameters.number("bandwidth")),
      latency_(context.parameters.number("latency")),
      most_in_flight_(context.parameters.number("requests")),
      route_bits_(route_bits(width_of(context, "in"))),
      requests_(stage(), [this](const Message& message) { receive(message); }),
      out_(
          *this, stage(), "out", [this](MemoryPayload& response) { return send_back(response); },
          [this] { hand_to_host(); }) {
  for (unsigned number = 0; number < width_of(context, "in"); ++number) {
    const Entrance& entrance = entrances_.emplace_back(*this, add_stage(context), number);
    connect(entrance.stage, stage(), latency_);
    connect(stage(), entrance.stage, latency_);
  }
}

void HostLink::receive(const Message& message) {
  MemoryPayload& request = payload_of(message);
  const unsigned bytes = request_bytes(request);
  stage().count(kRequests, request.launch);
  stage().count(kBytesToHost, request.launch, bytes);
  request.time = occupy(to_host_free_, now(), bytes);
  request.push_route(message.source, route_bits_);
  arrived_.push(&request);
  hand_to_host();
}

void HostLink::hand_to_host() {
  while (!arrived_.empty() && out_.ready()) {
    MemoryPayload& request = *arrived_.pop();
    request.time = std::max(request.time, now());
    if (out_.send(request)) send_back(request);
  }
}

Reply HostLink::send_back(MemoryPayload& response) {
  const unsigned bytes = response_bytes(response);
  stage().count(kBytesFromHost, response.launch, bytes);
  const Time arrival = clock().edge_at(occupy(from_host_free_, response.time, bytes) + latency_);
  stage().post(entrances_[response.pop_route(route_bits_)].responses, {arrival, 0, 0, &response});
  return Reply::accepted;
}

void HostLink::reset() {
  to_host_free_ = from_host_free_ = 0;
  arrived_.clear();
  requests_.clear();
  for (Entrance& entrance : entrances_) {
    entrance.in_flight = 0;
    entrance.last_departure = 0;
    entrance.arrived.clear();
    entrance.responses.clear();
  }
}

std::string HostLink::describe_wait() const {
  unsigned requests = 0;
  for (const Entrance& entrance : entrances_) requests += entrance.in_flight;
  return requests == 0 ? "" : std::to_string(requests) + " requests to host memory in flight";
}

}  // namespace

void register_host_link(engine::Registry& registry) {
  using Side = engine::PortSpec::Side;
  constexpr std::uint64_t kSlowest = 1'000'000, kFastest = 1'000'000'000'000'000;
  registry.add(
      {"host_link",
       "joins a GPU to the host, for copies and for kernels' accesses to host memory",
       engine::make_block<HostLink>,
       {{"bandwidth", Quantity::bandwidth, "12GB/s", kSlowest, kFastest, "of data, each way"},
        {"latency", Quantity::duration, "450ns", kNanosecond, kSecond,
         "between an SM and the host, each way"},
        {"requests", Quantity::count, "128", 1, 65'536, "that each SM may have in flight"}},
       {{"in", Side::target, MemoryPayload::kProtocol, true},
        {"out", Side::initiator, MemoryPayload::kProtocol}},
       {{"{}.requests", "that the kernel sent to host memory"},
        {"{}.bytes_to_host", "sectors that it wrote there, and operands of atomics"},
        {"{}.bytes_from_host", "sectors that it read from there, and results of atomics"}}});
}

}  // namespace simtlm::noc
