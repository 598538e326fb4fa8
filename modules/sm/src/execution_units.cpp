#include "execution_units.hpp"

#include <string>

#include "simtlm/base/bits.hpp"
#include "simtlm/sm/blocks.hpp"

namespace simtlm::sm {
namespace {

using engine::Quantity;

struct UnitSpec {
  const char* lanes;    // by default
  const char* latency;  // null where the memories decide it
  bool optional;
};

// In the order of isa::Unit.
constexpr std::array<UnitSpec, isa::kUnits> kUnitSpecs = {{
    {"64", "4", false},
    {"64", "4", false},
    {"32", "8", true},
    {"64", "6", true},
    {"16", "18", false},
    {"16", "14", false},
    {"64", "16", true},
    {"0", "4", true},
    {"64", "8", false},
    {"32", nullptr, false},
}};

std::string key(unsigned unit, const char* name) {
  return std::string(isa::kUnitNames[unit]) + '.' + name;
}

// The unit whose pipelines `unit` uses.
unsigned host_of(const engine::Parameters& sm, unsigned unit) {
  return isa::Unit(unit) == isa::Unit::memory ? unit : sm.number(key(unit, "runs_on"));
}

}  // namespace

void ExecutionUnits::declare(std::vector<engine::ParameterSpec>& parameters) {
  std::string hosts = isa::kUnitNames[0];
  for (unsigned unit = 1; unit < unsigned(isa::Unit::memory); ++unit) {
    hosts += std::string("|") + isa::kUnitNames[unit];
  }
  for (unsigned unit = 0; unit < isa::kUnits; ++unit) {
    const UnitSpec& spec = kUnitSpecs[unit];
    parameters.push_back({key(unit, "lanes"), Quantity::count, spec.lanes, spec.optional ? 0U : 1U,
                          1024,
                          spec.optional ? "threads a cycle over the SM; 0 if it lacks the unit"
                                        : "threads a cycle over the SM"});
    parameters.push_back({key(unit, "shared"), Quantity::flag, "false", 0, 1,
                          "the lanes are one pipeline, not one for each scheduler"});
    if (spec.latency == nullptr) continue;
    parameters.push_back({key(unit, "latency"), Quantity::cycles, spec.latency, 1, 1000,
                          isa::Unit(unit) == isa::Unit::branch ? "from a taken branch to its target"
                                                               : "from issue to use"});
    parameters.push_back({key(unit, "runs_on"), Quantity::choice, isa::kUnitNames[unit], 0, 0,
                          "the unit whose pipelines it occupies, at its own rate", hosts});
  }
  parameters.push_back({"fp32.borrows_int", Quantity::flag, "false", 0, 1,
                        "its lanes include the integer unit's, which then serve both"});
}

void ExecutionUnits::check(const engine::Parameters& sm) {
  for (unsigned unit = 0; unit < isa::kUnits; ++unit) {
    const unsigned host = host_of(sm, unit);
    if (host_of(sm, host) != host) sm.refuse(key(unit, "runs_on"), "that unit runs on another");
    if (host != unit && sm.number(key(unit, "shared")) != 0) {
      sm.refuse(key(unit, "shared"), "the unit that it runs on decides that");
    }
  }
  if (sm.number("fp32.borrows_int") == 0) return;
  if (sm.number("fp32.lanes") <= sm.number("int.lanes")) {
    sm.refuse("fp32.borrows_int", "needs more fp32.lanes than int.lanes");
  }
  if (sm.text("fp32.runs_on") != "fp32" || sm.text("int.runs_on") != "int") {
    sm.refuse("fp32.borrows_int", "needs fp32 and int to have pipelines of their own");
  }
}

ExecutionUnits::ExecutionUnits(const engine::Parameters& sm, unsigned schedulers)
    : routes_(schedulers * isa::kUnits), pipe_free_(schedulers * isa::kUnits) {
  std::array<unsigned, isa::kUnits> hosts{};
  std::array<std::uint16_t, isa::kUnits> guests{};
  for (unsigned unit = 0; unit < isa::kUnits; ++unit) {
    hosts[unit] = host_of(sm, unit);
    guests[hosts[unit]] |= bit(unit);
  }
  const std::array<unsigned, isa::kUnits> lanes = unit_lanes_of(sm);
  for (unsigned unit = 0; unit < isa::kUnits; ++unit) {
    if (lanes[unit] == 0) continue;
    const unsigned pipes = sm.number(key(hosts[unit], "shared")) != 0 ? 1 : schedulers;
    const bool borrows = isa::Unit(unit) == isa::Unit::fp32 && sm.number("fp32.borrows_int") != 0;
    const unsigned own_lanes = lanes[unit] - (borrows ? lanes[unsigned(isa::Unit::integer)] : 0);
    const std::uint32_t interval = kCycleTicks * isa::kWarpSize * pipes / own_lanes;
    const std::uint16_t latency =
        kUnitSpecs[unit].latency == nullptr ? 1 : sm.number(key(unit, "latency"));
    for (unsigned scheduler = 0; scheduler < schedulers; ++scheduler) {
      const std::uint16_t pipe = scheduler % pipes * isa::kUnits + hosts[unit];
      routes_[scheduler * isa::kUnits + unit] = {interval, pipe, guests[hosts[unit]], latency,
                                                 borrows};
    }
  }
}

std::array<unsigned, isa::kUnits> unit_lanes_of(const engine::Parameters& sm) {
  std::array<unsigned, isa::kUnits> lanes{};
  for (unsigned unit = 0; unit < isa::kUnits; ++unit) lanes[unit] = sm.number(key(unit, "lanes"));
  return lanes;
}

}  // namespace simtlm::sm
