// Which benchmark shows each parameter of a platform.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "simtlm/calibrate/readings.hpp"

namespace simtlm::calibrate {

// How a figure follows its parameter.
enum class Law {
  reported,      // it is the parameter, in steps
  proportional,  // as far as nothing else limits it
  lanes,         // the same, where the parameter is a round number
  offset,        // plus a constant
};

struct Rule {
  std::string parameter;
  std::string benchmark;
  Law law;
  // The setting, or else one of the kinds of figure below.
  std::string point = {};
  double step = 1;   // in the parameter's own unit: hertz, bytes, picoseconds
  double slope = 1;  // of an offset: about how much a step adds to the figure
  double least = 0;  // where the parameter allows less than is sensible
};

constexpr const char* kBest = "best";  // the highest value at any setting
constexpr const char* kKnee = "knee";  // the footprint halfway from L1 to L2
constexpr const char* kPeak = "peak";  // the memory's bandwidth, from its clock and bus

// In the order of fitting: a figure may depend on earlier parameters.
const std::vector<Rule>& rules();

// The rule's figure, if the readings have it.
std::optional<Reading> figure_of(const Rule& rule, const Readings& readings);

}  // namespace simtlm::calibrate
