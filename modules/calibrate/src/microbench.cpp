#include "simtlm/calibrate/microbench.hpp"

#include <fmt/core.h>

#include <filesystem>

#include "simtlm/base/child.hpp"
#include "simtlm/base/error.hpp"

namespace simtlm::calibrate {
namespace {

namespace fs = std::filesystem;

constexpr const char* kProgram = "libexec/simtlm/microbench";

fs::path own_program() { return fs::read_symlink("/proc/self/exe"); }

std::string run(std::vector<std::string> command, const std::vector<std::string>& arguments) {
  command.push_back(microbench_path());
  command.insert(command.end(), arguments.begin(), arguments.end());
  return Child(command).finish();
}

}  // namespace

std::string microbench_path() {
  const fs::path path = own_program().parent_path().parent_path() / kProgram;
  if (std::error_code missing; exists(path, missing)) return path;
  throw InputError({path},
                   "the microbenchmarks are not there; they are built with a CUDA toolkit, and not "
                   "as a subproject");
}

std::string run_on_platform(const gpu::RunOptions& options,
                            const std::vector<std::string>& arguments,
                            const std::string& stats_file) {
  std::vector<std::string> command = {own_program(), "run", "--platform=" + options.platform,
                                      fmt::format("--threads={}", options.threads)};
  for (const std::string& change : options.overrides) command.push_back("--set=" + change);
  if (!stats_file.empty()) command.push_back("--stats=" + stats_file);
  command.emplace_back("--");
  return run(command, arguments);
}

std::string run_on_gpu(const std::vector<std::string>& arguments) { return run({}, arguments); }

}  // namespace simtlm::calibrate
