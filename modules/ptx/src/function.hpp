#pragma once

#include "context.hpp"

namespace simtlm::ptx {

// Reads a declaration or definition, from its .entry or .func on, into the context's module.
void parse_function(Context& context, Linkage linkage);

}  // namespace simtlm::ptx
