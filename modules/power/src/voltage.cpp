#include "simtlm/power/voltage.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "simtlm/base/text.hpp"

namespace simtlm::power {

VoltageCurve::VoltageCurve(const engine::Parameters& model) {
  using engine::Quantity;
  constexpr std::string_view kAt = " at ";
  for (const engine::Parameters::Item& item : model.items("voltages")) {
    const auto refusal = [&](const char* why) {
      return InputError(item.place, fmt::format("the curve has '{}', but {}", item.text, why));
    };
    const std::size_t at = lowercase(item.text).find(kAt);
    if (at == std::string::npos) throw refusal("needs points such as '0.9V at 1380MHz'");
    const std::uint64_t millivolts =
        parse_quantity(Quantity::voltage, item.text.substr(0, at), "a voltage", item.place);
    const std::uint64_t hertz = parse_quantity(
        Quantity::frequency, item.text.substr(at + kAt.size()), "a clock", item.place);
    const double volts = double(millivolts) / 1000;
    if (volts < 0.1 || volts > 5) throw refusal("must stay from 0.1V to 5V");
    if (!points_.empty() && (hertz <= points_.back().hertz || volts < points_.back().volts)) {
      throw refusal("its clocks must rise, and its voltages must not fall");
    }
    points_.push_back({hertz, volts});
  }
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
