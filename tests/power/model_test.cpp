#include "simtlm/power/model.hpp"

#include <gmock/gmock.h>

#include <algorithm>

#include "simtlm/gpu/hardware.hpp"
#include "simtlm/power/fit.hpp"

namespace simtlm::power {
namespace {

using Counts = std::map<std::string, std::uint64_t>;
using Strings = std::vector<std::string>;

constexpr std::uint64_t kMHz = 1'000'000;

// v100's 80 SMs at round clocks. Every coefficient is zero, but for those in `overrides`.
Model model_with(const Strings& overrides) {
  Strings all = {"clocks.core=1GHz", "clocks.dram=500MHz", "power.nominal_voltage=1V",
                 "power.voltages=0.5V at 500MHz, 1V at 1GHz"};
  const Model shipped = Model::of(gpu::load_hardware("v100", {})->platform).value();
  for (const Term& term : shipped.terms()) {
    all.push_back(term.path + (term.in_watts() ? "=0W" : "=0pJ"));
  }
  all.insert(all.end(), overrides.begin(), overrides.end());
  return Model::of(gpu::load_hardware("v100", all)->platform).value();
}

TEST(Model, PricesEachKindOfTermAsTheEquationsSay) {
  const struct {
    const char* setting;
    const char* counter;
    const char* component;
    double nominal;  // joules for a million counts in a millisecond
    double halved;   // at half the clock, half the voltage and half the SMs
  } cases[] = {
      {"power.board=10W", "", "board", 10e-3, 10e-3},
      {"power.leakage=100mW", "", "leakage", 8e-3, 1e-3},
      {"power.sm_cycle=100pJ", "", "clocks", 8e-3, 0.5e-3},
      {"power.dram_cycle=2nJ", "", "dram_background", 1e-3, 1e-3},
      {"power.issue.awake=1W", "power.issue.awake_cycles", "leakage", 1e-3, 0.5e-3},
      {"power.issue.awake_lane=1W", "power.issue.awake_lane_cycles", "leakage", 1e-3, 0.5e-3},
      {"power.issue.instruction=4nJ", "power.issue.instructions", "issue", 4e-3, 1e-3},
      {"power.issue.operand=4pJ", "power.issue.operands", "registers", 4e-6, 1e-6},
      {"power.issue.fp64=4pJ", "power.issue.fp64_lanes", "fp64", 4e-6, 1e-6},
      {"power.shared.wavefront=4pJ", "power.shared.wavefronts", "shared", 4e-6, 1e-6},
      {"power.l2.byte=4pJ", "power.l2.bytes", "l2", 4e-6, 1e-6},
      {"power.dram.byte=4pJ", "power.dram.bytes", "dram", 4e-6, 4e-6},
      {"power.dram.activation=4pJ", "power.dram.activations", "dram", 4e-6, 4e-6},
      {"power.pcie.byte=4pJ", "power.pcie.bytes", "pcie", 4e-6, 4e-6},
  };
  for (const auto& each : cases) {
    const Model model = model_with({each.setting});
    for (const auto& [point, joules] :
         {std::pair(model.nominal_point(), each.nominal),
          std::pair(OperatingPoint{500 * kMHz, 500 * kMHz, 40}, each.halved)}) {
      Energy energy = model.zero();
      model.add_activity(Counts{{each.counter, 1'000'000}}, point, energy);
      model.add_standing(1000 * kMicrosecond, point, 1, energy);
      EXPECT_NEAR(model.by_name(energy).at(each.component) / joules, 1, 1e-12) << each.setting;
      EXPECT_NEAR(total_of(energy) / joules, 1, 1e-12) << each.setting;
    }
  }
}

TEST(Model, VoltageIsStraightBetweenPointsAndLevelBeyond) {
  const VoltageCurve curve({{100, 0.6}, {200, 0.7}, {400, 1.1}});
  for (const auto& [hertz, volts] :
       {std::pair(1, 0.6), {100, 0.6}, {150, 0.65}, {200, 0.7}, {350, 1.0}, {900, 1.1}}) {
    EXPECT_DOUBLE_EQ(curve.at(hertz), volts) << hertz;
  }
}

TEST(Model, EveryShippedPlatformHasOne) {
  for (const std::string& name : platform::shipped_names()) {
    const std::optional<Model> model = Model::of(gpu::load_hardware(name, {})->platform);
    ASSERT_TRUE(model) << name;
    EXPECT_THAT(model->components(), testing::IsSupersetOf({"fp32", "shared", "l1", "network", "l2",
                                                            "dram", "pcie", "leakage", "board"}))
        << name;
  }
}

// One second, with so many billions of each counter.
Observation observed(const Model& model, const std::map<std::string, double>& billions,
                     double watts, std::uint64_t mhz = 1000) {
  Observation seen{testing::PrintToString(billions), watts, 1, 1, model.nominal_point(), {}};
  seen.point.core_hertz = mhz * kMHz;
  for (const std::string& counter : model.counters()) {
    seen.counts.push_back(billions.count(counter) != 0 ? billions.at(counter) * 1e9 : 0);
  }
  return seen;
}

double fitted(const Model& model, const Fit& fit, const std::string& path) {
  const std::vector<Term>& terms = model.terms();
  const auto is_it = [&](const Term& term) { return term.path == path; };
  return fit.values.at(std::find_if(terms.begin(), terms.end(), is_it) - terms.begin());
}

constexpr const char* kL2 = "power.l2.bytes";
constexpr const char* kDram = "power.dram.bytes";

TEST(Fit, RecoversCoefficientsAndVoltageFromExactWatts) {
  const Model model = model_with({"power.board=10W", "power.l2.byte=5pJ", "power.l1.byte=7pJ"});
  std::vector<Observation> rows;
  // 40 W, 20 pJ a byte of L2 at 1 V, 100 pJ a byte of DRAM, and 0.8 V at 500 MHz.
  for (const auto& [l2, dram] : {std::pair(0, 0), {1000, 0}, {3000, 100}, {500, 500}, {0, 800}}) {
    for (const auto& [mhz, volts] : {std::pair(500, 0.8), {1000, 1.0}}) {
      const double watts = 40 + 0.02 * l2 * volts * volts + 0.1 * dram;
      rows.push_back(observed(model, {{kL2, l2}, {kDram, dram}}, watts, mhz));
    }
  }
  const Fit result = fit(model, rows);
  EXPECT_NEAR(fitted(model, result, "power.l2.byte"), 20e-12, 0.1e-12);
  EXPECT_NEAR(fitted(model, result, "power.dram.byte"), 100e-12, 0.5e-12);
  EXPECT_NEAR(result.voltages.at(500 * kMHz), 0.8, 0.003);
  EXPECT_EQ(result.voltages.at(1000 * kMHz), 1);
  EXPECT_NEAR(fitted(model, result, "power.l1.byte"), 7e-12, 1e-18);  // which no row measures
  EXPECT_LT(result.held_out_error.value(), 0.005);
}

// Watts that fall as traffic grows would need a negative energy. With that at zero, the constant c
// that minimises the sum of (c / w - 1)^2 is sum(1 / w) / sum(1 / w^2).
TEST(Fit, StopsAtZeroAndRefitsTheRest) {
  const Model model = model_with({"power.board=60W"});
  const Fit result = fit(model, {observed(model, {}, 100), observed(model, {{kDram, 100}}, 50)});
  EXPECT_EQ(fitted(model, result, "power.dram.byte"), 0);
  EXPECT_NEAR(fitted(model, result, "power.board"), 60, 1e-6);
  EXPECT_NEAR(result.error, (0.4 + 0.2) / 2, 1e-6);
  EXPECT_FALSE(result.held_out_error);
}

}  // namespace
}  // namespace simtlm::power
