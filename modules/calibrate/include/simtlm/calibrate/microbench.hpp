// Runs kernels/micro/microbench.cu, and returns the CSV that it prints. All throw InputError.
#pragma once

#include <string>
#include <vector>

#include "simtlm/gpu/run.hpp"

namespace simtlm::calibrate {

// The program, in libexec/simtlm of a build tree or an installed one.
std::string microbench_path();

// Of the options, this uses the platform, its overrides and the threads. The running program must
// be the simtlm command. The results of the run go to `stats_file`, if one is named.
std::string run_on_platform(const gpu::RunOptions& options,
                            const std::vector<std::string>& arguments,
                            const std::string& stats_file = "");

// On the first GPU that CUDA finds.
std::string run_on_gpu(const std::vector<std::string>& arguments);

}  // namespace simtlm::calibrate
