#include "commands.hpp"

#include <filesystem>
#include <new>

#include "simtlm/base/text.hpp"
#include "terminal.hpp"

namespace simtlm::cli {

bool is_yaml_name(const std::string& path) {
  const std::string extension = lowercase(std::filesystem::path(path).extension().string());
  return extension == ".yaml" || extension == ".yml";
}

int report_exception(const std::exception& error) {
  if (dynamic_cast<const InputError*>(&error) != nullptr) {
    say("error", error.what());
    return kBadInput;
  }
  if (dynamic_cast<const std::bad_alloc*>(&error) != nullptr) {
    say("error", "the host is out of memory");
  } else {
    say("internal error", error.what());
  }
  return kInternalError;
}

}  // namespace simtlm::cli
