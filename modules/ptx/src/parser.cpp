// The top level of a module.
#include "simtlm/ptx/parser.hpp"

#include <map>
#include <utility>

#include "constant.hpp"
#include "context.hpp"
#include "function.hpp"
#include "symbols.hpp"

namespace simtlm::ptx {
namespace {

// Earlier PTX is taken to have 64-bit addresses. Lowering refuses any that turn out narrower.
constexpr unsigned kFirstVersionWithAddressSize = 23;

class ModuleParser {
 public:
  ModuleParser(std::string_view text, const std::string& file) : context_(text, file) {}

  Module parse() {
    if (!lexer_.accept(".version")) lexer_.fail_expecting("'.version', which starts a PTX file");
    parse_version();
    if (module_.version < kFirstVersionWithAddressSize) module_.address_bits = 64;
    lexer_.expect(".target");
    context_.parse_target();
    while (!lexer_.at(Token::Kind::end)) parse_statement();
    context_.name_source_files();
    resolve_aliases();
    return std::move(module_);
  }

 private:
  void parse_statement() {
    if (lexer_.accept(";")) return;
    if (lexer_.accept(".target")) return context_.parse_target();
    if (lexer_.accept(".address_size")) return parse_address_size();
    if (lexer_.accept(".file")) return context_.parse_file();
    if (lexer_.accept(".pragma")) return void(context_.parse_pragma());
    if (lexer_.accept(".section")) return skip_section();
    if (lexer_.accept(".alias")) return parse_alias();
    const Linkage linkage = parse_linkage(lexer_);
    if (lexer_.at(".entry") || lexer_.at(".func")) return parse_function(context_, linkage);
    if (!at_state_space(lexer_) && !lexer_.at(".align")) {
      lexer_.fail_expecting("a function, a variable or a directive");
    }
    context_.parse_declaration(linkage, nullptr);
  }

  void parse_version() {
    const std::string_view text = lexer_.peek().text;
    const std::size_t size = text.size();
    const bool valid = (size == 3 || size == 4) && is_digit(text[0]) && is_digit(text[size - 3]) &&
                       text[size - 2] == '.' && is_digit(text[size - 1]);
    if (!valid) lexer_.fail_expecting("a version such as 8.5");
    for (const char digit : lexer_.take().text) {
      if (digit != '.') module_.version = module_.version * 10 + (digit - '0');
    }
  }

  void parse_address_size() {
    if (!lexer_.at("32") && !lexer_.at("64")) lexer_.fail_expecting("32 or 64");
    module_.address_bits = parse_count(lexer_);
  }

  // Sections hold DWARF data, of which nothing is needed beyond what .loc says.
  void skip_section() {
    lexer_.expect(Token::Kind::dotted, "a section's name");
    lexer_.expect("{");
    while (!lexer_.at(Token::Kind::end) && !lexer_.at("{") && !lexer_.at("}")) lexer_.take();
    lexer_.expect("}");
  }

  std::uint32_t parse_device_function() {
    const std::optional<Meaning> meaning = context_.scopes.find(lexer_.peek().text);
    if (!meaning || meaning->symbol.kind != Symbol::Kind::function ||
        module_.functions[meaning->symbol.index].is_kernel) {
      lexer_.fail_expecting("a declared .func");
    }
    lexer_.take();
    return meaning->symbol.index;
  }

  void parse_alias() {
    const Position position = lexer_.peek().position;
    const std::uint32_t alias = parse_device_function();
    lexer_.expect(",");
    aliases_[alias] = {parse_device_function(), position};
    lexer_.expect(";");
  }

  // This module's uses go to the original. Other modules link to a copy under the alias's name.
  void resolve_aliases() {
    if (aliases_.empty()) return;
    for_each_symbol(module_, [&](Symbol& symbol) {
      if (symbol.kind != Symbol::Kind::function) return;
      const auto alias = aliases_.find(symbol.index);
      if (alias != aliases_.end()) symbol.index = alias->second.original;
    });
    for (const auto& [index, alias] : aliases_) {
      Function& declared = module_.functions[index];
      Function copy = module_.functions[alias.original];
      if (declared.has_body || !copy.has_body) {
        lexer_.fail(alias.position, "an alias has no body, and names a function that has one");
      }
      lexer_.expand(copy.body.size() * (sizeof(Instruction) + 3 * sizeof(Operand)), alias.position);
      copy.name = declared.name;
      copy.linkage = declared.linkage == Linkage::external ? Linkage::visible : declared.linkage;
      declared = std::move(copy);
    }
  }

  struct Alias {
    std::uint32_t original = 0;
    Position position;
  };

  Context context_;
  Lexer& lexer_ = context_.lexer;
  Module& module_ = context_.module;
  std::map<std::uint32_t, Alias> aliases_;
};

}  // namespace

Module parse(std::string_view text, const std::string& file) {
  return ModuleParser(text, file).parse();
}

}  // namespace simtlm::ptx
