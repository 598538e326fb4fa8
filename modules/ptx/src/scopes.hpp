// What each name means at the point being parsed. Names are views, which must outlive this.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "lexer.hpp"
#include "simtlm/ptx/syntax.hpp"

namespace simtlm::ptx {

struct Meaning {
  Symbol symbol;
  unsigned lanes = 1;               // a vector register's scalars follow one another
  std::uint32_t element_bytes = 1;  // the step of variable[index]
};

// Appends a register, or a vector register's scalars.
Meaning add_register(std::vector<Register>& registers, std::string_view name, Type type,
                     unsigned lanes);

class Scopes {
 public:
  explicit Scopes(const Lexer& lexer) : lexer_(lexer) {}

  void open();
  void close();

  void declare(const Token& name, const Meaning& meaning);
  void declare_registers(const Token& prefix, std::uint32_t count, Type type, unsigned lanes);

  std::optional<Meaning> find(std::string_view name) const;  // ignores ranges of registers

  // A register of a range is added to `registers` at its first use.
  std::optional<Meaning> use(std::string_view name, std::vector<Register>& registers);

  // A label may be used before it is defined, so each use gets a provisional symbol of kind
  // `label`. When the function's scopes are closed, settle_labels puts in the real ones.
  Symbol refer_to_label(const Token& name);
  void settle_labels(Function& function);

 private:
  struct Binding {
    Meaning meaning;
    std::size_t depth;
  };
  struct Range {
    std::uint32_t count;
    Type type;
    unsigned lanes;
    std::size_t depth;
    std::unordered_map<std::uint32_t, Meaning> used;
  };
  struct Member {
    Range* range = nullptr;
    std::uint32_t number = 0;
  };
  struct Reference {
    Token name;
    std::optional<Symbol> target;
  };
  struct Scope {
    std::vector<std::string_view> names;
    std::vector<std::string_view> prefixes;
    std::size_t first_reference = 0;
  };

  const Binding* binding(std::string_view name) const;
  Member member_of_range(std::string_view name);
  [[noreturn]] void fail_redeclared(const Token& name) const;

  const Lexer& lexer_;
  std::vector<Scope> scopes_{1};                                      // the module's comes first
  std::unordered_map<std::string_view, std::vector<Binding>> names_;  // the innermost is last
  std::unordered_map<std::string_view, std::vector<Range>> ranges_;
  std::vector<Reference> references_;
};

}  // namespace simtlm::ptx
