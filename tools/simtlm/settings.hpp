// A resolved platform, in the paths that its file and --set use.
#pragma once

#include <set>
#include <string>
#include <vector>

#include "simtlm/platform/platform.hpp"

namespace simtlm::cli {

struct Setting {
  std::string path;
  std::string value;  // empty if it has none
  std::string help;
  const engine::ParameterSpec* spec = nullptr;  // unless it is a clock or a key of every block
};

std::vector<Setting> settings_of(const platform::Platform& platform);

// Those that give any parameter its value, as they were named.
std::set<std::string> files_of(const platform::Platform& platform);

// "l2.out -> dram.in", once for all the instances.
std::vector<std::string> links_of(const platform::Platform& platform);

}  // namespace simtlm::cli
