#include "simtlm/power/voltage.hpp"

#include <algorithm>
#include <sstream>

#include "simtlm/base/text.hpp"

namespace simtlm::power {

VoltageCurve::VoltageCurve(const engine::Parameters& model) {
  using engine::Quantity;
  constexpr const char* kName = "voltages";
  constexpr const char* kForm = "must be a list such as '0.7V at 800MHz, 0.9V at 1380MHz'";
  constexpr std::string_view kAt = " at ";
  const Place& place = model.values().at(kName).place;
  std::istringstream list(model.text(kName));
  for (std::string item; std::getline(list, item, ',');) {
    const std::size_t at = lowercase(item).find(kAt);
    if (at == item.npos) model.refuse(kName, kForm);
    const Point point{
        parse_quantity(Quantity::frequency, item.substr(at + kAt.size()), "a clock", place),
        double(parse_quantity(Quantity::voltage, item.substr(0, at), "a voltage", place)) / 1000};
    if (point.volts < 0.1 || point.volts > 5) model.refuse(kName, "must stay from 0.1V to 5V");
    if (!points_.empty() &&
        (point.hertz <= points_.back().hertz || point.volts < points_.back().volts)) {
      model.refuse(kName, "its clocks must rise, and its voltages must not fall");
    }
    points_.push_back(point);
  }
  if (points_.empty()) model.refuse(kName, kForm);
}

double VoltageCurve::at(std::uint64_t hertz) const {
  const auto above = std::find_if(points_.begin(), points_.end(),
                                  [&](const Point& point) { return point.hertz > hertz; });
  if (above == points_.begin()) return above->volts;
  const Point& below = *(above - 1);
  if (above == points_.end()) return below.volts;
  return below.volts + (above->volts - below.volts) * double(hertz - below.hertz) /
                           double(above->hertz - below.hertz);
}

}  // namespace simtlm::power
