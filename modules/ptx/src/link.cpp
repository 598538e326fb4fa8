#include <fmt/core.h>

#include <algorithm>
#include <unordered_map>
#include <unordered_set>
#include <utility>

#include "lexer.hpp"
#include "simtlm/ptx/parser.hpp"
#include "symbols.hpp"

namespace simtlm::ptx {
namespace {

// Of two entities with one name, the stronger is kept.
enum class Strength { declared, weak, common, strong };

Strength strength(Linkage linkage) {
  if (linkage == Linkage::external) return Strength::declared;
  if (linkage == Linkage::weak) return Strength::weak;
  return linkage == Linkage::common ? Strength::common : Strength::strong;
}
Strength strength(const Variable& variable) { return strength(variable.linkage); }
Strength strength(const Function& function) {
  return function.has_body ? strength(function.linkage) : Strength::declared;
}

bool agree(const Function& a, const Function& b) {
  return a.is_kernel == b.is_kernel && a.results.size() == b.results.size() &&
         a.parameters.size() == b.parameters.size();
}
bool agree(const Variable& a, const Variable& b) {
  const auto any_size = [](const Variable& v) {
    return v.bytes == 0 || v.linkage == Linkage::common;
  };
  return a.space == b.space && (a.bytes == b.bytes || any_size(a) || any_size(b));
}

void merge(Function& kept, Function& other) {
  if (strength(other) > strength(kept)) kept = std::move(other);
}
void merge(Variable& kept, Variable& other) {
  const std::uint32_t alignment = std::max(kept.alignment, other.alignment);
  if (std::pair(strength(other), other.bytes) > std::pair(strength(kept), kept.bytes)) {
    kept = std::move(other);
  }
  kept.alignment = alignment;
}

// The linked module's variables, or its functions.
template <typename Entity>
class Table {
 public:
  // Where each of a module's entities will be.
  std::vector<std::uint32_t> number(const std::vector<Entity>& entities) {
    std::vector<std::uint32_t> numbers;
    for (const Entity& entity : entities) {
      const bool is_private = entity.linkage == Linkage::internal;
      numbers.push_back(is_private ? count_
                                   : shared_.try_emplace(entity.name, count_).first->second);
      if (numbers.back() == count_) ++count_;
    }
    return numbers;
  }

  void add(std::vector<Entity>& entities, const std::vector<std::uint32_t>& numbers,
           const std::string& file) {
    for (std::size_t i = 0; i < entities.size(); ++i) {
      const Place place{file, entities[i].position.line, entities[i].position.column};
      if (numbers[i] == linked_.size()) {
        linked_.push_back(std::move(entities[i]));
        places_.push_back(place);
      } else {
        resolve(numbers[i], entities[i], place);
      }
    }
  }

  std::vector<Entity> finish() {
    std::unordered_set<std::string> taken;
    for (std::size_t i = 0; i < linked_.size(); ++i) {
      std::string& name = linked_[i].name;
      if (linked_[i].linkage != Linkage::internal) continue;
      if (shared_.count(name) != 0 || !taken.insert(name).second) name += fmt::format(".{}", i);
    }
    return std::move(linked_);
  }

 private:
  void resolve(std::uint32_t number, Entity& entity, const Place& place) {
    Entity& kept = linked_[number];
    const bool twice = strength(kept) == Strength::strong && strength(entity) == Strength::strong;
    if (twice || !agree(kept, entity)) {
      throw InputError(place, fmt::format("{} is {} at {}", quoted(entity.name),
                                          twice ? "already defined" : "declared differently",
                                          places_[number].text()));
    }
    if (strength(entity) > strength(kept)) places_[number] = place;
    merge(kept, entity);
  }

  std::uint32_t count_ = 0;
  std::unordered_map<std::string, std::uint32_t> shared_;
  std::vector<Entity> linked_;
  std::vector<Place> places_;
};

}  // namespace

Module link(std::vector<Module> modules) {
  if (modules.empty()) return {};
  if (modules.size() == 1) return std::move(modules[0]);
  Module linked;
  linked.file = modules[0].file;
  linked.address_bits = modules[0].address_bits;
  Table<Variable> variables;
  Table<Function> functions;
  for (Module& module : modules) {
    if (module.address_bits != linked.address_bits) {
      throw InputError({module.file},
                       fmt::format("its addresses have {} bits, but those of {} have {}",
                                   module.address_bits, linked.file, linked.address_bits));
    }
    linked.version = std::max(linked.version, module.version);
    linked.target = std::max(linked.target, module.target);
    linked.maps_f64_to_f32 |= module.maps_f64_to_f32;
    const std::vector<std::uint32_t> variable_numbers = variables.number(module.variables);
    const std::vector<std::uint32_t> function_numbers = functions.number(module.functions);
    for_each_symbol(module, [&](Symbol& symbol) {
      if (symbol.kind == Symbol::Kind::variable) symbol.index = variable_numbers[symbol.index];
      if (symbol.kind == Symbol::Kind::function) symbol.index = function_numbers[symbol.index];
    });
    variables.add(module.variables, variable_numbers, module.file);
    functions.add(module.functions, function_numbers, module.file);
  }
  linked.variables = variables.finish();
  linked.functions = functions.finish();
  return linked;
}

}  // namespace simtlm::ptx
