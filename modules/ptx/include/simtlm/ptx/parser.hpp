#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "simtlm/ptx/syntax.hpp"

namespace simtlm::ptx {

// Throws InputError, with `file`, line and column, at the first error.
Module parse(std::string_view text, const std::string& file);

// Joins separately compiled modules, resolving .extern against .visible, .weak and .common.
// What nothing defines stays external: it may be a system call, or never be used.
// A private name that is already taken gets a suffix, such as "$str.1".
Module link(std::vector<Module> modules);

}  // namespace simtlm::ptx
