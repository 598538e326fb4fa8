#include "command_processor.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "simtlm/base/bits.hpp"

namespace simtlm::gpu {
namespace {

// What has no place in device memory gets physical addresses above all of it.
constexpr std::uint64_t kCodeBase = bit(44);
constexpr std::uint64_t kConstantBase = kCodeBase + bit(42);
constexpr std::uint64_t kLocalBase = kCodeBase + 2 * bit(42);
constexpr std::uint64_t kLeastProgramSpan = 64 << 10;  // which holds its constants too
constexpr std::uint64_t kMostInstructionBytes = 128;

constexpr const char* kPtxWarpInstructions = "ptx_warp_instructions";

}  // namespace

CommandProcessor::CommandProcessor(const Limits& limits, engine::Engine& engine, Netlist& netlist,
                                   unsigned gpu, isa::Services& services, Listener& listener)
    : limits_(limits),
      engine_(engine),
      gpu_(gpu),
      listener_(listener),
      dispatcher_(netlist.find<Dispatcher>("dispatcher")),
      copy_engine_(netlist.find<CopyEngine>("copy_engine")),
      core_period_(engine::Clock(limits.core_hertz).period()) {
  copy_engine_.attach_link(limits.link_bytes_per_second);
  dispatcher_.attach(
      {limits.sm, [&services](isa::Warp& warp) { warp.serve(services); },
       [this](const isa::Warp& warp) {
         const isa::Fault fault = warp.fault();
         listener_.abandon({Machine::Stop::Reason::fault, fault.kind, fault.message, gpu_});
       }});
}

void CommandProcessor::launch(Machine::Kernel kernel) {
  engine_.at(
      now() + dispatcher_.launch_latency(),
      [this, pending = Pending{std::move(kernel), now()}] {
        pending_.push_back(pending);
        start_pending();
        listener_.kernels_changed(0);
      },
      gpu_);
}

void CommandProcessor::start_pending() {
  for (; !pending_.empty() && running_.size() < engine::kLaunchSlots; pending_.pop_front()) {
    start(std::move(pending_.front()));
  }
}

void CommandProcessor::start(Pending pending) {
  if (running_.empty() && !engine_.has_events(gpu_)) engine_.restart_phases(gpu_);
  std::uint64_t slots = 0;
  for (const Running& other : running_) slots |= bit(other.job.slot);
  Running& running = running_.emplace_back(Running{std::move(pending), {}});
  const Machine::Kernel& kernel = running.kernel;
  Dispatcher::Job& job = running.job;
  job.launch = kernel.launch.get();
  job.slot = lowest_bit(~slots);
  job.serial = ++serial_;
  job.code_address = kCodeBase + offset_of(kernel.launch);
  job.constant_address = kConstantBase + offset_of(kernel.launch);
  job.local_address = kLocalBase;
  job.usage = sm::usage_of(kernel.demand, limits_.sm);
  job.priority = kernel.priority;
  job.blocks = kernel.launch->config().grid.volume();
  job.first_dispatch = now();
  job.done = [this, &running](Time span) { finish(running, span); };
  engine_.clear_counts(job.slot, gpu_);  // of write-backs that outlasted the slot's last kernel
  dispatcher_.start(job);
}

Machine::KernelOutcome CommandProcessor::take_outcome(const Running& running, Time span) {
  Machine::KernelOutcome outcome{ceil_div(span, core_period_), now() - running.launched,
                                 engine_.take_counts(running.job.slot, gpu_)};
  // A scheduler that holds no warp of this kernel does not run, so those cycles are what is left.
  std::uint64_t idle = outcome.cycles * limits_.sm_count * limits_.schedulers_per_sm;
  for (const auto& [name, count] : outcome.counters) {
    if (name == "warp_instructions" || name.rfind("stalls.", 0) == 0) idle -= count;
    if (name == "dual_issues") idle += count;
  }
  outcome.counters["stalls.idle"] = idle;
  instructions_ += outcome.counters[kPtxWarpInstructions];
  return outcome;
}

void CommandProcessor::finish(Running& running, Time span) {
  Machine::KernelOutcome outcome = take_outcome(running, span);
  const auto done = std::move(running.kernel.done);
  running_.remove_if([&](const Running& other) { return &other == &running; });
  start_pending();
  listener_.kernels_changed(outcome.cycles);
  done(std::move(outcome));
}

std::uint64_t CommandProcessor::offset_of(const std::shared_ptr<const isa::Launch>& launch) {
  const isa::Program& program = launch->program();
  const auto [entry, added] = programs_.try_emplace(&program, program_bytes_, launch);
  if (added) {
    program_bytes_ += round_up(program.ops.size() * kMostInstructionBytes, kLeastProgramSpan);
  }
  return entry->second.first;
}

void CommandProcessor::report_unfinished() {
  for (const Running& running : running_) {
    if (running.job.dispatched == 0) continue;
    Machine::KernelOutcome outcome = take_outcome(running, now() - running.job.first_dispatch);
    outcome.unfinished = true;
    // These are counted only as warps and blocks leave.
    outcome.counters.erase("resident_warp_cycles");
    outcome.counters.erase("active_sm_cycles");
    running.kernel.done(std::move(outcome));
  }
}

std::uint64_t CommandProcessor::ptx_warp_instructions() const {
  std::uint64_t total = instructions_;
  for (const Running& running : running_) {
    total += engine_.peek_count(kPtxWarpInstructions, running.job.slot, gpu_);
  }
  return total;
}

void CommandProcessor::drop_work() {
  engine_.reset(gpu_);
  running_.clear();
  pending_.clear();
}

Time CommandProcessor::news_of_end_after(Cycle cycles) const {
  return running_.front().job.first_dispatch + cycles * core_period_ + dispatcher_.end_latency();
}

void CommandProcessor::show_progress(ProgressWatch& watch, Time time) const {
  const Running& oldest = running_.front();
  watch.report(oldest.kernel.name, oldest.job.serial * limits_.gpus + gpu_, oldest.job.finished,
               oldest.job.blocks, time / core_period_);
}

std::string CommandProcessor::report(const std::string& what) const {
  constexpr std::size_t kMostListed = 6;
  const Running& oldest = running_.front();
  std::string text = fmt::format("{} {}, with {} of its {} blocks done after {} cycles",
                                 oldest.kernel.name, what, oldest.job.finished, oldest.job.blocks,
                                 (now() - oldest.job.first_dispatch) / core_period_);
  const std::vector<std::string> waits = engine_.describe_waits(gpu_);
  for (std::size_t i = 0; i < std::min(waits.size(), kMostListed); ++i) text += "\n  " + waits[i];
  if (waits.size() > kMostListed) {
    text += fmt::format("\n  and {} more parts of the GPU", waits.size() - kMostListed);
  }
  return text;
}

}  // namespace simtlm::gpu
