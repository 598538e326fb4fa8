#include "timeline.hpp"

#include <algorithm>
#include <utility>

namespace simtlm::device {

std::optional<Time> finish_time(const Ticket& ticket) { return ticket ? ticket->finished : 0; }

Timeline::Timeline(MachineFactory make_machine, Executor executor)
    : make_machine_(std::move(make_machine)), executor_(std::move(executor)) {}

Timeline::~Timeline() { drop_unfinished(); }

Ticket Timeline::add(Starter start, const std::vector<Ticket>& after) {
  auto operation = std::make_shared<Operation>();
  operation->earliest = host_time_;
  for (const Ticket& earlier : after) {
    if (finish_time(earlier)) continue;
    earlier->dependents.push_back(operation.get());
    ++operation->waits_for;
  }
  if (failure_ || (!start && operation->waits_for == 0)) {
    operation->finished = host_time_;
    return operation;
  }
  operation->start = std::move(start);
  operation->entry = unfinished_.insert(unfinished_.end(), operation);
  if (operation->waits_for == 0) ready_.push_back(operation.get());
  return operation;
}

void Timeline::run_until(const std::function<bool()>& reached) {
  if (!reached()) run(reached, std::nullopt);
}

void Timeline::run_to_host_time() {
  if (!unfinished_.empty()) run([] { return false; }, host_time_);
}

void Timeline::run(const std::function<bool()>& reached, std::optional<Time> deadline) {
  reached_ = reached;
  executor_([&] {
    if (!machine_) machine_ = make_machine_();
    start_ready();
    if (deadline) machine_->at(*deadline, [this] { machine_->pause(); });
    gpu::Machine::Stop stop = machine_->run();
    host_time_ = std::max(host_time_, machine_->now());
    if (stop.reason == gpu::Machine::Stop::Reason::paused) return;
    failure_ = std::move(stop);
    drop_unfinished();
  });
  reached_ = nullptr;
}

void Timeline::start_ready() {
  while (!ready_.empty()) {
    Operation& operation = *ready_.front();
    ready_.pop_front();
    if (operation.start) {
      machine_->at(std::max(operation.earliest, machine_->now()),
                   [this, &operation] { start(operation); });
    } else {
      finish(operation, operation.earliest);
    }
  }
}

void Timeline::start(Operation& operation) {
  const Starter starter = std::exchange(operation.start, nullptr);
  starter(*machine_, [this, &operation] {
    finish(operation, machine_->now());
    start_ready();
    if (reached_()) machine_->pause();
  });
}

void Timeline::finish(Operation& operation, Time time) {
  operation.finished = time;
  for (Operation* dependent : std::exchange(operation.dependents, {})) {
    dependent->earliest = std::max(dependent->earliest, time);
    if (--dependent->waits_for == 0) ready_.push_back(dependent);
  }
  unfinished_.erase(operation.entry);
}

void Timeline::drop_unfinished() {
  for (const Ticket& operation : unfinished_) {
    operation->start = nullptr;
    operation->dependents.clear();
    operation->finished = host_time_;
  }
  unfinished_.clear();
  ready_.clear();
}

}  // namespace simtlm::device
