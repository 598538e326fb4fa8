#pragma once

#include <filesystem>
#include <string>

#include "simtlm/base/error.hpp"

namespace simtlm::platform {

// The file of a shipped platform, or else `source` as a path relative to `folder`.
std::filesystem::path locate(const std::string& source, const std::filesystem::path& folder,
                             const Place& named_at);

}  // namespace simtlm::platform
