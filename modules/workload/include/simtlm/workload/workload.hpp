// A workload file: PTX, buffers, launches and expected results. See docs/workloads.md.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "simtlm/gpu/hardware.hpp"
#include "simtlm/gpu/run.hpp"

namespace simtlm::workload {

// Tells a workload from the other kinds of YAML file, by its keys.
bool is_workload(const std::string& file);

// Validates all that `run` would, and launches nothing. Throws InputError, except for instructions
// that cannot run, for each of which it returns a message.
std::vector<std::string> check(const std::string& file,
                               std::shared_ptr<const gpu::Hardware> hardware);

// Returns false after a wrong result or a failure of the device, which the observer has been told.
// Throws InputError, before the first launch, if the file is bad.
bool run(const std::string& file, std::shared_ptr<const gpu::Hardware> hardware,
         const gpu::RunOptions& options, gpu::Observer& observer);

}  // namespace simtlm::workload
