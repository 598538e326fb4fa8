// A profile from Nsight Compute against the results of a simulation.
#pragma once

#include <cstddef>
#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

namespace simtlm::calibrate {

struct CounterError {
  std::string counter;
  std::size_t launches = 0;
  double card_mean = 0;
  double model_mean = 0;
  std::optional<double> mean_error;   // absolute and relative, where the card counted anything
  std::optional<double> correlation;  // Pearson's, unless either side is constant
};

class CounterComparison {
 public:
  // Pairs the n-th launch of a kernel and grid in `ncu --csv` output with the n-th in a --stats
  // file. Throws InputError.
  void add(const std::string& profile_file, const std::string& stats_file);

  std::vector<CounterError> errors() const;
  // The profiles' launches that the simulations lack.
  std::size_t unpaired() const { return unpaired_; }

 private:
  std::map<std::string, std::vector<std::pair<double, double>>> samples_;  // card's, model's
  std::size_t unpaired_ = 0;
};

}  // namespace simtlm::calibrate
