// The command processor: starts kernels and transfers on a netlist, at control points.
#include <fmt/core.h>

#include <algorithm>
#include <deque>
#include <list>
#include <utility>

#include "netlist.hpp"
#include "progress_watch.hpp"
#include "simtlm/base/bits.hpp"
#include "simtlm/gpu/copy_engine.hpp"
#include "simtlm/gpu/dispatcher.hpp"
#include "simtlm/gpu/machine.hpp"

namespace simtlm::gpu {
namespace {

// What has no place in device memory gets physical addresses above all of it.
constexpr std::uint64_t kCodeBase = bit(44);
constexpr std::uint64_t kConstantBase = kCodeBase + bit(42);
constexpr std::uint64_t kLocalBase = kCodeBase + 2 * bit(42);
constexpr std::uint64_t kLeastProgramSpan = 64 << 10;  // which holds its constants too
constexpr std::uint64_t kMostInstructionBytes = 128;

class TimedMachine final : public Machine {
 public:
  TimedMachine(std::shared_ptr<const Hardware> hardware, const RunOptions& options,
               isa::Services& services, Observer& observer);

  Time now() const override { return engine_.now(); }
  void launch(Kernel kernel) override;
  void transfer(Transfer transfer) override;
  void at(Time time, std::function<void()> action) override {
    engine_.at(std::max(time, now()), std::move(action));
  }
  Stop run() override;
  void pause() override { engine_.pause(); }

 private:
  struct Pending {
    Kernel kernel;
    Time launched;
  };
  struct Running : Pending {
    Dispatcher::Job job;
  };

  void start_pending();
  void start(Pending pending);
  void finish(Running& running, Time span);
  std::uint64_t offset_of(const std::shared_ptr<const isa::Launch>& launch);
  void arm_cycle_limit();
  void abandon(Stop stop);
  std::string report(const std::string& what) const;

  std::shared_ptr<const Hardware> hardware_;
  Time core_period_;
  Cycle max_cycles_;
  Netlist netlist_;
  engine::Engine& engine_ = netlist_.engine();
  Dispatcher& dispatcher_ = netlist_.find<Dispatcher>("dispatcher");
  CopyEngine& copy_engine_ = netlist_.find<CopyEngine>("copy_engine");
  ProgressWatch watch_;

  std::deque<Pending> pending_;  // past their launch latency, and waiting for a slot
  std::list<Running> running_;
  std::uint64_t serial_ = 0;
  // The launch keeps its program alive, so that no other can take its address.
  std::map<const isa::Program*, std::pair<std::uint64_t, std::shared_ptr<const void>>> programs_;
  std::uint64_t program_bytes_ = 0;
  Cycle cycles_used_ = 0;  // by finished kernels
  Stop stop_;
};

engine::EngineOptions engine_options(const RunOptions& options, Time core_period) {
  // No lookahead is as long as a million cycles, and the product must not overflow.
  const Cycle window = std::min<Cycle>(options.window, 1'000'000);
  return {options.threads, window == 0 ? kNever : window * core_period};
}

TimedMachine::TimedMachine(std::shared_ptr<const Hardware> hardware, const RunOptions& options,
                           isa::Services& services, Observer& observer)
    : hardware_(std::move(hardware)),
      core_period_(engine::Clock(hardware_->limits.core_hertz).period()),
      max_cycles_(options.max_cycles),
      netlist_(sc_core::sc_gen_unique_name("gpu", true), *hardware_,
               engine_options(options, core_period_)),
      watch_(observer) {
  dispatcher_.attach({hardware_->limits.sm, [&services](isa::Warp& warp) { warp.serve(services); },
                      [this](const isa::Warp& warp) {
                        const isa::Fault fault = warp.fault();
                        abandon({Stop::Reason::fault, fault.kind, fault.message});
                      }});
  engine_.on_idle([this] {
    if (!running_.empty()) abandon({Stop::Reason::deadlock, {}, report("is deadlocked")});
  });
  engine_.on_window([this](Time time) {
    if (running_.empty() || !watch_.due()) return;
    const Running& oldest = running_.front();
    watch_.report(oldest.kernel.name, oldest.job.serial, oldest.job.finished, oldest.job.blocks,
                  time / core_period_);
  });
}

Machine::Stop TimedMachine::run() {
  engine_.run();
  return std::exchange(stop_, {});
}

void TimedMachine::launch(Kernel kernel) {
  engine_.at(now() + dispatcher_.launch_latency(),
             [this, pending = Pending{std::move(kernel), now()}] {
               pending_.push_back(pending);
               start_pending();
             });
}

void TimedMachine::start_pending() {
  for (; !pending_.empty() && running_.size() < engine::kLaunchSlots; pending_.pop_front()) {
    start(std::move(pending_.front()));
  }
  arm_cycle_limit();
}

void TimedMachine::start(Pending pending) {
  if (running_.empty() && !engine_.has_events()) engine_.restart_phases();
  std::uint64_t slots = 0;
  for (const Running& other : running_) slots |= bit(other.job.slot);
  Running& running = running_.emplace_back(Running{std::move(pending), {}});
  const Kernel& kernel = running.kernel;
  Dispatcher::Job& job = running.job;
  job.launch = kernel.launch.get();
  job.slot = lowest_bit(~slots);
  job.serial = ++serial_;
  job.code_address = kCodeBase + offset_of(kernel.launch);
  job.constant_address = kConstantBase + offset_of(kernel.launch);
  job.local_address = kLocalBase;
  job.usage = sm::usage_of(kernel.demand, hardware_->limits.sm);
  job.priority = kernel.priority;
  job.blocks = kernel.launch->config().grid.volume();
  job.first_dispatch = now();
  job.done = [this, &running](Time span) { finish(running, span); };
  engine_.clear_counts(job.slot);  // of write-backs that outlasted the slot's last kernel
  dispatcher_.start(job);
}

void TimedMachine::finish(Running& running, Time span) {
  KernelOutcome outcome{ceil_div(span, core_period_), now() - running.launched,
                        engine_.take_counts(running.job.slot)};
  // A scheduler that holds no warp of this kernel does not run, so those cycles are what is left.
  const Limits& limits = hardware_->limits;
  std::uint64_t idle = outcome.cycles * limits.sm_count * limits.schedulers_per_sm;
  for (const auto& [name, count] : outcome.counters) {
    if (name == "warp_instructions" || name.rfind("stalls.", 0) == 0) idle -= count;
  }
  outcome.counters["stalls.idle"] = idle;

  cycles_used_ += outcome.cycles;
  const auto done = std::move(running.kernel.done);
  running_.remove_if([&](const Running& other) { return &other == &running; });
  start_pending();
  done(std::move(outcome));
}

std::uint64_t TimedMachine::offset_of(const std::shared_ptr<const isa::Launch>& launch) {
  const isa::Program& program = launch->program();
  const auto [entry, added] = programs_.try_emplace(&program, program_bytes_, launch);
  if (added) {
    program_bytes_ += round_up(program.ops.size() * kMostInstructionBytes, kLeastProgramSpan);
  }
  return entry->second.first;
}

void TimedMachine::arm_cycle_limit() {
  if (max_cycles_ == 0 || running_.empty()) return engine_.set_deadline(kNever);
  // The news of a kernel's end takes time, and a kernel that ends within the limit must pass.
  const Cycle left = std::min(max_cycles_ - std::min(max_cycles_, cycles_used_), bit(44));
  const Time limit = running_.front().job.first_dispatch + left * core_period_;
  engine_.set_deadline(std::max(now(), limit + dispatcher_.end_latency() + 1), [this] {
    abandon({Stop::Reason::cycle_limit,
             {},
             report(fmt::format("has not finished within --max-cycles {}", max_cycles_))});
  });
}

void TimedMachine::transfer(Transfer transfer) {
  const Time end = copy_engine_.book(transfer.kind, transfer.bytes);
  engine_.at(end, [this, transfer = std::move(transfer)] {
    if (transfer.destination) {
      copy_engine_.warm_l2(*transfer.destination, transfer.bytes, hardware_->limits.l2_bytes);
    }
    transfer.done();
  });
}

void TimedMachine::abandon(Stop stop) {
  stop_ = std::move(stop);
  engine_.reset();
  engine_.pause();
  running_.clear();
  pending_.clear();
}

std::string TimedMachine::report(const std::string& what) const {
  constexpr std::size_t kMostListed = 6;
  const Running& oldest = running_.front();
  std::string text = fmt::format("{} {}, with {} of its {} blocks done after {} cycles",
                                 oldest.kernel.name, what, oldest.job.finished, oldest.job.blocks,
                                 (now() - oldest.job.first_dispatch) / core_period_);
  const std::vector<std::string> waits = engine_.describe_waits();
  for (std::size_t i = 0; i < std::min(waits.size(), kMostListed); ++i) text += "\n  " + waits[i];
  if (waits.size() > kMostListed) {
    text += fmt::format("\n  and {} more parts of the GPU", waits.size() - kMostListed);
  }
  return text;
}

}  // namespace

std::unique_ptr<Machine> make_timed_machine(std::shared_ptr<const Hardware> hardware,
                                            const RunOptions& options, isa::Services& services,
                                            Observer& observer) {
  return std::make_unique<TimedMachine>(std::move(hardware), options, services, observer);
}

}  // namespace simtlm::gpu
