// What the scalar and the SIMD video instructions share. Their selectors do not fit in a Mode's
// fields, so each packs the 32 bits in a struct of its own.
#pragma once

#include "arithmetic/form.hpp"

namespace simtlm::isa::arithmetic::video {

inline S64 add(S64 a, S64 b) { return a + b; }
inline S64 subtract(S64 a, S64 b) { return a - b; }
inline S64 difference(S64 a, S64 b) { return a < b ? b - a : a - b; }
inline S64 minimum(S64 a, S64 b) { return a < b ? a : b; }
inline S64 maximum(S64 a, S64 b) { return a < b ? b : a; }

// A comparison's relations, in three bits.
inline U32 relations_of(Mode mode) { return mode.bits / Mode::kLess % 8; }
inline S64 compare(S64 a, S64 b, U32 relations) {
  return (relations >> (a < b ? 0 : a == b ? 1 : 2)) & 1;
}

// Which of the result and the two sources are signed. A comparison names only its sources' types.
struct Signs {
  explicit Signs(const Site& site) {
    for (const std::string& word : site.instruction.modifiers) {
      if (word != "u32" && word != "s32") continue;
      d = a;
      a = b;
      b = word == "s32";
    }
  }
  bool d = false, a = false, b = false;
};

[[noreturn]] inline void reject_selector(const Site& site, const ptx::Operand& operand) {
  site.fail("cannot have the selector ." + operand.name + " there");
}

}  // namespace simtlm::isa::arithmetic::video
