// For writing a platform that extends another.
#pragma once

#include <algorithm>
#include <filesystem>
#include <map>
#include <string>

#include "simtlm/platform/platform.hpp"

namespace simtlm::calibrate {

inline std::string yaml_text(const std::string& text) {
  std::string yaml = "'";
  for (const char letter : text) yaml.append(letter == '\'' ? 2 : 1, letter);
  return yaml + "'";
}

// What says the same in a file as each --set does, by path.
inline std::map<std::string, std::string> yaml_values(const std::vector<std::string>& overrides) {
  std::map<std::string, std::string> values;
  std::string plugins;
  for (const std::string& change : overrides) {
    const std::string path = change.substr(0, change.find('='));
    const std::string value = change.substr(path.size() + 1);
    if (path == "plugins") {
      plugins += (plugins.empty() ? "" : ", ") + yaml_text(std::filesystem::absolute(value));
      values[path] = '[' + plugins + ']';
    } else {
      values[path] = value == "null" ? value : yaml_text(value);
    }
  }
  return values;
}

// The value of `extends`: a shipped platform's name, or else a path that holds from anywhere.
inline std::string base_name(const std::string& source) {
  const std::vector<std::string> shipped = platform::shipped_names();
  if (std::count(shipped.begin(), shipped.end(), source) != 0) return source;
  return yaml_text(std::filesystem::absolute(source));
}

}  // namespace simtlm::calibrate
