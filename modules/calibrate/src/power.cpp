#include "simtlm/calibrate/power.hpp"

#include <fmt/format.h>

#include <cmath>

#include "simtlm/gpu/hardware.hpp"
#include "yaml_text.hpp"

namespace simtlm::calibrate {
namespace {

// Four digits, in whole femtojoules or microwatts.
std::string spell(const power::Term& term, double value) {
  constexpr std::array kEnergies = {"fJ", "pJ", "nJ"};
  constexpr std::array kPowers = {"uW", "mW", "W"};
  value = std::round(value * (term.in_watts() ? 1e6 : 1e15));
  std::size_t unit = 0;
  for (; value >= 1000 && unit + 1 < kPowers.size(); ++unit) value /= 1000;
  return fmt::format("{:.4g}{}", value, (term.in_watts() ? kPowers : kEnergies)[unit]);
}

std::string spell(const power::VoltageCurve& curve) {
  std::vector<std::string> points;
  for (const power::VoltageCurve::Point& point : curve.points()) {
    points.push_back(fmt::format("{:g}V at {:.9g}MHz", point.volts, double(point.hertz) / 1e6));
  }
  return fmt::format("[{}]", fmt::join(points, ", "));
}

}  // namespace

power::Model load_power_model(const gpu::RunOptions& options) {
  const auto hardware = gpu::load_hardware(options.platform, options.overrides);
  if (auto model = power::Model::of(hardware->platform)) return std::move(*model);
  throw InputError({hardware->platform.file}, "the platform has no power monitors");
}

std::string fit_power(const std::vector<std::string>& files, const gpu::RunOptions& base) {
  const power::Model model = load_power_model(base);
  const std::vector<power::Observation> observations = read_observations(files, model, base);
  const power::Fit fit = power::fit(model, observations);

  std::string text = fmt::format(
      "# Fitted to {} rows by `simtlm calibrate fit`, with a pull of {:g} to the base's values.\n"
      "# Mean error: {:.1f}%",
      observations.size(), fit.pull, 100 * fit.error);
  if (fit.held_out_error) {
    text += fmt::format(", and {:.1f}% on benchmarks held out", 100 * *fit.held_out_error);
  }
  text += fmt::format(".\nformat: 1\nextends: {}\n\n", base_name(base.platform));

  // By path, since a fitted value replaces one that --set gave.
  std::map<std::string, std::string> values = yaml_values(base.overrides);
  const std::string& first = model.terms().front().path;
  values[first.substr(0, first.rfind('.')) + ".voltages"] = spell(fit.voltages);
  for (std::size_t i = 0; i < fit.values.size(); ++i) {
    const power::Term& term = model.terms()[i];
    const std::string now = spell(term, fit.values[i]);
    const std::string before = spell(term, term.value);
    values[term.path] = now == before ? now : fmt::format("{}  # was {}", now, before);
  }
  for (const auto& [path, value] : values) text += fmt::format("{}: {}\n", path, value);
  return text;
}

}  // namespace simtlm::calibrate
