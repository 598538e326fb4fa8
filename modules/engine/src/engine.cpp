#include "simtlm/engine/engine.hpp"

#include <algorithm>
#include <cfenv>
#include <cmath>
#include <utility>

#include "components.hpp"
#include "counter_store.hpp"
#include "simtlm/engine/port.hpp"
#include "window_runner.hpp"

namespace simtlm::engine {
namespace {

constexpr unsigned kFemtosecondsPerPicosecond = 1000;

__uint128_t femtoseconds_per_tick() {
  return std::llround(sc_core::sc_get_time_resolution().to_seconds() * 1e15);
}

sc_core::sc_time ticks_covering(__uint128_t picoseconds) {
  const __uint128_t tick = femtoseconds_per_tick();
  return sc_core::sc_time::from_value((picoseconds * kFemtosecondsPerPicosecond + tick - 1) / tick);
}

// Another model on SystemC's thread, such as a processor's, may have changed the rounding mode.
class DefaultArithmetic {
 public:
  DefaultArithmetic() {
    std::fegetenv(&outer_);
    std::fesetenv(FE_DFL_ENV);
  }
  DefaultArithmetic(const DefaultArithmetic&) = delete;
  DefaultArithmetic& operator=(const DefaultArithmetic&) = delete;
  ~DefaultArithmetic() { std::fesetenv(&outer_); }

 private:
  std::fenv_t outer_{};
};

}  // namespace

sc_core::sc_time to_sc_time(Time time) { return ticks_covering(time); }

Engine::Engine(const sc_core::sc_module_name& name, const EngineOptions& options)
    : sc_module(name), options_(options), counters_(std::make_unique<CounterStore>()) {
#if SC_VERSION_MAJOR < 3
  SC_HAS_PROCESS(Engine);
#endif
  SC_METHOD(activate);
  sensitive << wake_;
}

Engine::~Engine() = default;

Clock& Engine::add_clock(std::uint64_t hertz) {
  Clock& clock = domains_.back().clocks.emplace_back(hertz);
  domains_.back().first_periods.push_back(clock.period());
  return clock;
}

Stage& Engine::add_stage(const std::vector<CounterSpec>& counters, const std::string& block_name) {
  Stage& stage = stages_.emplace_back();
  stage.number_ = stages_.size() - 1;
  stage.counters_ = counters.size();
  stage.counts_ = counters_->take(counters.size());
  domains_.back().stages.push_back(&stage);
  CounterGroup& group = domains_.back().counter_groups[{block_name, &counters}];
  group.counters = &counters;
  group.stages.push_back(&stage);
  return stage;
}

void Engine::add_edge(const Stage& from, const Stage& to, Time latency) {
  if (latency == 0) {
    joined_.emplace_back(from.number_, to.number_);
  } else {
    // Mail within a partition waits for the window's end like any other, so every edge counts.
    lookahead_ = std::min(lookahead_, latency);
  }
}

void Engine::seal() {
  const std::vector<unsigned> component = components_of(stages_.size(), joined_);
  for (Stage& stage : stages_) {
    const unsigned number = component[stage.number_];
    while (partitions_.size() <= number) partitions_.emplace_back().requested_ = &requested_;
    Partition& partition = partitions_[number];
    stage.partition_ = &partition;
    for (auto& [process, body] : std::exchange(stage.processes_, {})) {
      process->partition_ = &partition;
      process->number_ = partition.bodies_.size();
      partition.bodies_.push_back(std::move(body));
    }
  }
  runner_ = std::make_unique<WindowRunner>(partitions_, options_.threads, options_.parallel_events);
  for (Stage& stage : stages_) stage.lane_ = stage.partition_->lane_;
  assign_partitions(component);
  stirred_.resize(partitions_.size());
  for (std::size_t i = 0; i < partitions_.size(); ++i) partitions_[i].stirred_ = &stirred_[i];
  first_lookahead_ = lookahead_;
}

void Engine::assign_partitions(const std::vector<unsigned>& partition_of_stage) {
  const unsigned unseen = domains_.size();
  const unsigned shared = unseen + 1;
  domain_of_.assign(partitions_.size(), unseen);
  for (unsigned domain = 0; domain < domains_.size(); ++domain) {
    for (const Stage* stage : domains_[domain].stages) {
      unsigned& owner = domain_of_[partition_of_stage[stage->number_]];
      owner = owner == unseen || owner == domain ? domain : shared;
    }
  }
  for (std::size_t number = 0; number < partitions_.size(); ++number) {
    if (domain_of_[number] == shared) continue;
    domains_[domain_of_[number]].partitions.push_back(&partitions_[number]);
  }
}

void Engine::at(Time time, std::function<void()> action, unsigned domain) {
  control_points_.emplace(ControlKey{time, 0}, Action{domain, std::move(action)});
  if (!advancing_) wake_at(embedded() ? std::min(time, deadline_.time) : now_);
}

void Engine::set_alarm(Time time, unsigned domain) {
  domains_[domain].alarm = time;
  alarm_ = time;
  for (const Domain& each : domains_) alarm_ = std::min(alarm_, each.alarm);
}

void Engine::ring_alarm(Time next_due) {
  unsigned domain = 0;
  while (domains_[domain].alarm != alarm_) ++domain;
  now_ = alarm_;
  set_alarm(kNever, domain);
  domains_[domain].on_alarm(next_due);
}

void Engine::retime(const Clock& clock, Time period, unsigned domain) {
  stand_still();
  const Retiming retiming{clock.period(), period};
  for (Clock& own : domains_[domain].clocks) {
    if (&own == &clock) own.restart(now_, period);
  }
  for (Block* block : domains_[domain].blocks) {
    if (&block->clock_ == &clock) block->retime(retiming);
  }
  // No link has shrunk by more than the clock that has sped up most.
  lookahead_ = first_lookahead_;
  for (const Domain& each : domains_) {
    for (std::size_t i = 0; i < each.clocks.size(); ++i) {
      const Time scaled = first_lookahead_ * each.clocks[i].period() / each.first_periods[i];
      lookahead_ = std::clamp<Time>(scaled, 1, lookahead_);
    }
  }
}

void Engine::run() {
  wake_at(now_);
  try {
    sc_core::sc_start();
  } catch (const sc_core::sc_report&) {
    runner_->rethrow_failure();  // as it was, before SystemC made a report of it
    throw;
  }
}

bool Engine::awaits_bridges() const {
  for (unsigned domain = 0; awaits_ && domain < domains_.size(); ++domain) {
    if (awaits_(domain)) return true;
  }
  return false;
}

bool Engine::has_events(unsigned domain) const {
  if (awaits_ && awaits_(domain)) return true;
  const std::vector<Partition*>& partitions = domains_[domain].partitions;
  return std::any_of(partitions.begin(), partitions.end(),
                     [](const Partition* partition) { return *partition->next_ != kNever; });
}

Time Engine::next_control_time() const {
  return control_points_.empty() ? kNever : control_points_.begin()->first.first;
}

// One step: the control points of one time, or one window.
void Engine::step() {
  const Time control = next_control_time();
  const Time event = runner_->next_time();
  if (std::min(control, event) == kNever) return;
  while (alarm_ <= event && alarm_ < std::min(control, deadline_.time)) {
    stood_still_ = false;
    ring_alarm(std::min({control, event, deadline_.time}));
    if (stood_still_) return;  // anything may have changed
  }
  if (deadline_.time <= std::min(control, event)) {
    stand_still_at(deadline_.time);
    std::exchange(deadline_, {kNever, {}}).action();
  } else if (control <= event) {
    stand_still_at(control);
    while (next_control_time() == now_) {
      control_points_.extract(control_points_.begin()).mapped().run();
    }
    std::fill(stirred_.begin(), stirred_.end(), 1);
  } else {
    const Time longest = std::min(lookahead_, options_.window);
    if (on_window_) on_window_(event);
    runner_->run(std::min({control, deadline_.time, alarm_, event + longest}));
  }
  collect_requests();
}

Time Engine::next_time() const { return std::min(next_control_time(), runner_->next_time()); }

void Engine::activate() {
  if (!embedded()) return advance();
  if (next_time() == kNever) return;
  const Time next = std::min(next_time(), deadline_.time);
  if (next > present()) return wake_at(next);
  const DefaultArithmetic arithmetic;
  advance();
}

void Engine::advance() {
  advancing_ = true;
  try {
    step();
    // A window that an alarm has cut short is not worth a turn of SystemC's kernel.
    if (runner_->end() == alarm_ && !pausing_ && !embedded()) step();
  } catch (...) {
    runner_->note_failure();
    throw;
  }
  if (after_step_) after_step_();
  Time next = next_time();
  if (next == kNever && !awaits_bridges()) {
    // The last event's time is the same for every window length; the last window's end is not.
    Time last = now_;
    for (const Partition& partition : partitions_) last = std::max(last, partition.now_);
    stand_still_at(last);
    if (on_idle_) on_idle_();
    next = next_time();
  }
  if (embedded() && std::exchange(pausing_, false)) {
    on_pause_();
    next = next_time();
  }
  // While paused, the owner may add work for the present, so SystemC's time must not run ahead.
  if (next != kNever) wake_at(pausing_ ? now_ : std::min(next, deadline_.time));
  if (std::exchange(pausing_, false)) sc_core::sc_pause();
  advancing_ = false;
}

void Engine::collect_requests() {
  if (!requested_.load(std::memory_order_relaxed)) return;
  requested_ = false;
  for (std::size_t number = 0; number < partitions_.size(); ++number) {
    for (ControlPoint& request : std::exchange(partitions_[number].requests_, {})) {
      control_points_.emplace(ControlKey{request.time, 1 + number},
                              Action{domain_of_[number], std::move(request.action)});
    }
  }
}

void Engine::stand_still_at(Time time) {
  runner_->deliver_mail();
  now_ = time;
  stood_still_ = true;
  for (Partition& partition : partitions_) partition.now_ = time;
}

void Engine::wake_at(Time time) {
  if (!sc_core::sc_start_of_simulation_invoked()) return;  // every method runs once at the start
  wake_.notify(delay_until(time));
}

Time Engine::present() {
  if (!sc_core::sc_start_of_simulation_invoked()) return 0;
  const __uint128_t elapsed =
      sc_core::sc_time_stamp().value() * femtoseconds_per_tick() / kFemtosecondsPerPicosecond;
  if (elapsed - skipped_ > now_ + kSecond && !advancing_ && next_time() == kNever &&
      !awaits_bridges()) {
    skipped_ = elapsed - (now_ + kSecond);
  }
  return elapsed - skipped_;
}

sc_core::sc_time Engine::delay_until(Time time) {
  const sc_core::sc_time due = ticks_covering(skipped_ + time);
  const sc_core::sc_time& stamp = sc_core::sc_time_stamp();
  return due > stamp ? due - stamp : sc_core::SC_ZERO_TIME;
}

Time Engine::earliest_control() {
  return advancing_ || !embedded() ? now_ : std::max(now_, present() + lookahead_);
}

void Engine::restart_phases(unsigned domain) {
  for (Clock& clock : domains_[domain].clocks) clock.restart(now_);
  for (Block* block : domains_[domain].blocks) block->restart_phase();
}

void Engine::reset(unsigned domain) {
  for (Partition* partition : domains_[domain].partitions) partition->clear();
  for (auto point = control_points_.begin(); point != control_points_.end();) {
    point = point->second.domain == domain ? control_points_.erase(point) : std::next(point);
  }
  set_deadline(kNever);
  for (Block* block : domains_[domain].blocks) {
    for (auto& [name, ports] : block->ports_) {
      for (Port* port : ports) {
        port->ready_ = true;
        port->holding_ = false;
      }
    }
    block->reset();
  }
}

void Engine::clear_counts(LaunchSlot launch, unsigned domain) {
  for (Stage* stage : domains_[domain].stages) {
    if (stage->settle_) stage->settle_(now_);
    std::fill_n(stage->counts_of(launch), stage->counters_, 0);
  }
}

Counts Engine::take_counts(LaunchSlot launch, unsigned domain) {
  for (const Stage* stage : domains_[domain].stages) {
    if (stage->settle_) stage->settle_(now_);
  }
  Counts counts;
  for (auto& [key, group] : domains_[domain].counter_groups) {
    for (std::size_t counter = 0; counter < group.counters->size(); ++counter) {
      std::uint64_t& total = counts[(*group.counters)[counter].name_in(key.first)];
      for (Stage* stage : group.stages) {
        total += std::exchange(stage->counts_of(launch)[counter], 0);
      }
    }
  }
  return counts;
}

std::uint64_t Engine::peek_count(const char* name, LaunchSlot launch, unsigned domain) const {
  std::uint64_t total = 0;
  for (const auto& [key, group] : domains_[domain].counter_groups) {
    for (std::size_t counter = 0; counter < group.counters->size(); ++counter) {
      if (std::string_view((*group.counters)[counter].name) != name) continue;
      for (const Stage* stage : group.stages) {
        total += stage->counts_of(launch)[counter];
      }
    }
  }
  return total;
}

std::vector<std::string> Engine::describe_waits(unsigned domain) const {
  std::vector<std::string> waits;
  for (const Block* block : domains_[domain].blocks) {
    const std::string wait = block->describe_wait();
    if (!wait.empty()) waits.push_back(std::string(block->name()) + ": " + wait);
  }
  return waits;
}

}  // namespace simtlm::engine
