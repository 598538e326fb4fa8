// Matches an instruction's modifiers against a form's syntax.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "arithmetic/form.hpp"

namespace simtlm::isa::arithmetic {

using Words = std::vector<std::string_view>;

// The non-empty pieces of `text` between any of the separators.
Words split(std::string_view text, std::string_view separators);

// An instruction's modifiers. The order of the types matters; that of the flags does not.
struct Spelling {
  explicit Spelling(const ptx::Instruction& instruction);

  Mode mode() const;

  Words types;
  Words flags;
};

class Syntax {
 public:
  explicit Syntax(std::string_view text);

  const Words& opcodes() const { return opcodes_; }
  bool accepts(const Spelling& spelling) const;
  bool accepts_types(const Spelling& spelling) const;
  bool mentions(std::string_view modifier) const;
  // The flags as the manual would write them, such as "{.ftz}.rn|rz".
  std::string describe_flags() const;

 private:
  struct Slot {
    Words choices;
    bool optional = false;

    bool holds(std::string_view word) const;
  };

  Words opcodes_;
  std::vector<Slot> types_;
  std::vector<Slot> flags_;
};

}  // namespace simtlm::isa::arithmetic
