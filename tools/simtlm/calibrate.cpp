#include "calibrate.hpp"

#include <fmt/core.h>

#include <CLI/CLI.hpp>
#include <cmath>
#include <optional>

#include "commands.hpp"
#include "option_kinds.hpp"
#include "output_file.hpp"
#include "run_options.hpp"
#include "simtlm/base/text.hpp"
#include "simtlm/calibrate/counters.hpp"
#include "simtlm/calibrate/microbench.hpp"
#include "simtlm/calibrate/overlay.hpp"
#include "simtlm/calibrate/power.hpp"
#include "simtlm/calibrate/watts.hpp"
#include "terminal.hpp"
#include "warnings.hpp"

namespace simtlm::cli {
namespace {

struct Request {
  gpu::RunOptions options;
  bool names_platform = false;
  Words operands;
  Words program;
  Words stats_files;
  std::string out;
  std::string seconds;
  bool on_gpu = false;
  bool full = false;
};

calibrate::Readings read_readings(const std::string& file) {
  return calibrate::parse_readings(read_file(file), file);
}

std::string percent(std::optional<double> share, const char* sign = "") {
  return share ? fmt::format(fmt::runtime(fmt::format("{{:{}.1f}}%", sign)), 100 * *share) : "-";
}

std::string run_benchmarks(const Request& request) {
  if (request.on_gpu && request.names_platform) {
    throw InputError("--gpu runs on the real card, so it cannot go with --platform or --set");
  }
  Words arguments = request.operands;
  // On a card the quick suite is too short to time, and the full one takes seconds.
  if (request.full || request.on_gpu) arguments.emplace_back("--full");
  return request.on_gpu ? calibrate::run_on_gpu(arguments)
                        : calibrate::run_on_platform(request.options, arguments);
}

std::string compare(const Request& request) {
  const Words& files = request.operands;
  if (files.size() != (request.names_platform ? 1 : 2)) {
    throw InputError(
        "expected 'simtlm calibrate compare CARD.csv' and then either a second file or --platform");
  }
  const calibrate::Readings card = read_readings(files[0]);
  const calibrate::Readings model =
      files.size() == 2 ? read_readings(files[1])
                        : calibrate::parse_readings(calibrate::run_on_platform(request.options, {}),
                                                    request.options.platform);
  std::vector<Row> rows = {{"Benchmark", "Setting", "Card", "Platform", "Unit", "Error"}};
  double sum = 0;
  std::size_t count = 0;
  for (const calibrate::Difference& each : calibrate::compare(card, model)) {
    rows.push_back({each.card.benchmark, each.card.setting, fmt::format("{:g}", each.card.value),
                    fmt::format("{:g}", each.model), each.card.unit, percent(each.error(), "+")});
    const std::optional<double> error = each.error();
    if (!error || each.card.benchmark.rfind("device.", 0) == 0) continue;
    sum += std::abs(*error);
    ++count;
  }
  return tabulate(rows, "<<>><>") +
         fmt::format(
             "Mean absolute error: {} over {} points. Only the card has {} more, and only the "
             "platform {}.\n",
             percent(count > 0 ? std::optional(sum / double(count)) : std::nullopt), count,
             card.rows.size() + 1 - rows.size(), model.rows.size() + 1 - rows.size());
}

std::string overlay(const Request& request) {
  if (request.operands.size() != 1 || !request.names_platform) {
    throw InputError("expected 'simtlm calibrate overlay CARD.csv --platform BASE'");
  }
  return calibrate::fit_overlay(read_readings(request.operands[0]), request.options);
}

std::string watts(const Request& request) {
  if (!request.program.empty()) {
    if (!request.operands.empty() || !request.seconds.empty()) {
      throw InputError("names and --seconds are for the microbenchmarks' loops, not for a program");
    }
    return calibrate::record_watts(request.program);
  }
  Words command = {calibrate::microbench_path(), "--steady",
                   request.seconds.empty() ? "3" : request.seconds};
  command.insert(command.end(), request.operands.begin(), request.operands.end());
  return calibrate::record_watts(command);
}

std::string counters(const Request& request) {
  if (request.operands.empty() || request.operands.size() != request.stats_files.size()) {
    throw InputError(
        "expected 'simtlm calibrate counters PROFILE.csv --stats FILE.json', with one --stats for "
        "each profile");
  }
  calibrate::CounterComparison comparison;
  for (std::size_t i = 0; i < request.operands.size(); ++i) {
    comparison.add(request.operands[i], request.stats_files[i]);
  }
  if (comparison.unpaired() > 0) {
    say("warning",
        fmt::format("{} of the profiled launches were not simulated", comparison.unpaired()));
  }
  std::vector<Row> rows = {{"Counter", "Launches", "Card", "Platform", "Error", "Correlation"}};
  for (const calibrate::CounterError& each : comparison.errors()) {
    rows.push_back({each.counter, std::to_string(each.launches),
                    fmt::format("{:.6g}", each.card_mean), fmt::format("{:.6g}", each.model_mean),
                    percent(each.mean_error),
                    each.correlation ? fmt::format("{:.3f}", *each.correlation) : "-"});
  }
  return tabulate(rows, "<>>>>>");
}

std::string fit(const Request& request) {
  return calibrate::fit_power(request.operands, request.options);
}

std::string price(const Request& request) {
  const power::Model model = calibrate::load_power_model(request.options);
  const auto observations = calibrate::read_observations(request.operands, model, request.options);
  const auto count = double(observations.size());
  double mean_watts = 0;
  for (const power::Observation& seen : observations) mean_watts += seen.watts / count;
  std::vector<Row> rows = {{"Benchmark", "Card W", "Platform W", "Error"}};
  double error = 0;
  double error_of_mean = 0;
  for (const power::Observation& seen : observations) {
    const double watts = power::predict_watts(model, seen);
    rows.push_back({seen.benchmark, fmt::format("{:.1f}", seen.watts), fmt::format("{:.1f}", watts),
                    percent(watts / seen.watts - 1, "+")});
    error += std::abs(watts / seen.watts - 1) / count;
    error_of_mean += std::abs(mean_watts / seen.watts - 1) / count;
  }
  return tabulate(rows, "<>>>") + fmt::format("Mean error: {}. Always guessing the mean: {}.\n",
                                              percent(error), percent(error_of_mean));
}

struct Subcommand {
  const char* name;
  const char* help;
  const char* operands;
  const char* operands_help;
  bool takes_platform;
  std::string (*run)(const Request&);  // returns what to print
};

// clang-format off
constexpr std::array kSubcommands = {
  Subcommand{"run", "Run the microbenchmarks on a platform or a real GPU, and print CSV",
             "NAME", "Only the benchmarks whose names start so", true, run_benchmarks},
  Subcommand{"compare", "Print a card's results beside a platform's",
             "FILE", "The card's results; then the platform's, unless --platform is to run them", true, compare},
  Subcommand{"overlay", "Print a platform that extends another and agrees with a card's results",
             "FILE", "The card's results", true, overlay},
  Subcommand{"counters", "Compare Nsight Compute's counters with a simulation's",
             "PROFILE", "The output of ncu --csv", false, counters},
  Subcommand{"watts", "Record a real GPU's power under steady loops, and print CSV",
             "NAME", "Only the loops whose names start so; or else: -- PROGRAM [ARG...]", false, watts},
  Subcommand{"fit", "Print a platform that extends another, with power coefficients fitted to watts",
             "FILE", "The output of 'watts'; or CSV of watts with counts, or with --stats files", true, fit},
  Subcommand{"price", "Print measured watts beside those that a platform's coefficients give",
             "FILE", "As for fit", true, price},
};
// clang-format on

void add_own_options(CLI::App& command, Request& request) {
  CLI::App& run = *command.get_subcommand("run");
  run.add_flag("--gpu", request.on_gpu, "Run on this machine's first GPU, not on a platform");
  run.add_flag("--full", request.full,
               "Longer runs and more points; slow on a platform, and implied by --gpu");
  add_list(*command.get_subcommand("counters"), "--stats", "FILE", request.stats_files,
           "The simulation's results, one for each profile");
  command.get_subcommand("watts")
      ->add_option("--seconds", request.seconds, "How long each loop runs (default: 3)")
      ->type_name("S");
}

// The file is checked before the work, which may take minutes.
void perform(const Subcommand& subcommand, const Request& request) {
  if (!request.program.empty() && subcommand.run != watts) {
    throw InputError(fmt::format("unexpected argument '{}'", request.program.front()));
  }
  for (const Words& inputs : {request.operands, request.stats_files, {request.options.platform}}) {
    for (const std::string& input : inputs) {
      if (std::error_code missing; std::filesystem::equivalent(input, request.out, missing)) {
        throw InputError(fmt::format("--out would overwrite the input '{}'", input));
      }
    }
  }
  std::optional<OutputFile> file;
  if (!request.out.empty()) file.emplace(request.out);
  const std::string text = subcommand.run(request);
  const auto print = [&](std::FILE* stream) { std::fputs(text.c_str(), stream); };
  file ? file->write(print) : print(stdout);
}

}  // namespace

Action add_calibrate(CLI::App& command) {
  command.footer("Exit status: 2 for bad input, or if the benchmarks cannot run");
  const auto request = std::make_shared<Request>();
  for (const Subcommand& subcommand : kSubcommands) {
    CLI::App& app = *command.add_subcommand(subcommand.name, subcommand.help);
    add_operands(app, subcommand.operands, request->operands, subcommand.operands_help);
    add_file(app, "--out", request->out, "Write this file, not standard output");
    if (subcommand.takes_platform) add_platform(app, request->options);
  }
  add_own_options(command, *request);

  return [&command, request](const Words& program) {
    gpu::RunOptions& options = request->options;
    options.threads = default_threads();
    request->program = program;
    for (const Subcommand& subcommand : kSubcommands) {
      const CLI::App& app = *command.get_subcommand(subcommand.name);
      if (!app) continue;
      request->names_platform =
          subcommand.takes_platform && app.count("--platform") + app.count("--set") > 0;
      if (request->names_platform) load_aloud(options.platform, options.overrides);
      perform(subcommand, *request);
      return 0;
    }
    std::fputs(command.help("simtlm").c_str(), stderr);
    return kBadInput;
  };
}

}  // namespace simtlm::cli
