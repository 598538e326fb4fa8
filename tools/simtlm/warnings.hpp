// What a platform that loads may still not do as its author expects.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "simtlm/gpu/hardware.hpp"

namespace simtlm::cli {

// Options of a gpgpusim.config that have no counterpart, and values for a policy that is not
// chosen.
std::vector<std::string> warnings_of(const gpu::Hardware& hardware);

// As gpu::load_hardware, and prints the warnings.
std::shared_ptr<const gpu::Hardware> load_aloud(const std::string& source,
                                                const std::vector<std::string>& overrides);

}  // namespace simtlm::cli
