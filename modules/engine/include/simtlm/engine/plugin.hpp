// A plug-in is a shared library that a platform names under `plugins`. It has one of these:
//
//   SIMTLM_PLUGIN(registry) { registry.add(...); }
#pragma once

#include "simtlm/engine/registry.hpp"

namespace simtlm::engine {

// Goes up whenever a plug-in that was built with older headers could misbehave.
constexpr unsigned kPluginVersion = 1;

}  // namespace simtlm::engine

// NOLINTBEGIN(bugprone-macro-parentheses): the argument names a parameter
#define SIMTLM_PLUGIN(registry)                                                \
  extern "C" [[gnu::visibility("default")]] unsigned simtlm_plugin_version() { \
    return ::simtlm::engine::kPluginVersion;                                   \
  }                                                                            \
  extern "C" [[gnu::visibility("default")]] void simtlm_plugin_register(       \
      ::simtlm::engine::Registry& registry)
// NOLINTEND(bugprone-macro-parentheses)
