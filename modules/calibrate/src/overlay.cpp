#include "simtlm/calibrate/overlay.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <map>

#include "rules.hpp"
#include "simtlm/calibrate/microbench.hpp"
#include "simtlm/gpu/hardware.hpp"
#include "yaml_text.hpp"

namespace simtlm::calibrate {
namespace {

constexpr int kMostTrials = 4;

struct Parameter {
  engine::Quantity quantity;
  double value;
  double min;
  double max;
};

std::optional<Parameter> find_parameter(const platform::Platform& platform,
                                        const std::string& path) {
  for (const auto& [name, hertz] : platform.clocks) {
    if (path == "clocks." + name) return {{engine::Quantity::frequency, double(hertz), 1e6, 1e11}};
  }
  for (const platform::BlockSpec& block : platform.specs) {
    if (path == block.path + ".count") {
      return {{engine::Quantity::count, double(block.instances), 1, 1e6}};
    }
    for (const engine::ParameterSpec& spec : block.type->parameters) {
      if (path != block.path + '.' + spec.name) continue;
      return {{spec.quantity, double(block.parameters.number(spec.name)), double(spec.min),
               double(spec.max)}};
    }
  }
  return std::nullopt;
}

// A value of the parameter, and the figure that the platform then shows.
struct Trial {
  double value;
  double figure;
};

bool agrees(const Rule& rule, double figure, double wanted) {
  const double error = std::abs(figure - wanted);
  if (rule.law == Law::offset) return error <= std::max(rule.slope / 2, 0.002 * wanted);
  return error <= (rule.law == Law::reported ? 0.002 : 0.02) * wanted;
}

// The nearest of 1, 2, 3, 4, 6, 8, 12, 16...
double round_lanes(double lanes) {
  const double power = std::exp2(std::floor(std::log2(std::max(lanes, 1.0))));
  return std::round(std::round(2 * lanes / power) * power / 2);
}

// An offset's slope is learnt from the last two trials, since clocks differ between blocks.
double next_value(const Rule& rule, const std::vector<Trial>& trials, double wanted) {
  const Trial& last = trials.back();
  if (rule.law == Law::reported) return std::round(wanted) * rule.step;
  if (rule.law != Law::offset) {
    const double value = last.value * wanted / last.figure;
    return rule.law == Law::lanes ? round_lanes(value) : std::round(value / rule.step) * rule.step;
  }
  double slope = rule.slope;
  if (trials.size() > 1) {
    const Trial& before = trials[trials.size() - 2];
    const double seen = (last.figure - before.figure) / (last.value - before.value) * rule.step;
    if (seen > 0) slope = seen;
  }
  return last.value + std::round((wanted - last.figure) / slope) * rule.step;
}

class Fitter {
 public:
  Fitter(const Readings& card, gpu::RunOptions base) : card_(card), options_(std::move(base)) {
    for (const auto& [path, value] : yaml_values(options_.overrides)) {
      write(path, value, "from --set");
    }
  }

  void copy_identity() {
    if (!card_.device.empty()) write("device.name", yaml_text(card_.device), "the card's own");
    if (const Reading* capability = card_.find("device.capability", "")) {
      const std::string version = fmt::format("{:.1f}", capability->value);
      write("device.compute_capability", version, "the card's own");
      options_.overrides.push_back("device.compute_capability=" + version);  // lowering follows it
    }
  }

  void fit(const Rule& rule) {
    const std::optional<Reading> wanted = figure_of(rule, card_);
    if (!wanted || wanted->value == 0) return;
    const std::string origin =
        fmt::format("{}{}{} is {:g} {}", wanted->benchmark, wanted->setting.empty() ? "" : " ",
                    wanted->setting, wanted->value, wanted->unit);
    try {
      if (wanted->value < 0) throw InputError("no platform shows a negative figure");
      fit_to(rule, wanted->value, origin);
    } catch (const InputError& refusal) {
      notes_ += fmt::format("# {} was left alone, though {}: {}\n", rule.parameter, origin,
                            refusal.what());
    }
  }

  std::string text() const {
    std::string text;
    for (const auto& [path, line] : lines_) text += line;
    return text + notes_;
  }

  // Runs on the base alone, and fails as a whole if that cannot be done.
  void measure_device() { readings_with(options_, "device"); }

 private:
  void fit_to(const Rule& rule, double wanted, const std::string& origin) {
    std::vector<Trial> trials = {{0, figure_with(options_, rule)}};
    if (agrees(rule, trials[0].figure, wanted)) return;
    const auto hardware = gpu::load_hardware(options_.platform, options_.overrides);
    const auto parameter = find_parameter(hardware->platform, rule.parameter);
    if (!parameter) throw InputError("the base has no such parameter");
    const auto spelt = [&](double value) {
      return engine::format_quantity(parameter->quantity, std::llround(value));
    };
    const auto with = [&](double value) {
      gpu::RunOptions options = options_;
      options.overrides.push_back(rule.parameter + '=' + spelt(value));
      return options;
    };

    trials[0].value = parameter->value;
    while (trials.size() <= kMostTrials && !agrees(rule, trials.back().figure, wanted)) {
      const double value = std::clamp(next_value(rule, trials, wanted),
                                      std::max(parameter->min, rule.least), parameter->max);
      const auto is_same = [&](const Trial& trial) { return trial.value == value; };
      if (std::any_of(trials.begin(), trials.end(), is_same)) break;
      trials.push_back({value, figure_with(with(value), rule)});
    }
    const Trial best = *std::min_element(trials.begin(), trials.end(), [&](Trial a, Trial b) {
      return std::abs(a.figure - wanted) < std::abs(b.figure - wanted);
    });
    if (best.value == parameter->value) {
      throw InputError(fmt::format("no value came nearer than the base's {:g}", best.figure));
    }
    options_ = with(best.value);
    write(rule.parameter, spelt(best.value),
          fmt::format("{}; the platform had {:g}, and has {:g}", origin, trials[0].figure,
                      best.figure));
  }

  double figure_with(const gpu::RunOptions& options, const Rule& rule) {
    const bool of_device = rule.benchmark.rfind("device.", 0) == 0;
    const auto figure =
        figure_of(rule, readings_with(options, of_device ? "device" : rule.benchmark));
    if (!figure || figure->value <= 0) throw InputError("the base shows no such figure");
    return figure->value;
  }

  const Readings& readings_with(const gpu::RunOptions& options, const std::string& benchmark) {
    const auto key = std::pair(options.overrides, benchmark);
    if (runs_.count(key) == 0) {
      Readings run = parse_readings(run_on_platform(options, {benchmark}), options.platform);
      require_same_units(card_, run);
      runs_[key] = std::move(run);
    }
    return runs_[key];
  }

  void write(const std::string& path, const std::string& value, const std::string& origin) {
    lines_[path] = fmt::format("{}: {}  # {}\n", path, value, origin);
  }

  const Readings& card_;
  gpu::RunOptions options_;  // with the values found so far
  std::map<std::pair<std::vector<std::string>, std::string>, Readings> runs_;
  std::map<std::string, std::string> lines_;
  std::string notes_;
};

}  // namespace

std::string fit_overlay(const Readings& card, const gpu::RunOptions& base) {
  gpu::load_hardware(base.platform, base.overrides);  // refuses a bad base before any run
  Fitter fitter(card, base);
  fitter.copy_identity();
  fitter.measure_device();
  for (const Rule& rule : rules()) fitter.fit(rule);
  return fmt::format(
      "# Fitted to {} by `simtlm calibrate overlay`. The base's other values agree with the card,\n"
      "# or are not measured.\nformat: 1\nextends: {}\ndescription: {}\n\n{}",
      std::filesystem::path(card.source).filename().string(), base_name(base.platform),
      yaml_text((card.device.empty() ? "A card" : card.device) + ", as measured"), fitter.text());
}

}  // namespace simtlm::calibrate
