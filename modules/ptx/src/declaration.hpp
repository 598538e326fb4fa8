// The parts of a declaration, which are the same in a module, a parameter list and a body.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "lexer.hpp"
#include "scopes.hpp"
#include "simtlm/ptx/syntax.hpp"

namespace simtlm::ptx {

// All that comes before the names: ".extern .shared .align 16 .v4 .f32".
struct Specifiers {
  Linkage linkage = Linkage::internal;
  Space space = Space::reg;
  Type type = Type::b8;
  unsigned lanes = 1;
  std::uint32_t alignment = 0;  // 0 when unstated
  bool managed = false;

  std::uint32_t element_bytes() const { return bytes_of(type) * lanes; }
};

// A variable whose initialiser, if it has one, is still to be read.
struct Declarator {
  Token name;
  Variable variable;
  std::vector<std::uint64_t> extents;  // outermost first, where 0 is unstated; then the vector's
};

Linkage parse_linkage(Lexer& lexer);
bool at_state_space(const Lexer& lexer);
Specifiers parse_specifiers(Lexer& lexer, Linkage linkage);

// Reads "(.managed, .unified(1, 2))", and says whether .managed is among them.
bool parse_attributes(Lexer& lexer);

// Reads the array extents that follow `name`.
Declarator parse_declarator(Lexer& lexer, const Specifiers& specifiers, const Token& name);

// Reads what follows the '='.
void parse_initialiser(Lexer& lexer, const Scopes& scopes, Declarator& declarator);

}  // namespace simtlm::ptx
