// The counters behind the rows of `calibrate watts`, which a card does not give.
#pragma once

#include "launches.hpp"
#include "simtlm/calibrate/readings.hpp"
#include "simtlm/gpu/run.hpp"

namespace simtlm::calibrate {

// Simulates the loops. For each row, gives the counts of a stretch of its loop, and the seconds
// that the card takes for as much work. Throws InputError.
std::vector<Launch> count_steady_loops(const Readings& card, const gpu::RunOptions& options,
                                       const std::vector<std::string>& counters);

}  // namespace simtlm::calibrate
