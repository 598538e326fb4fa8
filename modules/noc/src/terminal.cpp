#include "terminal.hpp"

#include <algorithm>

namespace simtlm::noc {

using engine::Message;
using engine::prefetch_line;

namespace {

void prefetch(const void* packet, Terminal::Role role) {
  const auto& payload = *static_cast<const MemoryPayload*>(packet);
  payload.prefetch_header();
  prefetch_line(payload.data.data());
  if (role == Terminal::Role::channel) __builtin_prefetch(&payload.written);
}

}  // namespace

Terminal::Terminal(engine::Stage& stage, const Settings& settings, Role role, unsigned number,
                   const Side& peers, unsigned peer_count)
    : stage_(stage),
      settings_(settings),
      role_(role),
      number_(number),
      peers_(peers),
      peer_count_(peer_count),
      process_(stage,
               [this] {
                 if (!unsent_.empty()) send_unsent();
                 receive();
               }),
      credits_(settings.credits),
      arbiter_(settings.arbiter(peer_count)) {}

void Terminal::reset() {
  sender_free_ = receiver_free_ = 0;
  hold_ = {};
  credits_ = settings_.credits;
  returning_.clear();
  unsent_.clear();
  arrivals_.clear();
  arbiter_ = settings_.arbiter(peer_count_);
  contending_ = 0;
}

// Where the link gets shorter, the next packet is held until it cannot overtake those on their way.
void Terminal::retime(const engine::Retiming& retiming) {
  const bool has_sent = sender_free_ != hold_.until;
  if (has_sent) hold_ = {0, sender_free_, sender_free_ + settings_.latency};
  Time latency = settings_.latency;
  retiming.rescale(latency);
  sender_free_ = hold_.until = std::max(hold_.free + latency, hold_.arrived) - latency;
}

engine::Reply Terminal::transmit(MemoryPayload& payload, unsigned peer, unsigned flits) {
  if (unsent_.empty() && has_credit()) {
    launch({&payload, peer, flits});
    return engine::Reply::accepted;
  }
  unsent_.push({&payload, peer, flits});
  return engine::Reply::full;
}

void Terminal::launch(const Packet& packet) {
  const Time ready = std::max(packet.payload->time, stage_.now());
  const Time start = ready <= sender_free_ ? sender_free_ : settings_.clock.edge_at(ready);
  sender_free_ = start + settings_.clock.span(packet.flits);
  credits_ -= int(packet.flits);
  stage_.post(peers_[packet.peer]->mail_.packets,
              {start + settings_.latency, number_, packet.flits, packet.payload});
}

// Credits are counted only when they run out, and wake only a sender that waits for them.
bool Terminal::has_credit() {
  if (credits_ > 0) return true;
  const Time now = stage_.now();
  Time next = kNever;
  std::size_t kept = 0;
  for (const Credit credit : returning_) {
    const bool due = credit.time <= now;
    credits_ += due ? int(credit.flits) : 0;
    next = std::min(next, due ? kNever : credit.time);
    returning_[kept] = credit;
    kept += due ? 0 : 1;
  }
  returning_.resize(kept);
  if (credits_ <= 0 && next != kNever) process_.wake_at(next);
  return credits_ > 0;
}

void Terminal::store_credit(const Message& message) {
  returning_.push_back({message.time, message.tag});
  if (!unsent_.empty()) process_.wake_at(message.time);
}

void Terminal::send_unsent() {
  while (!unsent_.empty()) {
    if (!has_credit()) return;
    launch(unsent_.pop());
  }
  on_drained();
}

void Terminal::store_packet(const Message& message) {
  if (role_ == Role::channel) {
    const std::byte* home = static_cast<const MemoryPayload*>(message.payload)->home;
    if (home != nullptr) prefetch_line(home);
  }
  if (arrivals_.insert(message)) process_.wake_at(std::max(message.time, receiver_free_));
}

Message Terminal::arbitrate() {
  const Time now = stage_.now();
  if (contending_ == 0 && arrivals_.time(1) > now) {
    arbiter_->grant_unopposed(arrivals_.front().source);
    return arrivals_.pop();
  }
  for (; arrivals_.time() <= now; ++contending_) arbiter_->add(arrivals_.pop());
  --contending_;
  return arbiter_->grant();
}

void Terminal::grant() {
  const Message packet = arbitrate();
  if (contending_ != 0) {
    prefetch(arbiter_->peek(), role_);
  } else if (arrivals_.time() != kNever) {
    prefetch(arrivals_.front().payload, role_);
  }
  const Time now = stage_.now();
  const bool on_edge = now == packet.time || now == receiver_free_;
  const Time start = on_edge ? now : settings_.clock.edge_at(now);
  receiver_free_ = start + settings_.clock.span(packet.tag);
  stage_.post(peers_[packet.source]->mail_.credits,
              {start + settings_.latency, number_, packet.tag, nullptr});
  auto& payload = *static_cast<MemoryPayload*>(packet.payload);
  payload.time = receiver_free_ - settings_.clock.period();  // its last flit's cycle
  hand_over(payload, packet.source);
}

void Terminal::receive() {
  // A grant takes at least a cycle, so this goes round at most twice.
  while ((contending_ != 0 || arrivals_.time() != kNever) && can_hand_over()) {
    const Time due = std::max(receiver_free_, contending_ != 0 ? 0 : arrivals_.time());
    if (due > stage_.now()) return process_.wake_at(due);
    grant();
  }
}

}  // namespace simtlm::noc
