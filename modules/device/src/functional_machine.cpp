#include "functional_machine.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <chrono>
#include <list>

#include "simtlm/base/bits.hpp"
#include "simtlm/isa/functional_grid.hpp"

namespace simtlm::device {
namespace {

using HostClock = std::chrono::steady_clock;
using State = isa::FunctionalGrid::State;

constexpr std::uint64_t kTurnMicroOps = 1 << 15;
constexpr std::chrono::milliseconds kProgressInterval{200};

Time time_of(std::uint64_t amount, std::uint64_t per_second) {
  return static_cast<__uint128_t>(amount) * kSecond / std::max<std::uint64_t>(per_second, 1);
}

class FunctionalMachine : public gpu::Machine {
 public:
  FunctionalMachine(const gpu::Limits& limits, Cycle max_cycles,
                    const std::vector<isa::Services*>& services, gpu::Observer& observer)
      : limits_(limits),
        max_cycles_(max_cycles == 0 ? kNever : max_cycles),
        services_(services),
        observer_(observer) {}

  Time now() const override { return now_; }
  void pause() override { paused_ = true; }

  void at(Time time, unsigned gpu, std::function<void()> action) override {
    actions_.emplace(std::max(time, now_), Action{gpu, std::move(action)});
  }

  void transfer(Transfer transfer) override {
    at(now_ + time_of(transfer.bytes, limits_.dram_bytes_per_second), transfer.gpu,
       std::move(transfer.done));
  }

  void launch(Kernel kernel) override {
    const sm::Usage block = sm::usage_of(kernel.demand, limits_.sm);
    const std::uint64_t resident =
        std::min(kernel.launch->config().grid.volume(),
                 std::uint64_t{sm::blocks_that_fit(block, limits_.sm)} * limits_.sm_count);
    const std::uint64_t schedulers = std::min<std::uint64_t>(
        resident * block.warps, limits_.sm_count * limits_.schedulers_per_sm);
    auto grid =
        std::make_unique<isa::FunctionalGrid>(*kernel.launch, resident, *services_[kernel.gpu]);
    running_.push_back({std::move(kernel), std::move(grid), schedulers, now_});
  }

  Stop run() override {
    for (paused_ = false; !paused_ && !(running_.empty() && actions_.empty());) {
      const auto next = std::min_element(
          running_.begin(), running_.end(),
          [this](const Running& a, const Running& b) { return reached(a) < reached(b); });
      if (next == running_.end() ||
          (!actions_.empty() && actions_.begin()->first <= reached(*next))) {
        const auto action = actions_.extract(actions_.begin());
        now_ = action.key();
        action.mapped().run();
      } else if (Stop stop = take_turn(next); stop.reason != Stop::Reason::paused) {
        stop.gpu = next->kernel.gpu;
        drop_work(stop.gpu);
        return stop;
      }
    }
    return {};
  }

 private:
  struct Running {
    Kernel kernel;
    std::unique_ptr<isa::FunctionalGrid> grid;
    std::uint64_t schedulers;
    Time start;
    Cycle cycles = 0;
  };
  struct Action {
    unsigned gpu;
    std::function<void()> run;
  };
  using Position = std::list<Running>::iterator;

  void drop_work(unsigned gpu) {
    running_.remove_if([gpu](const Running& running) { return running.kernel.gpu == gpu; });
    for (auto action = actions_.begin(); action != actions_.end();) {
      action = action->second.gpu == gpu ? actions_.erase(action) : std::next(action);
    }
  }

  Time reached(const Running& running) const {
    return running.start + time_of(running.cycles, limits_.core_hertz);
  }

  Stop take_turn(Position position) {
    Running& running = *position;
    now_ = std::max(now_, reached(running));
    Cycle cycles = std::min(ceil_div(kTurnMicroOps, running.schedulers), cycles_left());
    const State state = running.grid->run(cycles * running.schedulers);
    if (state == State::faulted) {
      const isa::Fault fault = running.grid->fault();
      return {Stop::Reason::fault, fault.kind, fault.message};
    }
    if (state == State::deadlocked) {
      return stopped(Stop::Reason::deadlock, "deadlock", running);
    }
    KernelOutcome outcome;
    if (state == State::finished) {
      outcome.counters = running.grid->counters();
      const Cycle all = ceil_div(outcome.counters["warp_instructions"], running.schedulers);
      cycles = std::min(cycles, all - std::min(all, running.cycles));
    }
    running.cycles += cycles;
    cycles_ += cycles;

    if (state == State::finished) {
      at(reached(running), running.kernel.gpu,
         [done = std::move(running.kernel.done), outcome] { done(outcome); });
      running_.erase(position);
    } else if (cycles_left() == 0) {
      return stopped(
          Stop::Reason::cycle_limit,
          fmt::format("the limit of {} cycles, estimated without timing, was reached", max_cycles_),
          running);
    } else {
      report_progress(running);
    }
    return {};
  }

  Cycle cycles_left() const { return max_cycles_ - cycles_; }

  static Stop stopped(Stop::Reason reason, const std::string& why, const Running& running) {
    return {reason, {}, why + " in " + running.kernel.name + ":\n" + running.grid->describe()};
  }

  void report_progress(const Running& running) {
    if (HostClock::now() < next_progress_) return;
    next_progress_ = HostClock::now() + kProgressInterval;
    observer_.progress(running.kernel.name, running.grid->finished_blocks(),
                       running.kernel.launch->config().grid.volume());
  }

  const gpu::Limits& limits_;
  Cycle max_cycles_;
  std::vector<isa::Services*> services_;
  gpu::Observer& observer_;
  Time now_ = 0;
  Cycle cycles_ = 0;  // over all kernels
  bool paused_ = false;
  std::multimap<Time, Action> actions_;
  std::list<Running> running_;
  HostClock::time_point next_progress_ = HostClock::now() + kProgressInterval;
};

}  // namespace

std::unique_ptr<gpu::Machine> make_functional_machine(const gpu::Limits& limits, Cycle max_cycles,
                                                      const std::vector<isa::Services*>& services,
                                                      gpu::Observer& observer) {
  return std::make_unique<FunctionalMachine>(limits, max_cycles, services, observer);
}

}  // namespace simtlm::device
