#pragma once

#include <memory>
#include <vector>

#include "arrival_queue.hpp"
#include "simtlm/engine/memory_payload.hpp"
#include "simtlm/engine/ring.hpp"
#include "simtlm/noc/arbiter.hpp"

namespace simtlm::noc {

using engine::MemoryPayload;

// One port of a crossbar, which runs in the partition of the block that it serves. It sends packets
// to the terminals of the other side, one flit in a cycle, and arbitrates among theirs.
//
// A sender has one pool of credits for all its destinations. A flit's credit comes back one latency
// after its packet has been handed over.
class Terminal {
 public:
  struct Settings {
    const engine::Clock& clock;
    Time latency;
    int credits;
    Arbiter::Factory arbiter;
  };
  enum class Role : std::uint8_t { requester, channel };
  using Side = std::vector<std::unique_ptr<Terminal>>;

  // `peers` is the other side, which will have `peer_count` terminals.
  Terminal(engine::Stage& stage, const Settings& settings, Role role, unsigned number,
           const Side& peers, unsigned peer_count);
  virtual ~Terminal() = default;

  engine::Stage& stage() const { return stage_; }
  void reset();
  void rewind() { arbiter_->rewind(); }
  // While its link's latency is still the old one.
  void retime(const engine::Retiming& retiming);
  std::size_t unsent() const { return unsent_.size(); }
  std::size_t undelivered() const { return arrivals_.size() + contending_; }

 protected:
  // `full` if the packet has to wait for credits; on_drained() follows when none is left waiting.
  engine::Reply transmit(MemoryPayload& payload, unsigned peer, unsigned flits);
  // Hands over the next packet if its time has come. Call it when can_hand_over() turns true.
  void receive();

 private:
  struct Packet {
    MemoryPayload* payload;
    unsigned peer;
    unsigned flits;
  };
  struct Credit {
    Time time;
    unsigned flits;
  };
  struct Hold {
    Time until = 0;
    Time free = 0;     // when the sender would be, without it
    Time arrived = 0;  // when all that it has sent will have
  };
  template <void (Terminal::*handler)(const engine::Message&)>
  struct Mailbox final : engine::Inbox {
    Mailbox(Terminal& owner) : Inbox(owner.stage_), terminal(owner) {}
    void deliver(const engine::Message& message) override { (terminal.*handler)(message); }
    Terminal& terminal;
  };

  virtual bool can_hand_over() const = 0;
  virtual void hand_over(MemoryPayload& payload, unsigned peer) = 0;
  virtual void on_drained() = 0;

  void store_packet(const engine::Message& message);
  void store_credit(const engine::Message& message);
  bool has_credit();
  void launch(const Packet& packet);
  void send_unsent();
  engine::Message arbitrate();
  void grant();

  engine::Stage& stage_;
  const Settings& settings_;
  Role role_;
  unsigned number_;
  const Side& peers_;
  unsigned peer_count_;
  engine::Process process_;

  Time sender_free_ = 0;
  int credits_;  // a packet may overdraw them, so that one of any size can pass
  std::vector<Credit> returning_;
  engine::Ring<Packet> unsent_;

  Time receiver_free_ = 0;
  ArrivalQueue arrivals_;
  std::unique_ptr<Arbiter> arbiter_;
  unsigned contending_ = 0;  // packets in the arbiter
  Hold hold_;

  // Senders on other threads read these, so they share no host line with anything that changes.
  struct alignas(64) Mailboxes {
    Mailbox<&Terminal::store_credit> credits;
    Mailbox<&Terminal::store_packet> packets;
  };
  Mailboxes mail_{{*this}, {*this}};
};

}  // namespace simtlm::noc
