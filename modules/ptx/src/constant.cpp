#include "constant.hpp"

#include <charconv>
#include <cstring>
#include <limits>
#include <optional>
#include <utility>

namespace simtlm::ptx {
namespace {

using Kind = Constant::Kind;

constexpr std::uint64_t kSignBit = std::uint64_t{1} << 63;
constexpr std::uint64_t kWarpSize = 32;

template <typename To, typename From>
To same_bits(From from) {
  To to;
  std::memcpy(&to, &from, sizeof to);
  return to;
}

Constant real(double value) { return {Kind::f64, same_bits<std::uint64_t>(value)}; }
Constant truth(bool value) { return {Kind::s64, value ? 1U : 0U}; }

template <typename Number, typename... Base>
std::optional<Number> convert(std::string_view text, Base... base) {
  Number value{};
  const char* end = text.data() + text.size();
  const auto result = std::from_chars(text.data(), end, value, base...);
  if (result.ec != std::errc() || result.ptr != end) return std::nullopt;
  return value;
}

std::optional<Constant> literal(std::string_view text) {
  const int prefix = text.size() > 2 && text[0] == '0' ? text[1] | 0x20 : 0;  // in lower case
  if (prefix == 'f' || prefix == 'd') {
    const auto bits = convert<std::uint64_t>(text.substr(2), 16);
    if (!bits || text.size() != (prefix == 'f' ? 10 : 18)) return std::nullopt;
    return Constant{prefix == 'f' ? Kind::f32 : Kind::f64, *bits};
  }
  if (prefix != 'x' && text.find_first_of(".eE") != std::string_view::npos) {
    const auto value = convert<double>(text);
    return value ? std::optional(real(*value)) : std::nullopt;
  }
  const bool is_unsigned = text.back() == 'U';
  if (is_unsigned) text.remove_suffix(1);
  const auto bits = prefix == 'x'   ? convert<std::uint64_t>(text.substr(2), 16)
                    : prefix == 'b' ? convert<std::uint64_t>(text.substr(2), 2)
                                    : convert<std::uint64_t>(text, text[0] == '0' ? 8 : 10);
  if (!bits) return std::nullopt;
  return Constant{is_unsigned || *bits >= kSignBit ? Kind::u64 : Kind::s64, *bits};
}

// As in C. 0 for what is no binary operator.
int precedence(const Token& token) {
  // clang-format off
  constexpr std::pair<std::string_view, int> kOperators[] = {
      {"*", 10}, {"/", 10}, {"%", 10}, {"+", 9}, {"-", 9}, {"<<", 8}, {">>", 8},
      {"<", 7}, {">", 7}, {"<=", 7}, {">=", 7}, {"==", 6}, {"!=", 6},
      {"&", 5}, {"^", 4}, {"|", 3}, {"&&", 2}, {"||", 1}};
  // clang-format on
  if (token.text == "," || token.text == ";" || token.text == "]") return 0;  // nearly always
  for (const auto& [text, level] : kOperators) {
    if (token.text == text) return level;
  }
  return 0;
}

template <typename Number>
std::optional<Constant> compare(std::string_view op, Number a, Number b) {
  if (op == "<") return truth(a < b);
  if (op == ">") return truth(a > b);
  if (op == "<=") return truth(a <= b);
  if (op == ">=") return truth(a >= b);
  if (op == "==") return truth(a == b);
  if (op == "!=") return truth(a != b);
  return std::nullopt;
}

std::optional<Constant> apply_to_reals(std::string_view op, double a, double b) {
  if (op == "+") return real(a + b);
  if (op == "-") return real(a - b);
  if (op == "*") return real(a * b);
  if (op == "/") return real(a / b);
  return compare(op, a, b);
}

Constant shift(std::string_view op, Constant a, std::uint64_t count) {
  if (op == "<<") return {a.kind, count < 64 ? a.bits << count : 0};
  const std::uint64_t fill = a.kind == Kind::s64 && a.bits >= kSignBit ? ~std::uint64_t{0} : 0;
  return {a.kind, count < 64 ? ((a.bits ^ fill) >> count) ^ fill : fill};
}

std::optional<Constant> apply_to_integers(std::string_view op, Constant left, Constant right) {
  const Kind kind = left.kind == Kind::s64 ? right.kind : Kind::u64;
  const std::uint64_t a = left.bits;
  const std::uint64_t b = right.bits;
  const auto signed_a = static_cast<std::int64_t>(a);
  const auto signed_b = static_cast<std::int64_t>(b);
  if (op == "+") return Constant{kind, a + b};
  if (op == "-") return Constant{kind, a - b};
  if (op == "*") return Constant{kind, a * b};
  if (op == "/" && kind == Kind::u64) return Constant{kind, a / b};
  if (op == "/" && signed_b == -1) return Constant{kind, 0 - a};  // may overflow
  if (op == "/") return Constant{kind, static_cast<std::uint64_t>(signed_a / signed_b)};
  if (op == "%") return Constant{Kind::u64, a % b};  // unlike C's, of unsigned operands
  if (op == "<<" || op == ">>") return shift(op, left, b);
  if (op == "&") return Constant{kind, a & b};
  if (op == "^") return Constant{kind, a ^ b};
  if (op == "|") return Constant{kind, a | b};
  if (op == "&&") return truth(a != 0 && b != 0);
  if (op == "||") return truth(a != 0 || b != 0);
  return kind == Kind::s64 ? compare(op, signed_a, signed_b) : compare(op, a, b);
}

class Evaluator {
 public:
  explicit Evaluator(Lexer& lexer) : lexer_(lexer) {}

  Constant expression() { return rest_of_expression(unary()); }

  Constant rest_of_expression(Constant first) {
    const Constant condition = operators(first, 1);
    if (!lexer_.at("?")) return condition;
    const Lexer::Nesting nesting(lexer_);
    const Token op = lexer_.take();
    const Constant yes = expression();
    lexer_.expect(":");
    const Constant no = expression();
    if (!condition.is_integer() || yes.is_integer() != no.is_integer()) fail_types(op);
    Constant result = condition.bits != 0 ? yes : no;
    if (yes.kind == Kind::u64 || no.kind == Kind::u64) result.kind = Kind::u64;
    return result;
  }

  Constant prefixed(const Token& op) {
    const Constant value = unary();
    if (op.text == "+") return value;
    if (op.text == "-") {
      if (value.is_integer()) return {value.kind, 0 - value.bits};
      return {value.kind, value.bits ^ (value.kind == Kind::f32 ? kSignBit >> 32 : kSignBit)};
    }
    if (!value.is_integer()) fail_types(op);
    if (op.text == "!") return truth(value.bits == 0);
    if (op.text == "~") return {Kind::u64, ~value.bits};
    return {op.text == ".s64" ? Kind::s64 : Kind::u64, value.bits};
  }

  Constant number() {
    const Token token = lexer_.expect(Token::Kind::number, "a number");
    const std::optional<Constant> value = literal(token.text);
    if (!value) lexer_.fail(token.position, quoted(token.text) + " is not a valid 64-bit number");
    return *value;
  }

 private:
  Constant unary() {
    if (lexer_.at(Token::Kind::number)) return number();
    if (lexer_.accept(kWarpSizeName)) return {Kind::s64, kWarpSize};
    const Lexer::Nesting nesting(lexer_);
    if (lexer_.at("-") || lexer_.at("+") || lexer_.at("!") || lexer_.at("~")) {
      return prefixed(lexer_.take());
    }
    if (!lexer_.accept("(")) lexer_.fail_expecting("a value");
    if (lexer_.at(".s64") || lexer_.at(".u64")) {
      const Token cast = lexer_.take();
      lexer_.expect(")");
      return prefixed(cast);
    }
    const Constant value = expression();
    lexer_.expect(")");
    return value;
  }

  Constant operators(Constant left, int weakest) {
    for (int level = 0; (level = precedence(lexer_.peek())) >= weakest;) {
      const Token op = lexer_.take();
      left = apply(op, left, operators(unary(), level + 1));
    }
    return left;
  }

  Constant apply(const Token& op, Constant a, Constant b) const {
    std::optional<Constant> result;
    if (a.is_integer() && b.is_integer()) {
      if (b.bits == 0 && (op.text == "/" || op.text == "%")) {
        lexer_.fail(op.position, "division by zero");
      }
      result = apply_to_integers(op.text, a, b);
    } else if (a.kind == Kind::f64 && b.kind == Kind::f64) {
      result = apply_to_reals(op.text, a.as_double(), b.as_double());
    }
    if (!result) fail_types(op);
    return *result;
  }

  [[noreturn]] void fail_types(const Token& op) const {
    lexer_.fail(op.position, quoted(op.text) + " does not apply to constants of these types");
  }

  Lexer& lexer_;
};

}  // namespace

double Constant::as_double() const {
  if (kind == Kind::s64) return static_cast<double>(static_cast<std::int64_t>(bits));
  if (kind == Kind::u64) return static_cast<double>(bits);
  if (kind == Kind::f32) return same_bits<float>(static_cast<std::uint32_t>(bits));
  return same_bits<double>(bits);
}

std::uint64_t Constant::f32_bits() const {
  return kind == Kind::f32 ? bits : same_bits<std::uint32_t>(static_cast<float>(as_double()));
}

std::uint64_t Constant::f64_bits() const { return real(as_double()).bits; }

Constant parse_constant(Lexer& lexer) { return Evaluator(lexer).expression(); }

Constant parse_constant_after(Lexer& lexer, const Token& prefix) {
  Evaluator evaluator(lexer);
  return evaluator.rest_of_expression(evaluator.prefixed(prefix));
}

std::uint64_t parse_integer(Lexer& lexer) {
  const Position position = lexer.peek().position;
  const Constant value = parse_constant(lexer);
  if (!value.is_integer()) lexer.fail(position, "expected an integer");
  return value.bits;
}

std::uint64_t parse_offset(Lexer& lexer) {
  return lexer.at("+") || lexer.at("-") ? parse_integer(lexer) : 0;
}

std::uint32_t parse_count(Lexer& lexer) {
  const Position position = lexer.peek().position;
  const Constant value = Evaluator(lexer).number();
  if (!value.is_integer() || value.bits > std::numeric_limits<std::uint32_t>::max()) {
    lexer.fail(position, "expected an integer of at most 32 bits");
  }
  return static_cast<std::uint32_t>(value.bits);
}

}  // namespace simtlm::ptx
