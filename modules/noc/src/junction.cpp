// Joins several requesters of one partition to one port. It takes no time and has no events.
#include <algorithm>

#include "catalogue.hpp"
#include "route.hpp"
#include "simtlm/engine/memory_payload.hpp"
#include "simtlm/engine/ring.hpp"

namespace simtlm::noc {
namespace {

using engine::MemoryPayload;
using engine::Reply;

class Junction final : public engine::Block {
 public:
  Junction(const sc_core::sc_module_name& name, const engine::BlockContext& context)
      : Block(name, context),
        route_bits_(route_bits(width_of(context, "in"))),
        out_(
            *this, stage(), "out", [this](MemoryPayload& response) { return pass_back(response); },
            [this] { drain_requests(); }) {
    for (unsigned input = 0; input < width_of(context, "in"); ++input) {
      in_.push_back(std::make_unique<engine::MemoryTarget>(
          *this, stage(), "in",
          [this, input](MemoryPayload& request) { return pass_on(request, input); },
          [this] { drain_responses(); }));
      in_.back()->on_debug([this](MemoryPayload& request) { out_.debug(request); });
    }
  }

  void reset() override {
    requests_.clear();
    responses_.clear();
  }

  std::string describe_wait() const override {
    if (requests_.empty() && responses_.empty()) return {};
    return std::to_string(requests_.size()) + " requests waiting for room below, " +
           std::to_string(responses_.size()) + " responses for room above";
  }

 private:
  struct Held {
    MemoryPayload* payload;
    unsigned input;
  };

  // While the port is full, each input may leave one request, and they go in the order they came.
  Reply pass_on(MemoryPayload& request, unsigned input) {
    request.push_route(input, route_bits_);
    if (!out_.ready() || !requests_.empty()) {
      requests_.push({&request, input});
      return Reply::full;
    }
    if (!out_.send(request)) return Reply::accepted;
    request.pop_route(route_bits_);
    return Reply::completed;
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

  void drain_requests() {
    while (!requests_.empty() && out_.ready()) {
      const auto [request, input] = requests_.pop();
      request->time = std::max(request->time, now());
      if (out_.send(*request)) pass_back(*request);
      in_[input]->resume();
    }
  }

  void drain_responses() {
    while (!responses_.empty() && in_[responses_.front().input]->ready()) {
      const auto [response, input] = responses_.pop();
      response->time = std::max(response->time, now());
      in_[input]->respond(*response);
    }
    if (responses_.empty()) out_.resume();
  }

  unsigned route_bits_;
  engine::Ring<Held> requests_;
  engine::Ring<Held> responses_;
  engine::MemoryInitiator out_;
  std::vector<std::unique_ptr<engine::MemoryTarget>> in_;
};

}  // namespace

void register_junction(engine::Registry& registry) {
  using Side = engine::PortSpec::Side;
  registry.add({"junction",
                "joins several requesters to one port, first come, first served",
                engine::make_block<Junction>,
                {},
                {{"in", Side::target, MemoryPayload::kProtocol, true},
                 {"out", Side::initiator, MemoryPayload::kProtocol}}});
}

}  // namespace simtlm::noc
