#pragma once

#include <functional>

#include "ir.hpp"

namespace simtlm::lower {

// Walks forwards through a function, knowing which instruction gave each register its value.
class Definitions {
 public:
  explicit Definitions(Function& function);

  // `rewrite` may change an instruction in any way that keeps its results.
  void walk(const std::function<void(Instruction&)>& rewrite);

  // The instruction that computed `value`, if it would compute the same here; else null.
  const Instruction* of(const Value& value) const;
  // Whether this is the only read of a value that the same block computed.
  bool is_only_use(const Value& value) const;

 private:
  struct Write {
    const Instruction* instruction = nullptr;
    std::uint32_t position = 0;
  };

  Function& function_;
  std::vector<bool> single_;
  std::vector<std::uint32_t> reads_;
  std::vector<Write> last_;  // in the walk's order
  std::uint32_t block_start_ = 0;
};

// Replaces the operation, and keeps the guard and the line.
void replace(Instruction& instruction, Instruction replacement);

}  // namespace simtlm::lower
