// Reads a real GPU's power through NVML.
#pragma once

#include <string>
#include <vector>

namespace simtlm::calibrate {

// Runs a program that prints CSV as `microbench --steady` does: a row as each steady loop ends.
// Returns that CSV with each loop's watts, clocks and temperature, as means over the last third of
// the loop. Throws InputError.
std::string record_watts(const std::vector<std::string>& command);

}  // namespace simtlm::calibrate
