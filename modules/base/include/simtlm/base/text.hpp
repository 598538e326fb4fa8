#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "simtlm/base/error.hpp"

namespace simtlm {

std::string lowercase(std::string_view text);

// "; did you mean 'x'?" for the candidate nearest to `word`, or a list of them if none is near.
std::string suggest(std::string_view word, const std::vector<std::string>& candidates);

// The file's bytes. Throws InputError, at the place that named the file, if it cannot be read.
std::string read_file(const std::string& path, const Place& named_at = {});

}  // namespace simtlm
