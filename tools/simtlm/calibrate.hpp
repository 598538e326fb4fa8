#pragma once

#include <functional>
#include <string>
#include <vector>

#include "simtlm/gpu/run.hpp"

namespace CLI {  // NOLINT(readability-identifier-naming)
class App;
}

namespace simtlm::cli {

// Runs the subcommand that was parsed, with the platform's options and the words after --.
using CalibrateAction =
    std::function<void(const gpu::RunOptions&, const std::vector<std::string>&)>;

// Gives `command` its subcommands. `add_platform` gives one of them the options of a platform.
CalibrateAction add_calibrate(CLI::App& command,
                              const std::function<void(CLI::App&)>& add_platform);

}  // namespace simtlm::cli
