#pragma once

#include <vector>

#include "simtlm/engine/parameters.hpp"
#include "simtlm/memory/dram_channel.hpp"

namespace simtlm::memory {

std::vector<engine::ParameterSpec> dram_parameters();
void check_dram(const engine::Parameters& parameters, unsigned instances);
DramSpec dram_spec(const engine::Parameters& parameters);

}  // namespace simtlm::memory
