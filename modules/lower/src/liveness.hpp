#pragma once

#include "ir.hpp"

namespace simtlm::lower {

// The registers whose values a thread may still read, at the ends of each block. A guarded write
// ends no value's life. The cost is the total size of the sets.
class Liveness {
 public:
  explicit Liveness(const Function& function);

  const std::vector<std::uint32_t>& at_start(std::uint32_t block) const { return in_[block]; }
  const std::vector<std::uint32_t>& at_end(std::uint32_t block) const { return out_[block]; }
  bool may_be_unset(std::uint32_t reg) const { return unset_[reg]; }  // when it is read

 private:
  std::vector<std::vector<std::uint32_t>> in_;
  std::vector<std::vector<std::uint32_t>> out_;
  std::vector<bool> unset_;
};

// The live registers during a walk backwards through one block after another.
class LiveSet {
 public:
  explicit LiveSet(const Function& function)
      : widths_(function.registers), liveness_(function), stamps_(function.registers.size()) {}

  void start_at_end(std::uint32_t block);
  void step_over(const Instruction& instruction);
  bool holds(std::uint32_t reg) const { return stamps_[reg] == stamp_; }
  std::uint32_t words() const { return words_; }

 private:
  void set(std::uint32_t reg, bool live);

  const std::vector<Width>& widths_;
  Liveness liveness_;
  std::vector<std::uint32_t> stamps_;
  std::uint32_t stamp_ = 0;
  std::uint32_t words_ = 0;
};

// The most 32-bit words that a thread holds at once: in each block, and in all.
std::vector<std::uint32_t> peak_words_by_block(const Function& function);
std::uint32_t peak_words(const Function& function);

// For each register, whether one unguarded instruction writes it, before any reads it.
std::vector<bool> find_single_assignments(const Function& function);

}  // namespace simtlm::lower
