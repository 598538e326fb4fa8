#include "simtlm/base/error.hpp"

namespace simtlm {

std::string Place::text() const {
  std::string result = file;
  if (line != 0) result += ':' + std::to_string(line);
  if (line != 0 && column != 0) result += ':' + std::to_string(column);
  return result;
}

InputError::InputError(const Place& place, const std::string& message)
    : std::runtime_error(place.file.empty() ? message : place.text() + ": " + message) {}

}  // namespace simtlm
