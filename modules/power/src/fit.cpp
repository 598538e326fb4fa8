#include "simtlm/power/fit.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>

#include "nnls.hpp"

namespace simtlm::power {
namespace {

using Values = std::vector<double>;

// The strongest suits starting values that are good to a half, against twenty benchmarks that each
// scatter by an eighth.
constexpr double kPulls[] = {3e-3, 1e-3, 3e-4, 1e-4, 1e-5, 1e-6, 1e-8, 1e-10};
constexpr double kDefaultPull = 1e-4;
constexpr std::size_t kLeastFolds = 3;
constexpr std::size_t kMostFolds = 32;
constexpr std::size_t kNoFold = kMostFolds;

double sum_of(const Values& values) { return std::accumulate(values.begin(), values.end(), 0.0); }

double dot(const Values& left, const Values& right) {
  return std::inner_product(left.begin(), left.end(), right.begin(), 0.0);
}

// The watts that one joule or watt of each coefficient stands for.
Values watts_per_unit(const Model& model, const Observation& seen, double chip_scale) {
  Values row;
  for (const Term& term : model.terms()) {
    const double count = term.counted() ? seen.counts[term.counter] : 0;
    row.push_back(term.exposure(count, seen.seconds, seen.point) / seen.seconds *
                  (term.on_chip ? chip_scale : 1));
  }
  return row;
}

// The unknowns are the coefficients in units of their starting values, and each row is divided by
// its watts. So all numbers are near 1, and all errors relative.
class Problem {
 public:
  Problem(const Model& model, const std::vector<Observation>& observations)
      : model_(model), observations_(observations), units_(model.terms().size(), 1) {
    std::map<std::string, std::size_t> benchmarks;
    for (const Observation& seen : observations) {
      folds_.push_back(benchmarks.emplace(seen.benchmark, benchmarks.size()).first->second %
                       kMostFolds);
      total_weight_ += seen.weight;
    }
    fold_count_ = std::min(benchmarks.size(), kMostFolds);
    set_voltages(model.voltages());
    choose_units();
    set_voltages(model.voltages());
  }

  void set_voltages(const VoltageCurve& curve) {
    rows_.clear();
    for (const Observation& seen : observations_) {
      const double ratio = curve.at(seen.point.core_hertz) / model_.nominal_volts();
      Values& row = rows_.emplace_back(watts_per_unit(model_, seen, ratio * ratio));
      for (std::size_t term = 0; term < row.size(); ++term) row[term] *= units_[term] / seen.watts;
    }
  }

  Values solve(double pull, std::size_t held_out = kNoFold) const {
    LeastSquares squares(start_.size());
    for (std::size_t i = 0; i < rows_.size(); ++i) {
      if (folds_[i] != held_out) squares.add(rows_[i], 1, weight_of(i));
    }
    for (std::size_t term = 0; term < start_.size(); ++term) squares.pull(term, start_[term], pull);
    return squares.solve_non_negative();
  }

  // The least that the squares can be.
  double cost(double pull) const {
    const Values x = solve(pull);
    double sum = 0;
    for (std::size_t i = 0; i < rows_.size(); ++i) {
      sum += weight_of(i) * std::pow(dot(rows_[i], x) - 1, 2);
    }
    for (std::size_t i = 0; i < x.size(); ++i) sum += pull * std::pow(x[i] - start_[i], 2);
    return sum;
  }

  // The share of the mean error that comes from one fold, or all of it.
  double error(const Values& x, std::size_t fold = kNoFold) const {
    double sum = 0;
    for (std::size_t i = 0; i < rows_.size(); ++i) {
      if (fold != kNoFold && folds_[i] != fold) continue;
      sum += weight_of(i) * std::abs(dot(rows_[i], x) - 1);
    }
    return sum;
  }

  bool can_hold_out() const { return fold_count_ >= kLeastFolds; }
  // Each fold's share of the mean error, under coefficients fitted to the other folds.
  Values held_out_errors(double pull) const {
    Values errors(fold_count_);
    for (std::size_t fold = 0; fold < fold_count_; ++fold) {
      errors[fold] = error(solve(pull, fold), fold);
    }
    return errors;
  }

  Values coefficients(Values x) const {
    for (std::size_t term = 0; term < x.size(); ++term) x[term] *= units_[term];
    return x;
  }

 private:
  double weight_of(std::size_t row) const { return observations_[row].weight / total_weight_; }

  // A coefficient that starts at zero gets the unit that is a tenth of the row it matters most to.
  void choose_units() {
    for (std::size_t term = 0; term < units_.size(); ++term) {
      const double value = model_.terms()[term].value;
      double most = 0;
      for (const Values& row : rows_) most = std::max(most, row[term]);
      if (value > 0 || most > 0) units_[term] = value > 0 ? value : 0.1 / most;
      start_.push_back(value / units_[term]);
    }
  }

  const Model& model_;
  const std::vector<Observation>& observations_;
  Values units_;
  Values start_;
  std::vector<Values> rows_;
  std::vector<std::size_t> folds_;
  std::size_t fold_count_ = 0;
  double total_weight_ = 0;
};

// Only ratios of voltages show in watts, so the point nearest the platform's clock stays.
std::size_t anchor_of(const Model& model) {
  const std::vector<VoltageCurve::Point>& points = model.voltages().points();
  const auto distance = [&](const VoltageCurve::Point& point) {
    return std::abs(double(point.hertz) - double(model.nominal_point().core_hertz));
  };
  return std::min_element(points.begin(), points.end(),
                          [&](auto left, auto right) { return distance(left) < distance(right); }) -
         points.begin();
}

// A compass search, in whole millivolts. A point moves together with all beyond it from the
// anchor, and the curve never falls. Leaves the result set in `problem`.
VoltageCurve fit_voltages(const Model& model, Problem& problem, double pull) {
  constexpr double kLowest = 0.3;
  constexpr double kHighest = 2;
  std::vector<VoltageCurve::Point> best = model.voltages().points();
  const std::size_t anchor = anchor_of(model);
  problem.set_voltages(VoltageCurve(best));
  double least = problem.cost(pull);
  const auto try_move = [&](std::size_t point, double volts) {
    std::vector<VoltageCurve::Point> moved = best;
    const auto [first, end] =
        point < anchor ? std::pair(std::size_t{0}, point + 1) : std::pair(point, moved.size());
    for (std::size_t i = first; i < end; ++i) {
      moved[i].volts = std::round((moved[i].volts + volts) * 1000) / 1000;
      if (moved[i].volts < kLowest || moved[i].volts > kHighest) return false;
    }
    const auto lower = [](auto left, auto right) { return left.volts < right.volts; };
    if (!std::is_sorted(moved.begin(), moved.end(), lower)) return false;
    problem.set_voltages(VoltageCurve(moved));
    const double cost = problem.cost(pull);
    if (!(cost < least * (1 - 1e-6))) return false;
    least = cost;
    best = std::move(moved);
    return true;
  };
  for (int millivolts = 32; millivolts > 0;) {
    bool moved = false;
    for (std::size_t point = 0; point < best.size(); ++point) {
      if (point == anchor) continue;
      moved |= try_move(point, millivolts / 1e3) || try_move(point, -millivolts / 1e3);
    }
    if (!moved) millivolts /= 2;
  }
  problem.set_voltages(VoltageCurve(best));
  return VoltageCurve(best);
}

// The strongest pull whose held-out error is within one standard error of the best pull's.
double choose_pull(const Problem& problem) {
  std::vector<Values> errors;
  for (const double pull : kPulls) errors.push_back(problem.held_out_errors(pull));
  const auto best = std::min_element(errors.begin(), errors.end(), [](auto& left, auto& right) {
    return sum_of(left) < sum_of(right);
  });
  const auto folds = double(best->size());
  auto chosen = errors.begin();
  for (; chosen != best; ++chosen) {
    Values excess(best->size());
    std::transform(chosen->begin(), chosen->end(), best->begin(), excess.begin(), std::minus());
    const double sum = sum_of(excess);
    if (sum * sum <= (folds * dot(excess, excess) - sum * sum) / (folds - 1)) break;
  }
  return kPulls[chosen - errors.begin()];
}

// With nearly one clock, a change of voltage would only stand in for a change of coefficients.
bool spans_clocks(const std::vector<Observation>& observations) {
  const auto [slowest, fastest] = std::minmax_element(
      observations.begin(), observations.end(), [](const auto& left, const auto& right) {
        return left.point.core_hertz < right.point.core_hertz;
      });
  return double(fastest->point.core_hertz) > 1.15 * double(slowest->point.core_hertz);
}

}  // namespace

double predict_watts(const Model& model, const Observation& observation) {
  Values values;
  for (const Term& term : model.terms()) values.push_back(term.value);
  const double scale = model.chip_scale(observation.point.core_hertz);
  return dot(watts_per_unit(model, observation, scale), values);
}

Fit fit(const Model& model, const std::vector<Observation>& observations) {
  Problem problem(model, observations);
  Fit result{{}, model.voltages(), kDefaultPull};
  const auto refit_voltages = [&] {
    if (spans_clocks(observations)) result.voltages = fit_voltages(model, problem, result.pull);
  };
  refit_voltages();
  if (problem.can_hold_out()) {
    result.pull = choose_pull(problem);
    refit_voltages();
    result.held_out_error = sum_of(problem.held_out_errors(result.pull));
  }
  const Values x = problem.solve(result.pull);
  result.error = problem.error(x);
  result.values = problem.coefficients(x);
  return result;
}

}  // namespace simtlm::power
