#include "simtlm/engine/timed_inbox.hpp"

namespace simtlm::engine {

TimedInbox::TimedInbox(Stage& stage, std::function<void(const Message&)> receive)
    : Inbox(stage),
      stage_(stage),
      receive_(std::move(receive)),
      process_(stage, [this] { hand_over(); }) {}

void TimedInbox::deliver(const Message& message) {
  waiting_.push({message, delivered_++});
  process_.wake_at(message.time);
}

void TimedInbox::hand_over() {
  while (!waiting_.empty() && waiting_.top().message.time <= stage_.now()) {
    const Message message = waiting_.top().message;
    waiting_.pop();
    receive_(message);
  }
  if (!waiting_.empty()) process_.wake_at(waiting_.top().message.time);
}

}  // namespace simtlm::engine
