#include "simtlm/calibrate/counters.hpp"

#include <fmt/core.h>

#include <cmath>
#include <deque>

#include "launches.hpp"
#include "simtlm/base/demangle.hpp"
#include "simtlm/base/error.hpp"

namespace simtlm::calibrate {
namespace {

// A kernel's own name. ncu spells types in another way, and may leave out all the rest.
std::string own_name(const std::string& kernel) {
  std::string name = demangle(kernel);
  for (const std::string_view scope : {"(anonymous namespace)::", "<unnamed>::"}) {
    for (std::size_t at = 0; (at = name.find(scope)) != std::string::npos;) {
      name.erase(at, scope.size());
    }
  }
  name.resize(std::min(name.find_first_of("<("), name.size()));
  return name.substr(name.find_last_of(" :") + 1);
}

CounterError error_of(const std::string& counter,
                      const std::vector<std::pair<double, double>>& samples) {
  CounterError result{counter, samples.size(), 0, 0, {}, {}};
  for (const auto& [card, model] : samples) {
    result.card_mean += card;
    result.model_mean += model;
  }
  result.card_mean /= double(samples.size());
  result.model_mean /= double(samples.size());

  double errors = 0, counted = 0, covariance = 0, card_spread = 0, model_spread = 0;
  bool card_varies = false, model_varies = false;
  for (const auto& [card, model] : samples) {
    if (card != 0) {
      errors += std::abs(model / card - 1);
      ++counted;
    }
    covariance += (card - result.card_mean) * (model - result.model_mean);
    card_spread += std::pow(card - result.card_mean, 2);
    model_spread += std::pow(model - result.model_mean, 2);
    card_varies = card_varies || card != samples.front().first;
    model_varies = model_varies || model != samples.front().second;
  }
  if (counted > 0) result.mean_error = errors / counted;
  if (card_varies && model_varies) {
    result.correlation = covariance / std::sqrt(card_spread * model_spread);
  }
  return result;
}

}  // namespace

const std::vector<Counter>& counters() {
  // clang-format off
  static const std::vector<Counter> all = {
    {"time_s", {"gpu__time_duration.sum", "Duration"}, false},
    {"elapsed_cycles", {"gpc__cycles_elapsed.max", "sm__cycles_elapsed.max", "Elapsed Cycles"}},
    {"cycles", {"sm__cycles_active.max"}},
    {"warp_instructions", {"smsp__inst_executed.sum", "sm__inst_executed.sum", "Executed Instructions"}},
    {"active_lanes", {"smsp__thread_inst_executed_per_inst_executed.ratio", "Avg. Active Threads Per Warp"}, false},
    {"occupancy", {"sm__warps_active.avg.pct_of_peak_sustained_active", "Achieved Occupancy"}, false},
    {"registers", {"launch__registers_per_thread", "Registers Per Thread"}},
    {"l1.read_sectors", {"l1tex__t_sectors_pipe_lsu_mem_global_op_ld.sum"}},
    {"l1.read_misses", {"l1tex__t_sectors_pipe_lsu_mem_global_op_ld_lookup_miss.sum"}},
    {"l1.write_sectors", {"l1tex__t_sectors_pipe_lsu_mem_global_op_st.sum"}},
    {"l2.read_sectors", {"lts__t_sectors_srcunit_tex_op_read.sum", "lts__t_sectors_op_read.sum"}},
    {"l2.read_misses", {"lts__t_sectors_srcunit_tex_op_read_lookup_miss.sum", "lts__t_sectors_op_read_lookup_miss.sum"}},
    {"l2.write_sectors", {"lts__t_sectors_srcunit_tex_op_write.sum", "lts__t_sectors_op_write.sum"}},
    {"dram.read_bytes", {"dram__bytes_read.sum"}},
    {"dram.write_bytes", {"dram__bytes_write.sum"}},
    {"shared.requests", {"smsp__inst_executed_op_shared.sum"}},
    {"shared.wavefronts", {"l1tex__data_pipe_lsu_wavefronts_mem_shared.sum"}},
  };
  // clang-format on
  return all;
}

void CounterComparison::add(const std::string& profile_file, const std::string& stats_file) {
  const std::vector<Launch> profiled = read_profile(profile_file);
  const auto key_of = [&](const Launch& launch) {
    return own_name(launch.kernel) + (profiled.front().grid.empty() ? "" : " " + launch.grid);
  };
  std::map<std::string, std::deque<Launch>> simulated;
  for (const Launch& launch : read_stats(stats_file)) simulated[key_of(launch)].push_back(launch);

  std::size_t pairs = 0, values = 0;
  for (const Launch& card : profiled) {
    std::deque<Launch>& candidates = simulated[key_of(card)];
    if (candidates.empty()) continue;
    for (const auto& [name, value] : candidates.front().counters) {
      const auto measured = card.counters.find(name);
      if (measured == card.counters.end()) continue;
      samples_[name].emplace_back(measured->second, value);
      ++values;
    }
    candidates.pop_front();
    ++pairs;
  }
  if (pairs == 0) {
    throw InputError({profile_file},
                     fmt::format("{} has none of its launches, such as {}; are both of one program "
                                 "and input?",
                                 stats_file, key_of(profiled.front())));
  }
  if (values == 0) {
    throw InputError({profile_file}, fmt::format("it has no counter that {} has", stats_file));
  }
  unpaired_ += profiled.size() - pairs;
}

std::vector<CounterError> CounterComparison::errors() const {
  std::vector<CounterError> errors;
  for (const Counter& counter : counters()) {
    const auto found = samples_.find(counter.name);
    if (found != samples_.end()) errors.push_back(error_of(counter.name, found->second));
  }
  return errors;
}

}  // namespace simtlm::calibrate
