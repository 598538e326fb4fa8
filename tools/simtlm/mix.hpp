// The table of `simtlm check --mix`: each kernel's micro-ops, beside what its cubin has.
#pragma once

#include <string>
#include <vector>

#include "simtlm/binary/fatbin.hpp"
#include "simtlm/lower/module.hpp"

namespace simtlm::cli {

// Every kernel of the modules must be able to run. The containers may hold their cubins.
std::string mix_table(const std::vector<ptx::Module>& modules,
                      const std::vector<binary::Container>& containers,
                      const lower::Options& options);

}  // namespace simtlm::cli
