#include "lexer.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <utility>

#include "limits.hpp"

namespace simtlm::ptx {
namespace {

constexpr std::array<bool, 256> kWordCharacters = [] {
  std::array<bool, 256> table{};
  for (int c = 0; c < 256; ++c) {
    table[c] = (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9') ||
               c == '_' || c == '$';
  }
  return table;
}();

bool is_word(char c) { return kWordCharacters[static_cast<unsigned char>(c)]; }

}  // namespace

std::string quoted(std::string_view text) {
  constexpr std::size_t kLongest = 200;
  return fmt::format("'{}{}'", text.substr(0, kLongest), text.size() > kLongest ? "..." : "");
}

Lexer::Lexer(std::string_view text, std::string file) : text_(text), file_(std::move(file)) {
  if (text_.size() > kMaxTextBytes) {
    fail({}, fmt::format("the PTX is longer than {} MiB", kMaxTextBytes >> 20));
  }
  while (!text_.empty() && text_.back() == '\0') text_.remove_suffix(1);
  if (text_.substr(0, 3) == "\xEF\xBB\xBF") text_.remove_prefix(3);  // a byte-order mark
  scan();
}

std::string Lexer::expect_string() {
  const std::string_view text = expect(Token::Kind::string, "a string").text;
  std::string result;
  for (std::size_t i = 1; i + 1 < text.size(); ++i) {
    if (text[i] == '\\' && (text[i + 1] == '\\' || text[i + 1] == '"')) ++i;
    result += text[i];
  }
  return result;
}

void Lexer::fail(Position at, const std::string& message) const {
  throw InputError(place(at), message);
}

void Lexer::fail_expecting(std::string_view description) const {
  fail(token_.position, fmt::format("expected {}, found {}", description,
                                    at(Token::Kind::end) ? "the end" : quoted(token_.text)));
}

Lexer::Nesting::Nesting(Lexer& lexer) : lexer_(lexer) {
  if (lexer.depth_ == kMaxNesting) {
    lexer.fail(lexer.token_.position, fmt::format("nesting is deeper than {}", kMaxNesting));
  }
  ++lexer.depth_;
}

void Lexer::expand(std::uint64_t bytes, Position at) {
  if (bytes > kMaxExpandedBytes - expanded_) {
    fail(at, fmt::format("the module expands to more than {} MiB", kMaxExpandedBytes >> 20));
  }
  expanded_ += bytes;
}

void Lexer::scan() {
  skip_blanks();
  const std::size_t start = next_;
  token_.position = here();
  token_.kind = scan_token();
  token_.text = {text_.data() + start, next_ - start};
  if (token_.text.size() > kMaxNameBytes) {
    fail(token_.position, fmt::format("a token is longer than {} bytes", kMaxNameBytes));
  }
}

Token::Kind Lexer::scan_token() {
  if (next_ == text_.size()) return Token::Kind::end;
  const char first = ahead();
  // ".5" is a number, but the ".2d" of "tex.2d" is not.
  if (is_digit(first) ||
      (first == '.' && is_digit(ahead(1)) && (next_ == 0 || !is_word(text_[next_ - 1])))) {
    scan_number();
    return Token::Kind::number;
  }
  if (is_word(first) || (first == '%' && is_word(ahead(1)))) {
    scan_word();
    return Token::Kind::name;
  }
  if (first == '.' && is_word(ahead(1))) {
    scan_word();
    while (ahead() == ':' && ahead(1) == ':' && is_word(ahead(2))) {
      ++next_;
      scan_word();
    }
    return Token::Kind::dotted;
  }
  if (first == '"') {
    scan_string();
    return Token::Kind::string;
  }
  scan_punctuation();
  return Token::Kind::punctuation;
}

void Lexer::scan_word() {
  std::size_t end = next_ + 1;
  while (end < text_.size() && is_word(text_[end])) ++end;
  next_ = end;
}

// Takes all that could belong to a number. Whether it is one is decided when it is evaluated.
void Lexer::scan_number() {
  const bool decimal = ahead() != '0' || !is_word(ahead(1)) || is_digit(ahead(1)) ||
                       ahead(1) == 'e' || ahead(1) == 'E';
  scan_word();
  if (!decimal) return;
  if (ahead() == '.') scan_word();
  const char last = text_[next_ - 1];
  if ((last == 'e' || last == 'E') && (ahead() == '+' || ahead() == '-')) scan_word();
}

void Lexer::scan_string() {
  for (++next_; ahead() != '"'; ++next_) {
    if (ahead() == '\\') ++next_;
    if (next_ >= text_.size() || ahead() == '\n') fail(token_.position, "this string has no end");
  }
  ++next_;
}

void Lexer::scan_punctuation() {
  const char first = ahead();
  const char second = ahead(1);
  // clang-format off
  switch (first) {
    case ',': case ';': case ':': case '[': case ']': case '{': case '}': case '(': case ')':
    case '@': case '+': case '-': case '*': case '/': case '%': case '~': case '^': case '?':
      ++next_;
      return;
    case '<': case '>': case '=':
      next_ += second == first || second == '=' ? 2 : 1;
      return;
    case '&': case '|':
      next_ += second == first ? 2 : 1;
      return;
    case '!':
      next_ += second == '=' ? 2 : 1;
      return;
    case '#':
      fail(here(), "preprocessor directives are not expanded; run cpp on the file first");
    default:
      fail(here(), first > ' ' && first <= '~'
                       ? fmt::format("unexpected character '{}'", first)
                       : fmt::format("unexpected byte {:#04x}", static_cast<unsigned char>(first)));
  }
  // clang-format on
}

void Lexer::skip_blanks() {
  for (;;) {
    const char c = ahead();
    if (c == ' ' || c == '\t' || c == '\r' || c == '\f' || c == '\v') {
      ++next_;
    } else if (c == '\n') {
      line_start_ = ++next_;
      ++line_;
    } else if (c == '/' && ahead(1) == '*') {
      skip_block_comment();
    } else if ((c == '/' || c == '#' || c == '@') && at_ignored_line()) {
      next_ = std::min(text_.find('\n', next_), text_.size());
    } else {
      return;
    }
  }
}

void Lexer::skip_block_comment() {
  const std::size_t close = text_.find("*/", next_ + 2);
  if (close == std::string_view::npos) fail(here(), "this comment has no end");
  for (; next_ < close + 2; ++next_) {
    if (text_[next_] != '\n') continue;
    line_start_ = next_ + 1;
    ++line_;
  }
}

// A comment, debug data in the form of PTX 1.x, or the preprocessor's line marker.
bool Lexer::at_ignored_line() const {
  const auto starts = [&](std::string_view word) {
    return text_.substr(next_, word.size()) == word;
  };
  return starts("//") || starts("@@DWARF") || starts("#line") ||
         (starts("# ") && is_digit(ahead(2)));
}

}  // namespace simtlm::ptx
