// Literals and constant expressions, by the rules of the PTX manual's "Constants".
#pragma once

#include <cstdint>
#include <string_view>

#include "lexer.hpp"

namespace simtlm::ptx {

struct Constant {
  enum class Kind : std::uint8_t { s64, u64, f32, f64 };
  Kind kind = Kind::s64;
  std::uint64_t bits = 0;

  bool is_integer() const { return kind == Kind::s64 || kind == Kind::u64; }
  double as_double() const;
  std::uint64_t f32_bits() const;  // of the value, converted if need be
  std::uint64_t f64_bits() const;
};

// The one predefined name that is a constant.
constexpr std::string_view kWarpSizeName = "WARP_SZ";

Constant parse_constant(Lexer& lexer);

// Continues an expression whose leading `-` or `!` was taken to see what follows it.
Constant parse_constant_after(Lexer& lexer, const Token& prefix);

std::uint64_t parse_integer(Lexer& lexer);

// "+4", "+-4" or "-4" after a name; 0 if there is none.
std::uint64_t parse_offset(Lexer& lexer);

// A plain literal below 2^32, where an operator after it would mean something else.
std::uint32_t parse_count(Lexer& lexer);

}  // namespace simtlm::ptx
