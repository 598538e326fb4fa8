#pragma once

#include <functional>
#include <queue>
#include <tuple>
#include <vector>

#include "simtlm/engine/stage.hpp"

namespace simtlm::engine {

// Hands each message to a callback at its time, ordered by (time, source, order of sending).
class TimedInbox final : public Inbox {
 public:
  TimedInbox(Stage& stage, std::function<void(const Message&)> receive);

  void deliver(const Message& message) override;
  void clear() { waiting_ = {}; }

 private:
  struct Entry {
    Message message;
    std::uint64_t sequence;

    bool operator>(const Entry& other) const {
      return std::tie(message.time, message.source, sequence) >
             std::tie(other.message.time, other.message.source, other.sequence);
    }
  };

  void hand_over();

  Stage& stage_;
  std::function<void(const Message&)> receive_;
  Process process_;
  std::priority_queue<Entry, std::vector<Entry>, std::greater<>> waiting_;
  std::uint64_t delivered_ = 0;
};

}  // namespace simtlm::engine
