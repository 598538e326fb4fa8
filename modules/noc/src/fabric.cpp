#include "fabric.hpp"

#include <algorithm>

namespace simtlm::noc {

Fabric::Output::Output(Fabric& fabric, unsigned own_number, const Topology::Link& own_link,
                       unsigned count)
    : process(fabric.stage_, [this, &fabric] { fabric.serve(*this); }),
      number(own_number),
      link(own_link),
      lanes(count) {}

Fabric::Fabric(engine::Stage& stage, const Settings& settings, const Topology& topology,
               Routes routes, const std::vector<Attachment>& entrances,
               const std::vector<Attachment>& exits)
    : stage_(stage),
      clock_(settings.clock),
      arbiter_(settings.arbiter),
      flit_bytes_(settings.flit_bytes),
      buffer_flits_(settings.buffer),
      flit_counter_(settings.flit_counter),
      routes_(std::move(routes)),
      lanes_in_class_(settings.virtual_channels / routes_.classes()),
      first_exit_(topology.links.size()),
      inputs_(topology.routers.size()) {
  for (const auto& [gate, router] : entrances) add_buffer(router).gate = gate;
  for (const Topology::Link& link : topology.links) {
    Output& output =
        outputs_.emplace_back(*this, outputs_.size(), link, lanes_in_class_ * routes_.classes());
    for (unsigned lane = 0; lane < output.lanes.size(); ++lane) {
      Buffer& buffer = add_buffer(link.to);
      buffer.link = &output;
      buffer.lane = lane;
      output.lanes[lane].next = &buffer;
    }
  }
  for (const auto& [gate, router] : exits) {
    const Topology::Link way_out{router, router, 0, flit_bytes_};
    outputs_.emplace_back(*this, outputs_.size(), way_out, 1).gate = gate;
  }
  reset();
}

Fabric::Buffer& Fabric::add_buffer(unsigned router) {
  Buffer& buffer = buffers_.emplace_back();
  buffer.router = router;
  buffer.seat = inputs_[router]++;
  return buffer;
}

void Fabric::reset() {
  for (Buffer& buffer : buffers_) buffer.packets.clear();
  for (Output& output : outputs_) {
    output.turn = output.used = 0;
    output.free = 0;
    const unsigned round_trip = 2 * output.link.latency * output.link.bytes / flit_bytes_;
    for (Lane& lane : output.lanes) {
      lane.heads.clear();
      lane.arbiter = arbiter_(inputs_[output.link.from]);
      lane.contending = 0;
      lane.credits = int(round_trip + buffer_flits_);
      lane.returning.clear();
    }
  }
}

void Fabric::rewind() {
  for (Output& output : outputs_) {
    output.turn = 0;
    for (Lane& lane : output.lanes) lane.arbiter->rewind();
  }
}

std::size_t Fabric::packets() const {
  std::size_t count = 0;
  for (const Buffer& buffer : buffers_) count += buffer.packets.size();
  return count;
}

void Fabric::enter(unsigned entrance, engine::MemoryPayload& payload, unsigned exit,
                   unsigned flits) {
  const Time head = stage_.now();
  push(buffers_[entrance],
       {&payload, head, head + clock_.span(flits - 1), exit, std::uint16_t(flits), payload.launch});
}

void Fabric::reopen(unsigned exit) { outputs_[first_exit_ + exit].process.wake_at(stage_.now()); }

void Fabric::push(Buffer& buffer, const Packet& packet) {
  buffer.packets.push(packet);
  if (buffer.packets.size() == 1) offer_head(buffer);
}

// All packets of one path take the same lanes, which keeps them in order.
void Fabric::offer_head(Buffer& buffer) {
  const Packet& packet = buffer.packets.front();
  Output* output = &outputs_[first_exit_ + packet.exit];
  unsigned lane = 0;
  if (const unsigned target = output->link.to; target != buffer.router) {
    output = &outputs_[routes_.next_link(buffer.router, target)];
    if (buffer.link == nullptr) {
      lane = packet.exit % lanes_in_class_;
    } else {
      const bool crosses = routes_.is_dateline(buffer.link->number, output->number);
      lane = buffer.lane + (crosses ? lanes_in_class_ : 0);
    }
  }
  const Time time = std::max(packet.head, stage_.now());
  output->lanes[lane].heads.insert({time, buffer.seat, 0, &buffer});
  output->process.wake_at(std::max(time, output->free));
}

// When it can next send, as far as is known. Credits are counted only when they run out.
Time Fabric::ready_time(const Output& output, Lane& lane) const {
  const Time now = stage_.now();
  if (lane.contending == 0 && lane.heads.time() > now) return lane.heads.time();
  if (output.gate != nullptr) return output.gate->can_leave() ? now : kNever;
  while (lane.credits <= 0) {
    if (lane.returning.empty()) return kNever;
    if (lane.returning.front().time > now) return lane.returning.front().time;
    lane.credits += int(lane.returning.pop().flits);
  }
  return now;
}

// The lanes take turns.
void Fabric::serve(Output& output) {
  const Time now = stage_.now();
  const unsigned lanes = output.lanes.size();
  Time next = kNever;
  for (unsigned passed = 0, number = output.turn; passed < lanes;) {
    Lane& lane = output.lanes[number];
    number = number + 1 == lanes ? 0 : number + 1;
    const Time ready = std::max(ready_time(output, lane), output.free);
    if (ready > now) {
      next = std::min(next, ready);
      ++passed;
    } else {
      output.turn = number;
      forward(output, lane);
      next = kNever;
      passed = 0;
    }
  }
  if (next != kNever) output.process.wake_at(next);
}

void Fabric::forward(Output& output, Lane& lane) {
  const Time now = stage_.now();
  for (; lane.heads.time() <= now; ++lane.contending) lane.arbiter->add(lane.heads.pop());
  --lane.contending;
  Buffer& buffer = *static_cast<Buffer*>(lane.arbiter->grant().payload);
  Packet packet = buffer.packets.pop();
  const Time tail = std::max(occupy(output, packet.flits), packet.tail);
  if (!buffer.packets.empty()) offer_head(buffer);
  if (output.gate != nullptr) {
    // A gate sends flits back to back, so after a narrow link it starts late.
    packet.payload->time = tail - clock_.span(packet.flits - 1);
    output.gate->leave(*packet.payload, packet.flits);
  } else {
    stage_.count(flit_counter_, packet.launch, packet.flits);
    lane.credits -= packet.flits;
    packet.head = now + clock_.span(output.link.latency);
    packet.tail = tail + clock_.span(output.link.latency);
    push(*lane.next, packet);
  }
  release(buffer, packet.flits);
}

// Returns the cycle of the last byte. A wide link carries several packets in one cycle.
Time Fabric::occupy(Output& output, unsigned flits) const {
  const Time now = stage_.now();
  const unsigned bytes = (output.free == now ? output.used : 0) + flits * flit_bytes_;
  output.free = now + clock_.span(bytes / output.link.bytes);
  output.used = bytes % output.link.bytes;
  return output.used != 0 ? output.free : output.free - clock_.period();
}

void Fabric::release(Buffer& buffer, unsigned flits) {
  if (buffer.gate != nullptr) return buffer.gate->on_room();
  Output& upstream = *buffer.link;
  Lane& lane = upstream.lanes[buffer.lane];
  const Time time = stage_.now() + clock_.span(upstream.link.latency);
  lane.returning.push({time, flits});
  if (lane.credits <= 0 && lane.wanted()) upstream.process.wake_at(time);
}

}  // namespace simtlm::noc
