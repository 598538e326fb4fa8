#pragma once

#include <initializer_list>
#include <optional>
#include <string_view>
#include <vector>

#include "simtlm/ptx/syntax.hpp"

namespace simtlm::lower {

// An instruction's modifiers that nothing has yet understood. Order matters only among types.
class Modifiers {
 public:
  using Words = std::initializer_list<std::string_view>;

  Modifiers() = default;
  explicit Modifiers(const ptx::Instruction& instruction)
      : words_(instruction.modifiers.begin(), instruction.modifiers.end()) {}

  // Takes the first that is among `choices`, and returns its place there.
  std::optional<unsigned> take_one(Words choices) {
    for (auto word = words_.begin(); word != words_.end(); ++word) {
      for (const auto* choice = choices.begin(); choice != choices.end(); ++choice) {
        if (*word != *choice) continue;
        words_.erase(word);
        return choice - choices.begin();
      }
    }
    return std::nullopt;
  }
  bool take(std::string_view word) { return take_one({word}).has_value(); }
  void ignore(Words choices) {
    while (take_one(choices)) continue;
  }

  std::optional<ptx::Type> take_type() {
    for (std::string_view word : words_) {
      const std::optional<ptx::Type> type = ptx::type_named(word);
      if (type && take(word)) return type;
    }
    return std::nullopt;
  }

  const std::vector<std::string_view>& left() const { return words_; }

 private:
  std::vector<std::string_view> words_;
};

}  // namespace simtlm::lower
