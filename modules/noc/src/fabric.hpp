#pragma once

#include <deque>
#include <functional>
#include <memory>
#include <vector>

#include "arrival_queue.hpp"
#include "routes.hpp"
#include "simtlm/engine/memory_payload.hpp"
#include "simtlm/engine/ring.hpp"
#include "simtlm/noc/arbiter.hpp"

namespace simtlm::noc {

// The routers and links that carry one direction's packets, all in one stage. A packet cuts
// through: its head goes on as soon as the next link is free and has a credit, while its tail is
// still on the way. Only outputs with a packet to send have events.
class Fabric {
 public:
  struct Settings {
    const engine::Clock& clock;
    const Arbiter::Factory& arbiter;
    unsigned flit_bytes;
    unsigned buffer;  // flits, beyond those that a link's round trip needs
    unsigned virtual_channels;
    unsigned flit_counter;
  };
  // Where packets enter or leave.
  class Gate {
   public:
    virtual ~Gate() = default;
    virtual void on_room() = 0;
    virtual bool can_leave() const = 0;
    virtual void leave(engine::MemoryPayload& payload, unsigned flits) = 0;
  };
  struct Attachment {
    Gate* gate;
    unsigned router;
  };

  Fabric(engine::Stage& stage, const Settings& settings, const Topology& topology, Routes routes,
         const std::vector<Attachment>& entrances, const std::vector<Attachment>& exits);

  bool has_room(unsigned entrance) const { return buffers_[entrance].packets.empty(); }
  // Its head enters now. Only while has_room(); the gate's on_room() follows when it has moved on.
  void enter(unsigned entrance, engine::MemoryPayload& payload, unsigned exit, unsigned flits);
  // Call it when the gate's can_leave() turns true.
  void reopen(unsigned exit);

  void reset();
  void rewind();
  std::size_t packets() const;

 private:
  struct Packet {
    engine::MemoryPayload* payload;
    Time head;  // when each end reaches the router
    Time tail;
    unsigned exit;
    std::uint16_t flits;
    engine::LaunchSlot launch;
  };
  struct Credit {
    Time time;
    unsigned flits;
  };
  struct Output;
  // An input of a router: an entrance, or one virtual channel of a link.
  struct Buffer {
    engine::Ring<Packet> packets;
    unsigned router = 0;
    unsigned seat = 0;  // among its router's inputs
    Gate* gate = nullptr;
    Output* link = nullptr;
    unsigned lane = 0;
  };
  // One virtual channel of an output, with the buffers whose first packets want it.
  struct Lane {
    bool wanted() const { return contending != 0 || heads.time() != kNever; }

    ArrivalQueue heads;
    std::unique_ptr<Arbiter> arbiter;
    unsigned contending = 0;
    Buffer* next = nullptr;  // null at an exit
    int credits = 0;         // a packet may overdraw them, so that one of any size can pass
    engine::Ring<Credit> returning;
  };
  // A link, or an exit.
  struct Output {
    Output(Fabric& fabric, unsigned own_number, const Topology::Link& own_link, unsigned count);

    engine::Process process;
    unsigned number;
    Topology::Link link;
    Gate* gate = nullptr;
    std::vector<Lane> lanes;
    unsigned turn = 0;
    Time free = 0;      // the first cycle with room,
    unsigned used = 0;  // and the bytes of it that are taken
  };

  Buffer& add_buffer(unsigned router);
  void push(Buffer& buffer, const Packet& packet);
  void offer_head(Buffer& buffer);
  Time ready_time(const Output& output, Lane& lane) const;
  void serve(Output& output);
  void forward(Output& output, Lane& lane);
  Time occupy(Output& output, unsigned flits) const;
  void release(Buffer& buffer, unsigned flits);

  engine::Stage& stage_;
  const engine::Clock& clock_;
  Arbiter::Factory arbiter_;
  unsigned flit_bytes_;
  unsigned buffer_flits_;
  unsigned flit_counter_;
  Routes routes_;
  unsigned lanes_in_class_;
  unsigned first_exit_;           // among the outputs
  std::vector<unsigned> inputs_;  // how many each router has
  std::deque<Buffer> buffers_;    // the entrances come first
  std::deque<Output> outputs_;
};

}  // namespace simtlm::noc
