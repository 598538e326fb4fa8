#include "declaration.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "constant.hpp"
#include "limits.hpp"
#include "simtlm/base/bits.hpp"

namespace simtlm::ptx {
namespace {

template <typename Value>
using Word = std::pair<std::string_view, Value>;

constexpr Word<Space> kSpaces[] = {{".reg", Space::reg},       {".param", Space::param},
                                   {".local", Space::local},   {".shared", Space::shared},
                                   {".global", Space::global}, {".const", Space::constant},
                                   {".tex", Space::tex}};
constexpr Word<Linkage> kLinkages[] = {{".visible", Linkage::visible},
                                       {".weak", Linkage::weak},
                                       {".common", Linkage::common},
                                       {".extern", Linkage::external}};
constexpr Word<unsigned> kVectors[] = {{".v2", 2}, {".v4", 4}, {".v8", 8}};

template <typename Value, std::size_t kSize>
std::optional<Value> accept_one_of(Lexer& lexer, const Word<Value> (&words)[kSize]) {
  for (const auto& [text, value] : words) {
    if (lexer.accept(text)) return value;
  }
  return std::nullopt;
}

std::uint32_t parse_alignment(Lexer& lexer) {
  const Position position = lexer.peek().position;
  const std::uint32_t alignment = parse_count(lexer);
  if (!is_power_of_two(alignment) || alignment > kMaxAlignment) {
    lexer.fail(position, fmt::format("an alignment is a power of two up to {}", kMaxAlignment));
  }
  return alignment;
}

// What follows .ptr describes the memory pointed to, not the parameter, and is only a hint.
void skip_pointer_hints(Lexer& lexer) {
  if (at_state_space(lexer) || lexer.at(".texref") || lexer.at(".samplerref") ||
      lexer.at(".surfref")) {
    lexer.take();
  }
  if (lexer.accept(".align")) parse_alignment(lexer);
}

Space parse_space(Lexer& lexer) {
  const std::optional<Space> space = accept_one_of(lexer, kSpaces);
  if (!space) lexer.fail_expecting("a state space such as .reg or .param");
  if (space == Space::constant && lexer.accept("[")) {  // a bank, until PTX 2.2
    parse_count(lexer);
    lexer.expect("]");
  }
  return *space;
}

}  // namespace

Linkage parse_linkage(Lexer& lexer) {
  return accept_one_of(lexer, kLinkages).value_or(Linkage::internal);
}

bool at_state_space(const Lexer& lexer) {
  return std::any_of(std::begin(kSpaces), std::end(kSpaces),
                     [&](const Word<Space>& word) { return lexer.at(word.first); });
}

bool parse_attributes(Lexer& lexer) {
  bool managed = false;
  lexer.expect("(");
  do {
    if (lexer.accept(".managed")) {
      managed = true;
      continue;
    }
    if (!lexer.accept(".unified")) lexer.fail_expecting(".managed or .unified");
    lexer.expect("(");
    parse_integer(lexer);
    lexer.expect(",");
    parse_integer(lexer);
    lexer.expect(")");
  } while (lexer.accept(","));
  lexer.expect(")");
  return managed;
}

Specifiers parse_specifiers(Lexer& lexer, Linkage linkage) {
  Specifiers result;
  result.linkage = linkage;
  if (lexer.accept(".align")) result.alignment = parse_alignment(lexer);
  result.space = parse_space(lexer);
  std::optional<Type> type;
  while (lexer.at(Token::Kind::dotted)) {
    if (lexer.accept(".align")) {
      const std::uint32_t alignment = parse_alignment(lexer);
      // After a parameter's type it is the pointee's, even without .ptr.
      if (!type || result.space != Space::param) result.alignment = alignment;
    } else if (lexer.accept(".attribute")) {
      result.managed |= parse_attributes(lexer);
    } else if (const auto lanes = accept_one_of(lexer, kVectors)) {
      result.lanes = *lanes;
    } else if (!type) {
      type = type_named(lexer.peek().undotted());
      if (!type) break;
      lexer.take();
    } else if (result.space == Space::param && lexer.accept(".ptr")) {
      skip_pointer_hints(lexer);
    } else {
      break;
    }
  }
  if (!type) lexer.fail_expecting("a type");
  result.type = result.space == Space::tex ? Type::texref : *type;
  return result;
}

Declarator parse_declarator(Lexer& lexer, const Specifiers& specifiers, const Token& name) {
  Declarator result{name, {}, {}};
  Variable& variable = result.variable;
  variable.name = name.text;
  variable.space = specifiers.space;
  variable.linkage = specifiers.linkage;
  variable.type = specifiers.type;
  variable.managed = specifiers.managed;
  variable.position = name.position;
  variable.alignment = std::max(specifiers.alignment, specifiers.element_bytes());
  if (variable.type == Type::pred) lexer.fail(name.position, "only a register can be a predicate");

  std::uint64_t bytes = specifiers.element_bytes();
  while (lexer.at("[")) {
    const Position position = lexer.take().position;
    const std::uint64_t extent = lexer.at("]") ? 0 : parse_integer(lexer);
    lexer.expect("]");
    if (extent == 0 && !result.extents.empty()) {
      lexer.fail(position, "only an array's first dimension may be left open");
    }
    if (extent > kMaxVariableBytes / bytes || result.extents.size() == kMaxDimensions) {
      lexer.fail(position, fmt::format("an array has at most {} dimensions and {} GiB",
                                       kMaxDimensions, kMaxVariableBytes >> 30));
    }
    bytes *= std::max<std::uint64_t>(extent, 1);
    result.extents.push_back(extent);
  }
  if (specifiers.lanes > 1) result.extents.push_back(specifiers.lanes);
  variable.bytes = !result.extents.empty() && result.extents[0] == 0 ? 0 : bytes;
  return result;
}

}  // namespace simtlm::ptx
