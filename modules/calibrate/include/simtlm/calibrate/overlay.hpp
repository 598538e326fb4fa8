// Turns a card's readings into a platform.
#pragma once

#include <string>

#include "simtlm/calibrate/readings.hpp"
#include "simtlm/gpu/run.hpp"

namespace simtlm::calibrate {

// A platform file that extends `base.platform` and its overrides. Each value is found by running
// the benchmark that shows it, until the platform agrees with the card. Throws InputError.
std::string fit_overlay(const Readings& card, const gpu::RunOptions& base);

}  // namespace simtlm::calibrate
