// Lawson and Hanson's active-set method, which Eigen has only after release 3.4.
#include "nnls.hpp"

#include <Eigen/Cholesky>

namespace simtlm::power {
namespace {

using Eigen::Index;
using Eigen::MatrixXd;
using Eigen::VectorXd;

// The unconstrained best over the free unknowns, with the others at zero.
VectorXd solve_free(MatrixXd gram, VectorXd moment, const std::vector<bool>& free) {
  for (Index i = 0; i < moment.size(); ++i) {
    if (free[i]) continue;
    gram.row(i).setZero();
    gram.col(i).setZero();
    gram(i, i) = 1;
    moment(i) = 0;
  }
  return gram.llt().solve(moment);
}

// Moves x towards `goal` until an unknown reaches zero, and binds that. True if x got there.
bool advance(VectorXd& x, const VectorXd& goal, std::vector<bool>& free) {
  double step = 1;
  Index blocking = -1;
  for (Index i = 0; i < x.size(); ++i) {
    if (!(goal(i) < 0) || x(i) / (x(i) - goal(i)) > step) continue;
    step = x(i) / (x(i) - goal(i));
    blocking = i;
  }
  x = (x + step * (goal - x)).cwiseMax(0.0);
  if (blocking < 0) return true;
  x(blocking) = 0;
  free[blocking] = false;
  return false;
}

}  // namespace

void LeastSquares::add(const std::vector<double>& row, double target, double weight) {
  for (std::size_t i = 0; i < row.size(); ++i) {
    const double weighted = weight * row[i];
    if (weighted == 0) continue;
    moment_[i] += weighted * target;
    for (std::size_t j = 0; j < row.size(); ++j) gram_[i * row.size() + j] += weighted * row[j];
  }
}

void LeastSquares::pull(std::size_t unknown, double target, double weight) {
  gram_[unknown * moment_.size() + unknown] += weight;
  moment_[unknown] += weight * target;
}

std::vector<double> LeastSquares::solve_non_negative() const {
  const auto size = Index(moment_.size());
  const MatrixXd gram = Eigen::Map<const MatrixXd>(gram_.data(), size, size);
  const VectorXd moment = Eigen::Map<const VectorXd>(moment_.data(), size);
  const double tolerance = 1e-13 * moment.cwiseAbs().maxCoeff();
  VectorXd x = VectorXd::Zero(size);
  std::vector<bool> free(size, true);  // most are, so this start saves most rounds
  // Rounding could make it cycle. Lawson and Hanson stop after as many rounds.
  for (Index round = 0; round < 3 * size; ++round) {
    while (!advance(x, solve_free(gram, moment, free), free)) continue;
    Index steepest = -1;
    double slope = tolerance;
    for (Index i = 0; i < size; ++i) {
      const double descent = moment(i) - gram.col(i).dot(x);
      if (free[i] || descent <= slope) continue;
      slope = descent;
      steepest = i;
    }
    if (steepest < 0) break;
    free[steepest] = true;
  }
  return {x.begin(), x.end()};
}

}  // namespace simtlm::power
