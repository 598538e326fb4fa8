// For writing a platform that extends another.
#pragma once

#include <algorithm>
#include <filesystem>
#include <string>

#include "simtlm/platform/platform.hpp"

namespace simtlm::calibrate {

inline std::string yaml_text(const std::string& text) {
  std::string yaml = "'";
  for (const char letter : text) yaml.append(letter == '\'' ? 2 : 1, letter);
  return yaml + "'";
}

// The value of `extends`: a shipped platform's name, or else a path that holds from anywhere.
inline std::string base_name(const std::string& source) {
  const std::vector<std::string> shipped = platform::shipped_names();
  if (std::count(shipped.begin(), shipped.end(), source) != 0) return source;
  return yaml_text(std::filesystem::absolute(source));
}

}  // namespace simtlm::calibrate
