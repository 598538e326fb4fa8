// Follows one GPU's kernels as they run: their energy, their peak power and their samples. Each of
// these is added up on its own, so that none depends on whether, or how often, samples are taken.
#pragma once

#include <list>

#include "simtlm/engine/counter_reader.hpp"
#include "simtlm/gpu/dispatcher.hpp"
#include "simtlm/gpu/machine.hpp"
#include "tariff.hpp"

namespace simtlm::gpu {

// For alarms and control points only.
class Meter {
 public:
  using Counts = Tariff::Counts;

  struct Parts {
    const Hardware& hardware;
    engine::Engine& engine;  // sealed
    unsigned gpu;
    const engine::Clock& core;
    Dispatcher& dispatcher;
    Observer& observer;
  };
  // Over all kernels so far.
  struct Totals {
    Time time = 0;  // in which the GPU had one
    Cycle cycles = 0;
    double joules = 0;
    Counts counts;
  };

  // Without samples or a governor, it reads only the counters that cost energy.
  Meter(const Parts& parts, Cycle sample_cycles, bool governed);

  // A kernel has an account from its start, or earlier if the GPU has nothing else to charge its
  // standing power to. Those with an account share that equally. It must not move until close().
  void open(const Machine::Kernel& kernel);
  void start(const Machine::Kernel& kernel, const Dispatcher::Job& job);
  // Charges all that lies before now, as any change of the prices or the shares requires.
  void mark_all();
  // After mark_all(), which must come before the engine gives up the kernel's counts.
  void close(const Machine::Kernel& kernel, Machine::KernelOutcome& outcome);
  void close_all();
  bool busy() const { return !accounts_.empty(); }

  // From now on. The clock may change after the call.
  void set_point(std::uint64_t core_hertz, unsigned powered_sms);
  unsigned powered_sms() const { return powered_sms_; }

  Time next_alarm() const;
  // Nothing else is due before `next_due`.
  void ring(Time next_due);

  Time busy_time() const { return closed_.time + (busy() ? now() - busy_since_ : 0); }
  void read_totals(Totals& totals);  // in an alarm, or before any kernel has counted

 private:
  struct Stretch {
    power::Energy energy;  // up to the mark
    Time marked;
    Counts counts;  // at the mark
    Time own_time = 0;
  };
  struct Peak {
    Time began;
    Time marked;
    double joules = 0;  // of this interval, up to the mark
    double worth = 0;   // of the counts at the mark, at the present prices
    double watts = 0;   // the most so far
  };
  struct Row {
    Stretch stretch;
    Time began;
    Cycle first_cycle;
    Counts counts;  // when it began
    std::uint64_t idle_before = 0;
  };
  struct Account {
    const Machine::Kernel* kernel;
    const Dispatcher::Job* job;  // null until it starts
    Stretch whole;
    Peak peak;
    Row row;
  };
  using Accounts = std::list<Account>;

  Time now() const { return parts_.engine.now(); }
  Cycle busy_cycles() const;
  const Counts& counts_of(const Account& account) const;
  Accounts::iterator find(const Machine::Kernel& kernel);
  void close(Accounts::iterator account, std::uint64_t idle);

  void mark(Stretch& stretch, const Counts& counts);
  void mark(Peak& peak, const Counts& counts) const;
  void end_interval(Peak& peak) const;
  void look_for_peaks(Time next_due);
  void stop_skipping();
  Cycle last_peak_edge(Time time) const;

  std::uint64_t idle_so_far(const Account& account) const;
  void write_row(Account& account, std::uint64_t idle);

  Parts parts_;
  Cycle sample_cycles_;
  std::vector<std::string> names_;
  std::vector<int> scheduler_cycles_;  // likewise by counter
  Counts no_counts_;
  Tariff tariff_;
  engine::CounterReader reader_;
  std::uint64_t core_hertz_;
  unsigned powered_sms_;
  Accounts accounts_;
  Totals closed_;
  Sample sample_;

  // The core's clock, but with an edge where the GPU became busy. Intervals are counted from there.
  engine::Clock grid_;
  Time busy_since_ = 0;
  Cycle first_edge_ = 0;
  Cycle next_row_ = 0;
  Cycle next_peak_ = 0;
  bool marked_ = false;    // since the last look for peaks
  bool skipping_ = false;  // over intervals in which nothing happens, up to next_peak_
};

}  // namespace simtlm::gpu
