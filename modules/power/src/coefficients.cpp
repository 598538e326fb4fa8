#include "coefficients.hpp"

#include "simtlm/isa/micro_op.hpp"

namespace simtlm::power {
namespace {

using Basis = Term::Basis;

std::vector<Coefficient> model_coefficients() {
  return {
      {"board", Basis::time, "", "board", "fan, regulators and all else that is constant", false},
      {"leakage", Basis::sm_time, "", "leakage", "of each powered SM, with its share of the rest"},
      {"sm_cycle", Basis::sm_cycle, "", "clocks", "of each powered SM, busy or not"},
      {"dram_cycle", Basis::dram_cycle, "", "dram_background", "of all channels, busy or not",
       false},
  };
}

std::vector<Coefficient> issue_coefficients() {
  std::vector<Coefficient> all = {
      {"awake", Basis::counted_cycle, "awake_cycles", "leakage", "of a scheduler that has work"},
      {"awake_lane", Basis::counted_cycle, "awake_lane_cycles", "leakage",
       "the same, for each lane in use"},
      {"instruction", Basis::event, "instructions", "", "to fetch, decode and schedule one"},
      {"operand", Basis::event, "operands", "registers", "to read or write one lane's register"},
  };
  for (const std::string unit : isa::kUnitNames) {
    all.push_back({unit, Basis::event, unit + "_lanes", unit, "for one lane's pass through it"});
  }
  return all;
}

}  // namespace

std::vector<Coefficient> coefficients_of(const std::string& type) {
  if (type == kModelType) return model_coefficients();
  if (type == "issue_monitor") return issue_coefficients();
  if (type == "shared_monitor") {
    return {{"wavefront", Basis::event, "wavefronts", "", "for one pass through the banks"}};
  }
  if (type == "memory_monitor") return {{"byte", Basis::event, "bytes", "", "read or written"}};
  if (type == "host_monitor") {
    return {{"byte", Basis::event, "bytes", "", "read or written", false}};
  }
  if (type == "dram_monitor") {
    return {{"byte", Basis::event, "bytes", "", "read or written", false},
            {"activation", Basis::event, "activations", "", "to open and close a row", false}};
  }
  return {};
}

}  // namespace simtlm::power
