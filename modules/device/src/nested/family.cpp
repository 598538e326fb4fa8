#include "nested/family.hpp"

#include <utility>

namespace simtlm::device {

void Family::remove_stream(std::uint64_t handle) {
  require(handle > kFireAndForget && streams_.erase({handle, {}}) != 0, Status::invalid_handle);
}

void Family::remove_event(std::uint64_t handle) {
  require(events_.erase(handle) != 0, Status::invalid_handle);
}

void Family::record(std::uint64_t event, const StreamUse& stream) {
  event_at(event) = last_in(stream);
}

void Family::wait(const StreamUse& stream, std::uint64_t event) {
  Ticket& last = last_in(stream);
  last = timeline_.add_from_device(gpu_, {}, {last, event_at(event)});
}

void Family::check(const StreamUse& stream) {
  if (stream.handle > kFireAndForget) last_in(stream);
}

void Family::queue(Starter work, const StreamUse& stream) {
  if (stream.handle == kTailStream) {
    tails_.push_back(std::move(work));
  } else if (stream.handle == kFireAndForget) {
    add(std::move(work), nullptr);
  } else {
    Ticket& last = last_in(stream);
    last = add(std::move(work), last);
  }
}

// Only its own threads could use the handles.
void Family::grid_ended() {
  streams_.clear();
  events_.clear();
  one_ended();
}

Ticket& Family::last_in(const StreamUse& stream) {
  if (stream.handle <= kLegacyStream) return streams_[{kBlockStream, {stream.thread.first, 0}}];
  if (stream.handle == kThreadStream) return streams_[{kThreadStream, stream.thread}];
  require(stream.handle > kFireAndForget);  // those two take no events
  const auto named = streams_.find({stream.handle, {}});
  require(named != streams_.end(), Status::invalid_handle);
  return named->second;
}

Ticket& Family::event_at(std::uint64_t handle) {
  const auto event = events_.find(handle);
  require(event != events_.end(), Status::invalid_handle);
  return event->second;
}

Ticket Family::add(Starter work, const Ticket& after) {
  ++unfinished_;
  const auto counted = [this, work = std::move(work)](gpu::Machine& machine,
                                                      const std::function<void()>& done) {
    work(machine, [this, &machine, done] {
      // In an action of its own, or the end of a long line of descendants would overflow the stack.
      machine.at(machine.now(), gpu_, [this] { one_ended(); });
      done();
    });
  };
  return timeline_.add_from_device(gpu_, counted, {after});
}

// Tail launches go one at a time, each when all else has finished.
void Family::one_ended() {
  if (--unfinished_ != 0) return;
  if (tails_.empty()) return std::exchange(done_, nullptr)();
  add(std::move(tails_.front()), nullptr);
  tails_.pop_front();
}

}  // namespace simtlm::device
