// Splits PTX into tokens on demand. Tokens are views of the text, so nothing is allocated.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "simtlm/ptx/syntax.hpp"

namespace simtlm::ptx {

struct Token {
  enum class Kind : std::uint8_t {
    end,
    name,    // ld, %r1, $L__BB0_2, _
    dotted,  // .reg, .2d, .L1::evict_last
    number,
    string,  // with its quotes
    punctuation,
  };
  Kind kind = Kind::end;
  std::string_view text;
  Position position;

  std::string_view undotted() const { return text.substr(1); }
};

class Lexer {
 public:
  Lexer(std::string_view text, std::string file);

  const Token& peek() const { return token_; }
  bool at(Token::Kind kind) const { return token_.kind == kind; }
  bool at(std::string_view text) const { return token_.text == text; }

  Token take() {
    const Token taken = token_;
    scan();
    return taken;
  }
  bool accept(std::string_view text) {
    if (!at(text)) return false;
    scan();
    return true;
  }
  void expect(std::string_view text) {
    if (!accept(text)) fail_expecting("'" + std::string(text) + "'");
  }
  Token expect(Token::Kind kind, std::string_view description) {
    if (!at(kind)) fail_expecting(description);
    return take();
  }
  std::string expect_string();  // unquoted

  Place place(Position at) const { return {file_, at.line, at.column}; }
  [[noreturn]] void fail(Position at, const std::string& message) const;
  [[noreturn]] void fail_expecting(std::string_view description) const;

  // Held by each parsing function that may recurse.
  class Nesting {
   public:
    explicit Nesting(Lexer& lexer);
    Nesting(const Nesting&) = delete;
    Nesting& operator=(const Nesting&) = delete;
    ~Nesting() { --lexer_.depth_; }

   private:
    Lexer& lexer_;
  };

  // Accounts for memory that the length of the text does not bound.
  void expand(std::uint64_t bytes, Position at);

 private:
  char ahead(std::size_t distance = 0) const {
    return next_ + distance < text_.size() ? text_[next_ + distance] : '\0';
  }
  Position here() const { return {line_, static_cast<std::uint32_t>(next_ - line_start_ + 1)}; }
  void scan();
  Token::Kind scan_token();
  void scan_word();
  void scan_number();
  void scan_string();
  void scan_punctuation();
  void skip_blanks();
  void skip_block_comment();
  bool at_ignored_line() const;

  std::string_view text_;
  std::string file_;
  std::size_t next_ = 0;
  std::size_t line_start_ = 0;
  std::uint32_t line_ = 1;
  unsigned depth_ = 0;
  std::uint64_t expanded_ = 0;
  Token token_;
};

// 'text', shortened to fit in a message.
std::string quoted(std::string_view text);

constexpr bool is_digit(char c) { return c >= '0' && c <= '9'; }

}  // namespace simtlm::ptx
