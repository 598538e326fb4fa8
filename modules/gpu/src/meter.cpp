#include "meter.hpp"

#include <algorithm>
#include <utility>

#include "counters.hpp"

namespace simtlm::gpu {
namespace {

// Peak power is the highest mean over this many cycles.
constexpr Cycle kPeakCycles = 500;

double seconds_of(Time span) { return double(span) / kSecond; }

std::vector<std::string> names_to_read(const platform::Platform& platform, bool all) {
  if (all) return counter_names(platform);
  const std::optional<power::Model> model = power::Model::of(platform);
  return model ? model->counters() : std::vector<std::string>();
}

}  // namespace

Meter::Meter(const Parts& parts, Cycle sample_cycles, bool governed)
    : parts_(parts),
      sample_cycles_(sample_cycles),
      names_(names_to_read(parts.hardware.platform, sample_cycles != 0 || governed)),
      no_counts_(names_.size()),
      tariff_(power::Model::of(parts.hardware.platform), names_),
      reader_(parts.engine, parts.gpu, names_),
      core_hertz_(parts.hardware.limits.core_hertz),
      powered_sms_(parts.hardware.limits.sm_count),
      grid_(core_hertz_) {
  for (const std::string& name : names_) scheduler_cycles_.push_back(scheduler_cycles_of(name));
  closed_.counts = no_counts_;
}

Cycle Meter::busy_cycles() const {
  return closed_.cycles + (busy() ? grid_.cycle_at(now()) - first_edge_ : 0);
}

const Meter::Counts& Meter::counts_of(const Account& account) const {
  return account.job != nullptr ? reader_.counts(account.job->slot) : no_counts_;
}

Meter::Accounts::iterator Meter::find(const Machine::Kernel& kernel) {
  return std::find_if(accounts_.begin(), accounts_.end(),
                      [&](const Account& account) { return account.kernel == &kernel; });
}

void Meter::open(const Machine::Kernel& kernel) {
  mark_all();
  if (!busy()) {
    grid_.restart(now());
    busy_since_ = now();
    first_edge_ = grid_.cycle_at(now());
    next_row_ = first_edge_ + sample_cycles_;
    next_peak_ = first_edge_ + kPeakCycles;
  }
  const Stretch fresh{tariff_.zero(), now(), no_counts_};
  accounts_.push_back(
      {&kernel, nullptr, fresh, {now(), now()}, {fresh, now(), busy_cycles(), no_counts_}});
}

void Meter::start(const Machine::Kernel& kernel, const Dispatcher::Job& job) {
  if (skipping_) stop_skipping();
  if (find(kernel) == accounts_.end()) open(kernel);
  find(kernel)->job = &job;
  reader_.follow(job.slot);
}

void Meter::close(const Machine::Kernel& kernel, Machine::KernelOutcome& outcome) {
  const auto account = find(kernel);
  end_interval(account->peak);
  outcome.energy_by_component = tariff_.by_name(account->whole.energy);
  outcome.peak_watts = account->peak.watts;
  outcome.own_time = account->whole.own_time;
  close(account, outcome.counters.at(kIdleStalls));
}

void Meter::close_all() {
  mark_all();
  while (busy()) close(accounts_.begin(), idle_so_far(accounts_.front()));
}

// All accounts are marked.
void Meter::close(Accounts::iterator account, std::uint64_t idle) {
  if (sample_cycles_ != 0) write_row(*account, idle);
  closed_.joules += power::total_of(account->whole.energy);
  for (std::size_t i = 0; i < names_.size(); ++i) closed_.counts[i] += account->whole.counts[i];
  if (accounts_.size() == 1) {
    closed_.time = busy_time();
    closed_.cycles = busy_cycles();
  }
  if (account->job != nullptr) reader_.forget(account->job->slot);
  accounts_.erase(account);
}

void Meter::set_point(std::uint64_t core_hertz, unsigned powered_sms) {
  if (core_hertz == core_hertz_ && powered_sms == powered_sms_) return;
  mark_all();
  if (core_hertz != core_hertz_) grid_.restart(now(), engine::Clock(core_hertz).period());
  core_hertz_ = core_hertz;
  powered_sms_ = powered_sms;
  tariff_.set_point(core_hertz, powered_sms);
  for (Account& account : accounts_) account.peak.worth = tariff_.joules_of(counts_of(account));
}

void Meter::read_totals(Totals& totals) {
  reader_.update();
  totals = closed_;
  totals.time = busy_time();
  totals.cycles = busy_cycles();
  for (const Account& account : accounts_) {
    const Counts& counts = counts_of(account);
    const Stretch& whole = account.whole;
    totals.joules +=
        power::total_of(whole.energy) + tariff_.joules_of(counts) -
        tariff_.joules_of(whole.counts) +
        tariff_.standing_watts() * seconds_of(now() - whole.marked) / double(accounts_.size());
    for (std::size_t i = 0; i < counts.size(); ++i) totals.counts[i] += counts[i];
  }
}

void Meter::mark_all() {
  if (!busy()) return;
  if (skipping_) stop_skipping();
  marked_ = true;
  reader_.update_all();
  for (Account& account : accounts_) {
    const Counts& counts = counts_of(account);
    mark(account.whole, counts);
    mark(account.peak, counts);
    if (sample_cycles_ != 0) mark(account.row.stretch, counts);
  }
}

void Meter::mark(Stretch& stretch, const Counts& counts) {
  const Time span = now() - std::exchange(stretch.marked, now());
  tariff_.charge(stretch.counts, counts, span, 1 / double(accounts_.size()), stretch.energy);
  stretch.own_time += span / accounts_.size();
  stretch.counts = counts;
}

void Meter::mark(Peak& peak, const Counts& counts) const {
  const double worth = tariff_.joules_of(counts);
  const double seconds = seconds_of(now() - std::exchange(peak.marked, now()));
  peak.joules += worth - std::exchange(peak.worth, worth) +
                 tariff_.standing_watts() * seconds / double(accounts_.size());
}

Time Meter::next_alarm() const {
  if (!busy()) return kNever;
  const Time row = sample_cycles_ != 0 ? grid_.time_of(next_row_) : kNever;
  return tariff_.has_model() ? std::min(row, grid_.time_of(next_peak_)) : row;
}

void Meter::ring(Time next_due) {
  if (!busy()) return;
  reader_.update();
  if (tariff_.has_model() && grid_.time_of(next_peak_) <= now()) look_for_peaks(next_due);
  if (sample_cycles_ == 0 || grid_.time_of(next_row_) > now()) return;
  next_row_ += sample_cycles_;
  for (Account& account : accounts_) {
    if (account.row.began == now()) continue;
    mark(account.row.stretch, counts_of(account));
    write_row(account, idle_so_far(account));
  }
}

void Meter::end_interval(Peak& peak) const {
  if (peak.began == now()) return;
  const double seconds = seconds_of(now() - std::exchange(peak.began, now()));
  peak.watts = std::max(peak.watts, std::exchange(peak.joules, 0) / seconds);
}

// After one whole interval in which nothing was counted, those up to the next event are the same,
// and need no look.
void Meter::look_for_peaks(Time next_due) {
  if (skipping_) return stop_skipping();
  bool quiet = !std::exchange(marked_, false);
  for (Account& account : accounts_) {
    const double worth = account.peak.worth;
    mark(account.peak, counts_of(account));
    end_interval(account.peak);
    quiet = quiet && account.peak.worth == worth;
  }
  next_peak_ += kPeakCycles;
  skipping_ = quiet && next_due >= grid_.time_of(next_peak_);
  if (skipping_) next_peak_ = last_peak_edge(next_due);
}

void Meter::stop_skipping() {
  skipping_ = false;
  const Cycle edge = last_peak_edge(now());
  next_peak_ = edge + kPeakCycles;
  for (Account& account : accounts_) account.peak.began = account.peak.marked = grid_.time_of(edge);
}

Cycle Meter::last_peak_edge(Time time) const {
  const Cycle edge = grid_.cycle_at(time + 1) - 1;
  return edge - (edge - first_edge_) % kPeakCycles;
}

// It stays a cycle behind, since a kernel's last instruction issues at its very end.
std::uint64_t Meter::idle_so_far(const Account& account) const {
  const Dispatcher::Job* job = account.job;
  if (job == nullptr || job->dispatched == 0) return 0;
  const Limits& limits = parts_.hardware.limits;
  const Cycle last = std::min(parts_.core.cycle_at(now()), parts_.dispatcher.last_cycle(*job));
  auto idle =
      std::int64_t(last - job->first_cycle - 1) * limits.sm_count * limits.schedulers_per_sm;
  const Counts& counts = counts_of(account);
  for (std::size_t i = 0; i < counts.size(); ++i) {
    idle -= scheduler_cycles_[i] * std::int64_t(counts[i]);
  }
  return std::max(idle, std::int64_t(account.row.idle_before));
}

// Its stretch is marked.
void Meter::write_row(Account& account, std::uint64_t idle) {
  Row& row = account.row;
  if (row.began == now() && row.counts == row.stretch.counts && idle == row.idle_before) return;
  sample_.launch = account.kernel->number;
  sample_.gpu = parts_.gpu;
  sample_.kernel = account.kernel->name;
  sample_.cycle = busy_cycles();
  sample_.cycles = sample_.cycle - std::exchange(row.first_cycle, sample_.cycle);
  sample_.time = now();
  sample_.duration = now() - std::exchange(row.began, now());
  sample_.core_hertz = core_hertz_;
  sample_.powered_sms = powered_sms_;
  sample_.energy = row.stretch.energy;
  std::fill(row.stretch.energy.begin(), row.stretch.energy.end(), 0);
  sample_.counts = row.stretch.counts;
  for (std::size_t i = 0; i < row.counts.size(); ++i) sample_.counts[i] -= row.counts[i];
  row.counts = row.stretch.counts;
  sample_.counts.push_back(idle - std::exchange(row.idle_before, idle));
  parts_.observer.sampled(sample_);
}

}  // namespace simtlm::gpu
