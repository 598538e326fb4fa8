#include "context.hpp"

#include <algorithm>
#include <charconv>
#include <utility>

#include "constant.hpp"

namespace simtlm::ptx {
namespace {

Symbol next_symbol(Symbol::Kind kind, const std::vector<Variable>& variables) {
  return {kind, static_cast<std::uint32_t>(variables.size())};
}

// The 90 of sm_90a; 0 for what is no architecture.
unsigned architecture(std::string_view target) {
  for (const std::string_view prefix : {"sm_", "compute_"}) {
    if (target.substr(0, prefix.size()) != prefix) continue;
    unsigned number = 0;
    const char* end = target.data() + target.size();
    const char* rest = std::from_chars(target.data() + prefix.size(), end, number).ptr;
    if (rest == end || (rest + 1 == end && (*rest == 'a' || *rest == 'f'))) return number;
  }
  return 0;
}

}  // namespace

void Context::parse_declaration(Linkage linkage, Function* function) {
  const Position position = lexer.peek().position;
  const Specifiers specifiers = parse_specifiers(lexer, linkage);
  do {
    const Token name = lexer.expect(Token::Kind::name, "a name");
    // Compilers for sm_1x declare ranges of registers in the module, and never use them.
    const bool needs_function =
        specifiers.space == Space::param || (specifiers.space == Space::reg && !lexer.at("<"));
    if (function == nullptr && needs_function) {
      throw Unsupported(lexer.place(position), ".reg and .param are supported only in a function");
    }
    if (lexer.accept("<")) {
      declare_range(specifiers, name, function);
    } else {
      declare(specifiers, name, function);
    }
  } while (lexer.accept(","));
  lexer.expect(";");
}

std::vector<Token> Context::parse_range_of_names(const Token& prefix) {
  const std::uint32_t count = parse_count(lexer);
  lexer.expect(">");
  constexpr std::uint64_t kBytesEach = 4096;  // generous, so that a huge range is refused at once
  lexer.expand(count * (kBytesEach + 2 * prefix.text.size()), prefix.position);
  std::vector<Token> names;
  for (std::uint32_t i = 0; i < count; ++i) {
    generated_names_.push_back(std::string(prefix.text) + std::to_string(i));
    names.push_back({Token::Kind::name, generated_names_.back(), prefix.position});
  }
  return names;
}

void Context::declare_range(const Specifiers& specifiers, const Token& prefix, Function* function) {
  if (specifiers.space == Space::reg) {
    const std::uint32_t count = parse_count(lexer);
    if (function != nullptr)
      scopes.declare_registers(prefix, count, specifiers.type, specifiers.lanes);
    return lexer.expect(">");
  }
  const std::vector<Token> names = parse_range_of_names(prefix);
  if (!lexer.at(",") && !lexer.at(";")) lexer.fail_expecting("',' or ';'");
  for (const Token& name : names) declare(specifiers, name, function);
}

void Context::declare(const Specifiers& specifiers, const Token& name, Function* function) {
  if (function != nullptr && specifiers.space == Space::reg) {
    return scopes.declare(
        name, add_register(function->registers, name.text, specifiers.type, specifiers.lanes));
  }
  Declarator declarator = parse_declarator(lexer, specifiers, name);
  std::vector<Variable>* home = &module.variables;
  Symbol symbol;
  if (function == nullptr) {
    symbol = declare_in_module(declarator, specifiers.element_bytes());
  } else {
    const bool is_static = specifiers.space >= Space::global;
    if (!is_static) home = &function->variables;
    if (is_static && specifiers.linkage == Linkage::internal) {
      lexer.expand(function->name.size(), name.position);
      declarator.variable.name.insert(0, function->name + "::");
    }
    symbol = next_symbol(is_static ? Symbol::Kind::variable : Symbol::Kind::local, *home);
    scopes.declare(name, {symbol, 1, specifiers.element_bytes()});
  }
  if (lexer.accept("=")) parse_initialiser(lexer, scopes, declarator);
  if (symbol.index == home->size()) {
    home->push_back(std::move(declarator.variable));
  } else if (specifiers.linkage != Linkage::external) {
    (*home)[symbol.index] = std::move(declarator.variable);
  }
}

// A module may declare a variable .extern any number of times, and define it once.
Symbol Context::declare_in_module(const Declarator& declarator, std::uint32_t element_bytes) {
  const std::optional<Meaning> meaning = scopes.find(declarator.name.text);
  if (meaning && meaning->symbol.kind == Symbol::Kind::variable) {
    const Variable& earlier = module.variables[meaning->symbol.index];
    const Variable& later = declarator.variable;
    if ((earlier.linkage == Linkage::external || later.linkage == Linkage::external) &&
        earlier.space == later.space) {
      return meaning->symbol;
    }
  }
  const Symbol symbol = next_symbol(Symbol::Kind::variable, module.variables);
  scopes.declare(declarator.name, {symbol, 1, element_bytes});
  return symbol;
}

void Context::parse_target() {
  constexpr std::string_view kOptions[] = {"texmode_unified", "texmode_independent", "debug",
                                           "map_f64_to_f32"};
  const Position position = lexer.peek().position;
  do {
    const std::string_view word = lexer.peek().text;
    const unsigned number = architecture(word);
    if (number == 0 && std::count(std::begin(kOptions), std::end(kOptions), word) == 0) {
      lexer.fail_expecting("a target such as sm_75");
    }
    module.target = std::max(module.target, number);
    module.maps_f64_to_f32 |= lexer.take().text == "map_f64_to_f32";
  } while (lexer.accept(","));
  if (module.target == 0) lexer.fail(position, ".target names no architecture");
}

// .file 1 "name", with a timestamp and a size after it, or a folder before it.
void Context::parse_file() {
  const std::uint32_t index = parse_count(lexer);
  std::string path = lexer.expect_string();
  if (lexer.at(Token::Kind::string)) {
    const std::string name = lexer.expect_string();
    path = path.empty() || name[0] == '/' ? name : path + '/' + name;
  }
  while (lexer.accept(",")) lexer.expect(Token::Kind::number, "a number");
  source_files_[index] = std::move(path);
}

bool Context::parse_pragma() {
  bool forbids_unrolling = false;
  do {
    forbids_unrolling |= lexer.expect_string() == "nounroll";
  } while (lexer.accept(","));
  lexer.expect(";");
  return forbids_unrolling;
}

void Context::name_source_files() {
  for (Function& function : module.functions) {
    for (auto& [index, path] : function.source_files) {
      const auto file = source_files_.find(index);
      path = file != source_files_.end() ? file->second : "file " + std::to_string(index);
      lexer.expand(path.size(), function.position);
    }
  }
}

}  // namespace simtlm::ptx
