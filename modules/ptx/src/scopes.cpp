#include "scopes.hpp"

#include <string>

#include "symbols.hpp"

namespace simtlm::ptx {
namespace {

template <typename Map>
void forget(Map& map, const std::vector<std::string_view>& names) {
  for (const std::string_view name : names) {
    const auto entry = map.find(name);
    entry->second.pop_back();
    if (entry->second.empty()) map.erase(entry);
  }
}

}  // namespace

Meaning add_register(std::vector<Register>& registers, std::string_view name, Type type,
                     unsigned lanes) {
  const Meaning meaning{{Symbol::Kind::reg, static_cast<std::uint32_t>(registers.size())}, lanes};
  for (unsigned lane = 0; lane < lanes; ++lane) {
    registers.push_back({std::string(name), type});
    if (lanes > 1) registers.back().name.append(1, '.').append(1, "xyzw4567"[lane]);
  }
  return meaning;
}

void Scopes::open() { scopes_.push_back({{}, {}, references_.size()}); }

void Scopes::close() {
  const Scope& scope = scopes_.back();
  for (std::size_t i = scope.first_reference; i < references_.size(); ++i) {
    Reference& reference = references_[i];
    const Binding* found = reference.target ? nullptr : binding(reference.name.text);
    if (found == nullptr || found->depth != scopes_.size()) continue;
    const Symbol symbol = found->meaning.symbol;
    if (symbol.kind == Symbol::Kind::label || symbol.kind == Symbol::Kind::targets) {
      reference.target = symbol;
    }
  }
  forget(names_, scope.names);
  forget(ranges_, scope.prefixes);
  scopes_.pop_back();
}

void Scopes::declare(const Token& name, const Meaning& meaning) {
  const Binding* earlier = binding(name.text);
  const Range* range = member_of_range(name.text).range;
  if ((earlier != nullptr && earlier->depth == scopes_.size()) ||
      (range != nullptr && range->depth == scopes_.size())) {
    fail_redeclared(name);
  }
  names_[name.text].push_back({meaning, scopes_.size()});
  scopes_.back().names.push_back(name.text);
}

void Scopes::declare_registers(const Token& prefix, std::uint32_t count, Type type,
                               unsigned lanes) {
  std::vector<Range>& ranges = ranges_[prefix.text];
  if (!ranges.empty() && ranges.back().depth == scopes_.size()) fail_redeclared(prefix);
  ranges.push_back({count, type, lanes, scopes_.size(), {}});
  scopes_.back().prefixes.push_back(prefix.text);
}

std::optional<Meaning> Scopes::find(std::string_view name) const {
  const Binding* found = binding(name);
  return found != nullptr ? std::optional(found->meaning) : std::nullopt;
}

std::optional<Meaning> Scopes::use(std::string_view name, std::vector<Register>& registers) {
  const Binding* found = binding(name);
  const auto [range, number] = member_of_range(name);
  if (found != nullptr && (range == nullptr || found->depth >= range->depth)) return found->meaning;
  if (range == nullptr) return std::nullopt;
  const auto [entry, is_new] = range->used.try_emplace(number);
  if (is_new) entry->second = add_register(registers, name, range->type, range->lanes);
  return entry->second;
}

Symbol Scopes::refer_to_label(const Token& name) {
  references_.push_back({name, std::nullopt});
  return {Symbol::Kind::label, static_cast<std::uint32_t>(references_.size() - 1)};
}

void Scopes::settle_labels(Function& function) {
  std::vector<Symbol> targets;
  targets.reserve(references_.size());
  for (const auto& [name, target] : references_) {
    if (!target) {
      lexer_.fail(name.position,
                  quoted(name.text) + (find(name.text) ? " is not a label" : " is not declared"));
    }
    targets.push_back(*target);
  }
  references_.clear();
  for_each_symbol(function, [&](Symbol& symbol) {
    if (symbol.kind == Symbol::Kind::label) symbol = targets[symbol.index];
  });
}

const Scopes::Binding* Scopes::binding(std::string_view name) const {
  const auto entry = names_.find(name);
  return entry != names_.end() ? &entry->second.back() : nullptr;
}

// As in ptxas, all the digits that end a name are its number.
Scopes::Member Scopes::member_of_range(std::string_view name) {
  constexpr std::size_t kMostDigits = 10;
  std::uint64_t number = 0;
  std::size_t length = name.size();
  while (length > 0 && is_digit(name[length - 1])) --length;
  if (length == name.size() || name.size() - length > kMostDigits) return {};
  for (const char digit : name.substr(length)) number = number * 10 + (digit - '0');
  const auto entry = ranges_.find(name.substr(0, length));
  if (entry == ranges_.end()) return {};
  for (auto range = entry->second.rbegin(); range != entry->second.rend(); ++range) {
    if (number < range->count) return {&*range, static_cast<std::uint32_t>(number)};
  }
  return {};
}

void Scopes::fail_redeclared(const Token& name) const {
  lexer_.fail(name.position, quoted(name.text) + " is already declared in this scope");
}

}  // namespace simtlm::ptx
