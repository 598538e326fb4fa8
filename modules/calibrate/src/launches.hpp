// The launches of a profile and of a simulation, under the same counters.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

namespace simtlm::calibrate {

struct Counter {
  const char* name;                  // a field of the results, with dots for nesting
  std::vector<const char*> metrics;  // Nsight Compute's names and labels for it, best first
  bool is_count = true;
};

// In the order of the report.
const std::vector<Counter>& counters();

struct Launch {
  std::string kernel;  // as the file has it
  std::string grid;    // "(16, 16, 1)"; empty if the file does not say
  std::map<std::string, double> counters;
  // Only of a simulation.
  double seconds = 0;  // 0 unless it was timed
  std::uint64_t core_hertz = 0;
};

// Both throw InputError. `more` names further counters to read.
std::vector<Launch> read_profile(const std::string& file);
std::vector<Launch> read_stats(const std::string& file, std::vector<std::string> more = {});

}  // namespace simtlm::calibrate
