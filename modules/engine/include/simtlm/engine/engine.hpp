// The conservative, windowed discrete-event engine. It runs inside one SC_METHOD.
#pragma once

#include <deque>
#include <functional>
#include <map>
#include <memory>
#include <string>
#include <systemc>
#include <vector>

#include "simtlm/engine/clock.hpp"
#include "simtlm/engine/registry.hpp"
#include "simtlm/engine/stage.hpp"

namespace simtlm::engine {

class CounterStore;
class WindowRunner;

using Counts = std::map<std::string, std::uint64_t>;

// These change the speed, never a result.
struct EngineOptions {
  unsigned threads = 1;
  Time window = kNever;                 // the lookahead, if that is shorter
  std::uint64_t parallel_events = 200;  // a window after a quieter one runs on one thread
};

// Rounded up to SystemC's resolution, which can no longer be set afterwards.
sc_core::sc_time to_sc_time(Time time);

class Engine : public sc_core::sc_module {
 public:
  Engine(const sc_core::sc_module_name& name, const EngineOptions& options);
  ~Engine() override;

  // The netlist. Blocks and ports call these as they are built and bound.
  Clock& add_clock(std::uint64_t hertz);
  void add_block(Block& block) { domains_.back().blocks.push_back(&block); }
  // A domain is reset, restarted and counted apart from the others: it is one GPU. What is added
  // from here on belongs to a new one. The first, number 0, needs no call.
  void begin_domain() { domains_.emplace_back(); }
  Stage& add_stage(const std::vector<CounterSpec>& counters, const std::string& block_name);
  void add_edge(const Stage& from, const Stage& to, Time latency);  // 0 joins their partitions
  void add_control_edge(Time latency) { lookahead_ = std::min(lookahead_, latency); }
  // Derives the partitions and the lookahead. Call it once, when the netlist is complete.
  void seal();

  Time lookahead() const { return lookahead_; }
  std::size_t partition_count() const { return partitions_.size(); }

  // The rest is for control points, and for the owner while the simulation is paused.
  Time now() const { return now_; }
  // Runs `action` while all partitions stand still, before the events of that time. Actions of one
  // time run in the order in which they were added, and those that stages request come last.
  void at(Time time, std::function<void()> action, unsigned domain = 0);
  // A control point that happens only if something else is due at or after it, so that it does not
  // hide a deadlock. There is one at most; kNever removes it.
  void set_deadline(Time time, std::function<void()> action = {}) {
    deadline_ = {time, std::move(action)};
  }
  // Each domain has one alarm, which is for taking samples: it costs far less than a control point,
  // and does not disturb the run. It rings after the control points of its time and before the
  // events, and like the deadline only if something else is due at or after it. The action is told
  // when that is, which may vary with the options. It must call stand_still() before it changes
  // anything.
  void on_alarm(std::function<void(Time next_due)> action, unsigned domain = 0) {
    domains_[domain].on_alarm = std::move(action);
  }
  void set_alarm(Time time, unsigned domain = 0);
  void stand_still() { stand_still_at(now_); }
  // Gives one of the domain's clocks a new period, from an edge at the present time.
  void retime(const Clock& clock, Time period, unsigned domain = 0);
  // For an owner that has SystemC to itself: runs it until a pause, or until nothing is left.
  void run();
  // Makes sc_start return after the control points of the present time.
  void pause() { pausing_ = true; }
  // For a simulation that someone else runs. No step then begins before SystemC's time has reached
  // it, and a pause calls `on_pause` and goes on.
  void embed(std::function<void()> on_pause) { on_pause_ = std::move(on_pause); }
  bool embedded() const { return bool(on_pause_); }
  // SystemC's time, as the engine counts it. An idle engine skips all but a second of the wait,
  // since its event keys hold only some hours.
  Time present();
  // How long SystemC needs to reach a time of the engine, rounded up to its resolution.
  sc_core::sc_time delay_until(Time time);
  // The first time for which `at` may be called. For another process of an embedded engine that is
  // a lookahead from the present, since a window may have run so far ahead.
  Time earliest_control();
  // For the bridges of an embedded engine. `after_step` hands on what the partitions have for
  // SystemC. While a domain `awaits` something from there, it counts as having events.
  void add_bridges(std::function<void()> after_step, std::function<bool(unsigned domain)> awaits) {
    after_step_ = std::move(after_step);
    awaits_ = std::move(awaits);
  }
  // Another process has woken a stage for this time, at least a lookahead from the present.
  void expect(Time time) { wake_at(std::min(time, deadline_.time)); }
  // Called when no event is left, which is a deadlock if work is unfinished.
  void on_idle(std::function<void()> action) { on_idle_ = std::move(action); }
  unsigned threads() const { return options_.threads; }
  // Called between windows, at times that vary with the options. It must change nothing.
  void on_window(std::function<void(Time)> observer) { on_window_ = std::move(observer); }

  // A partition that several domains share belongs to none: its events are neither seen here nor
  // forgotten, so its blocks must bear a wake-up with nothing to do.
  bool has_events(unsigned domain = 0) const;
  // Of clocks, refresh and arbiters; only when there are no events.
  void restart_phases(unsigned domain = 0);
  // Forgets the domain's events, control points and everything in flight, and the deadline.
  void reset(unsigned domain = 0);
  void clear_counts(LaunchSlot launch, unsigned domain = 0);
  Counts take_counts(LaunchSlot launch, unsigned domain = 0);
  std::uint64_t peek_count(const char* name, LaunchSlot launch, unsigned domain = 0) const;
  std::vector<std::string> describe_waits(unsigned domain = 0) const;

 private:
  friend class CounterReader;

  struct CounterGroup {
    const std::vector<CounterSpec>* counters;
    std::vector<Stage*> stages;
  };
  struct Domain {
    std::deque<Clock> clocks;
    std::vector<Time> first_periods;  // by clock
    std::vector<Block*> blocks;
    std::vector<Stage*> stages;
    std::map<std::pair<std::string, const void*>, CounterGroup> counter_groups;
    std::vector<Partition*> partitions;
    Time alarm = kNever;
    std::function<void(Time)> on_alarm;
  };
  struct Action {
    unsigned domain;
    std::function<void()> run;
  };
  using ControlKey = std::pair<Time, std::size_t>;  // then 0, or 1 + the requesting partition

  void assign_partitions(const std::vector<unsigned>& partition_of_stage);
  void activate();
  void advance();
  Time next_time() const;
  bool awaits_bridges() const;
  void step();
  void ring_alarm(Time next_due);
  void collect_requests();
  void stand_still_at(Time time);
  Time next_control_time() const;
  void wake_at(Time time);

  EngineOptions options_;
  std::deque<Domain> domains_{1};
  std::unique_ptr<CounterStore> counters_;
  std::deque<Stage> stages_;
  std::vector<std::pair<unsigned, unsigned>> joined_;  // stages, by number
  std::deque<Partition> partitions_;
  std::vector<unsigned> domain_of_;  // by partition
  std::unique_ptr<WindowRunner> runner_;
  std::vector<char> stirred_;  // by partition
  Time lookahead_ = kMicrosecond;
  Time first_lookahead_ = 0;  // with every clock at its first period

  std::multimap<ControlKey, Action> control_points_;
  ControlPoint deadline_{kNever, {}};
  Time alarm_ = kNever;  // the earliest of the domains'
  std::function<void()> on_idle_;
  std::function<void(Time)> on_window_;
  std::function<void()> on_pause_;
  std::function<void()> after_step_;
  std::function<bool(unsigned)> awaits_;
  sc_core::sc_event wake_;
  __uint128_t skipped_ = 0;  // picoseconds of SystemC's time
  Time now_ = 0;
  std::atomic<bool> requested_{false};
  bool stood_still_ = false;
  bool advancing_ = false;
  bool pausing_ = false;
};

}  // namespace simtlm::engine
