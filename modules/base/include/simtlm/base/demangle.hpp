#pragma once

#include <string>

namespace simtlm {

// "saxpy(int, float*)" for "_Z5saxpyiPf". A name that is not mangled comes back as it is.
std::string demangle(const std::string& name);

// "scan<int>" for "void scan<int>(int*)": a demangled name without its result and parameters.
std::string bare_name(const std::string& signature);

}  // namespace simtlm
