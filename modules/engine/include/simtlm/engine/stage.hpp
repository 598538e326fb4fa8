// A block's place in the engine: its time, its wake-ups, its mail and its counters.
#pragma once

#include <cstdint>
#include <functional>
#include <utility>
#include <vector>

#include "simtlm/engine/partition.hpp"

namespace simtlm::engine {

// Counters are kept apart for each kernel that is running.
using LaunchSlot = std::uint8_t;
constexpr unsigned kLaunchSlots = 32;

// The part of a block that lies in one partition. Most blocks are one stage; a crossbar has one
// for each port. Stages share no mutable state.
class alignas(64) Stage {
 public:
  static constexpr std::size_t kSlotStride = 8192;  // from a counter to the next launch slot's

  Time now() const { return partition_->now_; }

  // `counter` is an index into the block type's counters.
  void count(unsigned counter, LaunchSlot launch, std::uint64_t amount = 1) {
    counts_of(launch)[counter] += amount;
  }
  // All of them, for a block that adds to several at once.
  std::uint64_t* counts_of(LaunchSlot launch) const { return counts_ + launch * kSlotStride; }

  // For counters that grow with time, but are added to only when something happens. Before they are
  // read, `settle` counts all that lies before the given time. It changes nothing else, and returns
  // whether they go on growing with no event.
  void on_settle(std::function<bool(Time)> settle) { settle_ = std::move(settle); }

  // Sends over a link that Block::connect declared: message.time must be at least that link's
  // latency ahead of now(). Messages from one stage to one inbox are delivered in order.
  inline void post(Inbox& inbox, const Message& message);

  // Asks for a control point, at least the latency given to Block::connect_to_control ahead.
  void request_control(Time time, std::function<void()> action);

 private:
  friend class CounterReader;
  friend class Engine;
  friend class Process;

  Partition* partition_ = nullptr;
  std::uint64_t* counts_ = nullptr;
  unsigned counters_ = 0;
  unsigned number_ = 0;
  unsigned lane_ = 0;
  std::vector<std::pair<Process*, std::function<void()>>> processes_;  // until the engine is sealed
  std::function<bool(Time)> settle_;
};

// A callback with one pending wake-up. Processes that are due together run in the order in which
// they were constructed, whenever they were woken.
class Process {
 public:
  Process(Stage& stage, std::function<void()> body) {
    stage.processes_.emplace_back(this, std::move(body));
  }
  Process(const Process&) = delete;
  Process& operator=(const Process&) = delete;

  // Keeps the earlier of this and any pending wake-up. `time` is not before now, and is not
  // kNever. Running clears the wake-up, so the body must ask again for work that lies ahead.
  void wake_at(Time time) { partition_->wake(number_, time); }
  // Forgets the pending wake-up. Only while all partitions stand still.
  void cancel() { partition_->cancel(number_); }

 private:
  friend class Engine;

  Partition* partition_ = nullptr;
  unsigned number_ = 0;
};

// Where another stage's messages arrive. Delivery happens at some moment before a message's time,
// and senders are interleaved in no fixed order: both vary with the threads and the window. So
// deliver() may only store the message and wake a process at its time, and the block must act as
// if it had not arrived until then. TimedInbox does this for the usual case.
class alignas(64) Inbox {  // senders on other threads read it, so it shares no cache line
 public:
  explicit Inbox(Stage& owner) : owner_(owner) {}
  virtual ~Inbox() = default;
  virtual void deliver(const Message& message) = 0;

 private:
  friend class Stage;
  Stage& owner_;
};

void Stage::post(Inbox& inbox, const Message& message) {
  Outbox* outbox = partition_->outbox_;
  if (outbox == nullptr) return inbox.deliver(message);
  outbox->by_lane[inbox.owner_.lane_].letters.push_back({&inbox, message});
  outbox->earliest = std::min(outbox->earliest, message.time);
}

}  // namespace simtlm::engine
