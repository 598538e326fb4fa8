// Fits a model's coefficients, and its voltages, to measured watts.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "simtlm/power/model.hpp"

namespace simtlm::power {

// What the monitors count over some time, and what a real board drew meanwhile.
struct Observation {
  std::string benchmark;  // those of one name are held out together
  double watts = 0;
  double seconds = 0;
  double weight = 1;
  OperatingPoint point;
  std::vector<double> counts;  // in the order of Model::counters()
};

struct Fit {
  std::vector<double> values;  // in the order of Model::terms()
  VoltageCurve voltages;
  double pull = 0;   // towards the model's own values
  double error = 0;  // the mean of |predicted / measured - 1|
  // The same, with each benchmark predicted by coefficients fitted to others. Needs three.
  std::optional<double> held_out_error = {};
};

double predict_watts(const Model& model, const Observation& observation);

// Non-negative least squares on relative errors. A coefficient is also pulled towards its value in
// `model`, as hard as predicts held-out benchmarks best, so one that nothing measures stays.
Fit fit(const Model& model, const std::vector<Observation>& observations);

}  // namespace simtlm::power
