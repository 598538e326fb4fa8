#pragma once

#include <string>

#include "simtlm/base/error.hpp"

namespace simtlm::yaml {

// The text of a small file that people edit, without its byte-order mark. Throws InputError.
std::string read_source(const std::string& path, const Place& named_at);

}  // namespace simtlm::yaml
