// A platform's energy model against a table of measured watts. docs/power.md gives the columns.
#pragma once

#include <string>
#include <vector>

#include "simtlm/gpu/run.hpp"
#include "simtlm/power/fit.hpp"

namespace simtlm::calibrate {

// All of these throw InputError.
power::Model load_power_model(const gpu::RunOptions& options);

// The loops in a file from `calibrate watts` are simulated, on the platform that has the model.
std::vector<power::Observation> read_observations(const std::vector<std::string>& files,
                                                  const power::Model& model,
                                                  const gpu::RunOptions& options);

// A platform that extends the given one, with coefficients fitted to the files.
std::string fit_power(const std::vector<std::string>& files, const gpu::RunOptions& base);

}  // namespace simtlm::calibrate
