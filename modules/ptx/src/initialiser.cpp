// Turns an initialiser into bytes and relocations.
#include <fmt/core.h>

#include "constant.hpp"
#include "declaration.hpp"
#include "limits.hpp"
#include "simtlm/base/bits.hpp"

namespace simtlm::ptx {
namespace {

class Initialiser {
 public:
  Initialiser(Lexer& lexer, const Scopes& scopes, Declarator& declarator)
      : lexer_(lexer),
        scopes_(scopes),
        variable_(declarator.variable),
        extents_(declarator.extents),
        width_(bytes_of(variable_.type)) {}

  void parse_values() {
    if (extents_.empty()) return parse_scalar(0);
    const std::uint64_t rows = parse_array(0, 0);
    if (extents_[0] == 0) variable_.bytes = rows * stride(0);
  }

  // { filter_mode = nearest, width = 16 }
  void parse_properties() {
    lexer_.expect("{");
    do {
      const std::string key(lexer_.expect(Token::Kind::name, "a property").text);
      lexer_.expect("=");
      variable_.properties[key] = lexer_.at(Token::Kind::name)
                                      ? std::string(lexer_.take().text)
                                      : std::to_string(parse_integer(lexer_));
    } while (lexer_.accept(","));
    lexer_.expect("}");
  }

 private:
  std::uint64_t stride(std::size_t dimension) const {
    std::uint64_t bytes = width_;
    for (std::size_t i = dimension + 1; i < extents_.size(); ++i) bytes *= extents_[i];
    return bytes;
  }

  // Returns how many elements were given.
  std::uint64_t parse_array(std::size_t dimension, std::uint64_t offset) {
    const std::uint64_t step = stride(dimension);
    const std::uint64_t most =
        extents_[dimension] != 0 ? extents_[dimension] : kMaxVariableBytes / step;
    std::uint64_t count = 0;
    lexer_.expect("{");
    if (lexer_.accept("}")) return count;
    do {
      if (count == most) {
        lexer_.fail(lexer_.peek().position, "too many values for " + quoted(variable_.name));
      }
      if (dimension + 1 < extents_.size()) {
        parse_array(dimension + 1, offset + count * step);
      } else {
        parse_scalar(offset + count * step);
      }
      ++count;
    } while (lexer_.accept(","));
    lexer_.expect("}");
    return count;
  }

  bool at_address() const { return lexer_.at(Token::Kind::name) && !lexer_.at(kWarpSizeName); }

  void parse_scalar(std::uint64_t offset) {
    const Position position = lexer_.peek().position;
    const std::uint64_t end = offset + width_;
    lexer_.expand(end - variable_.initial.size(), position);
    variable_.initial.resize(end);
    if (at_address()) {
      if (width_ != 4 && width_ != 8) lexer_.fail(position, "an address needs 32 or 64 bits");
      return parse_address(offset, width_, 0);
    }
    const Constant value = parse_constant(lexer_);
    if (lexer_.accept("(")) {
      parse_masked(offset, value, position);
      return lexer_.expect(")");
    }
    const std::uint64_t bits = encode(value, position);
    const bool negative = value.kind == Constant::Kind::s64 && static_cast<std::int64_t>(bits) < 0;
    for (unsigned i = 0; i < width_; ++i) {
      variable_.initial[offset + i] = i < 8 ? bits >> (8 * i) : negative ? 0xFF : 0;
    }
  }

  // 0xFF00(x) is the second byte of x.
  void parse_masked(std::uint64_t offset, Constant mask, Position position) {
    const unsigned shift = mask.bits != 0 ? lowest_bit(mask.bits) : 0;
    if (!mask.is_integer() || shift % 8 != 0 || mask.bits >> shift != 0xFF) {
      lexer_.fail(position, "a mask selects one whole byte, as 0xFF00 does");
    }
    if (at_address()) return parse_address(offset, 1, shift);
    variable_.initial[offset] = parse_integer(lexer_) >> shift;
  }

  void parse_address(std::uint64_t offset, unsigned bytes, unsigned shift) {
    Token name = lexer_.take();
    const bool generic = name.text == "generic" && lexer_.accept("(");
    if (generic) {
      name = lexer_.expect(Token::Kind::name, "a variable");
      lexer_.expect(")");
    }
    const std::optional<Meaning> meaning = scopes_.find(name.text);
    if (!meaning) lexer_.fail(name.position, quoted(name.text) + " is not declared");
    const Symbol symbol = meaning->symbol;
    if (symbol.kind != Symbol::Kind::variable && symbol.kind != Symbol::Kind::function) {
      lexer_.fail(name.position, quoted(name.text) + " has no fixed address");
    }
    const auto addend = static_cast<std::int64_t>(parse_offset(lexer_));
    variable_.relocations.push_back({offset, bytes, shift, symbol, addend, generic});
  }

  std::uint64_t encode(Constant value, Position position) const {
    const Type type = variable_.type;
    if (type == Type::f32 || (type == Type::b32 && !value.is_integer())) return value.f32_bits();
    if (type == Type::f64 || (type == Type::b64 && !value.is_integer())) return value.f64_bits();
    if (!value.is_integer() || type >= Type::f16) {
      lexer_.fail(position, fmt::format("this value cannot initialise a .{}", name_of(type)));
    }
    return value.bits;
  }

  Lexer& lexer_;
  const Scopes& scopes_;
  Variable& variable_;
  const std::vector<std::uint64_t>& extents_;
  unsigned width_;
};

}  // namespace

void parse_initialiser(Lexer& lexer, const Scopes& scopes, Declarator& declarator) {
  const Variable& variable = declarator.variable;
  if ((variable.space != Space::global && variable.space != Space::constant) ||
      variable.linkage == Linkage::external) {
    lexer.fail(variable.position, "only a .global or .const definition can have an initial value");
  }
  Initialiser initialiser(lexer, scopes, declarator);
  if (variable.type >= Type::texref) {
    initialiser.parse_properties();
  } else {
    initialiser.parse_values();
  }
}

}  // namespace simtlm::ptx
