// Queued work, what each piece waits for, and the simulated host's clock.
#pragma once

#include <cstddef>
#include <deque>
#include <functional>
#include <list>
#include <memory>
#include <optional>
#include <vector>

#include "simtlm/device/device.hpp"

namespace simtlm::device {

// Starts a piece of work, and sees that `done` is called at its end. Empty for a marker.
using Starter = std::function<void(gpu::Machine& machine, std::function<void()> done)>;

struct Operation {
  Starter start;
  Time earliest = 0;  // not before the host has queued it, nor before what it waits for has ended
  std::optional<Time> finished;
  unsigned waits_for = 0;
  std::vector<Operation*> dependents;
  std::list<Ticket>::iterator entry;  // among the unfinished
};

// The machine is made, and touched, only in jobs given to the executor.
class Timeline {
 public:
  using MachineFactory = std::function<std::unique_ptr<gpu::Machine>()>;

  Timeline(MachineFactory make_machine, Executor executor);
  ~Timeline();

  void spend_host_time(Time time) { host_time_ += time; }
  Ticket add(Starter start, const std::vector<Ticket>& after);
  std::size_t unfinished() const { return unfinished_.size(); }

  // The host waits until `reached` holds, or the machine fails.
  void run_until(const std::function<bool()>& reached);
  // Lets the machine catch up with the host.
  void run_to_host_time();

  const std::optional<gpu::Machine::Stop>& failure() const { return failure_; }
  void forget_failure() { failure_.reset(); }

 private:
  void run(const std::function<bool()>& reached, std::optional<Time> deadline);
  void start_ready();
  void start(Operation& operation);
  void finish(Operation& operation, Time time);
  void drop_unfinished();

  MachineFactory make_machine_;
  Executor executor_;
  std::unique_ptr<gpu::Machine> machine_;
  Time host_time_ = 0;
  std::list<Ticket> unfinished_;
  std::deque<Operation*> ready_;
  std::function<bool()> reached_;
  std::optional<gpu::Machine::Stop> failure_;
};

}  // namespace simtlm::device
