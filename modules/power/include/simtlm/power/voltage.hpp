#pragma once

#include <cstdint>
#include <utility>
#include <vector>

#include "simtlm/engine/parameters.hpp"

namespace simtlm::power {

// The chip's supply against its core clock: straight between points, and level beyond the ends.
class VoltageCurve {
 public:
  struct Point {
    std::uint64_t hertz;
    double volts;
  };

  explicit VoltageCurve(std::vector<Point> points) : points_(std::move(points)) {}
  // From the list `voltages`, of items such as "0.9V at 1380MHz". Throws InputError.
  explicit VoltageCurve(const engine::Parameters& model);

  double at(std::uint64_t hertz) const;
  const std::vector<Point>& points() const { return points_; }

 private:
  std::vector<Point> points_;  // by rising clock
};

}  // namespace simtlm::power
