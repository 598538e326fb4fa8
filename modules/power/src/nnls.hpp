#pragma once

#include <cstddef>
#include <vector>

namespace simtlm::power {

// A least-squares problem, as its normal equations.
class LeastSquares {
 public:
  explicit LeastSquares(std::size_t unknowns) : gram_(unknowns * unknowns), moment_(unknowns) {}

  // Adds weight * (row . x - target)^2 to what is minimised.
  void add(const std::vector<double>& row, double target, double weight);
  // Adds weight * (x[unknown] - target)^2.
  void pull(std::size_t unknown, double target, double weight);
  // The best x with no negative element. The problem must have full rank.
  std::vector<double> solve_non_negative() const;

 private:
  std::vector<double> gram_;
  std::vector<double> moment_;
};

}  // namespace simtlm::power
