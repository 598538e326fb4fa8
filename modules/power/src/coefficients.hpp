// The coefficients of each block type: one table gives the parameters and the model's terms.
#pragma once

#include <string>
#include <vector>

#include "simtlm/power/model.hpp"

namespace simtlm::power {

constexpr const char* kModelType = "power_model";

struct Coefficient {
  std::string name;
  Term::Basis basis;
  std::string counter;    // of its monitor
  std::string component;  // empty for the monitor's own name
  std::string help;
  bool on_chip = true;
};

// Empty for a type that is not this module's.
std::vector<Coefficient> coefficients_of(const std::string& type);

}  // namespace simtlm::power
