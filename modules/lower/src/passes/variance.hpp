#pragma once

#include <functional>

#include "ir.hpp"

namespace simtlm::lower {

// What may differ among a warp's lanes, as a compiler would see it. Only timing depends on this.
// It needs Block::join.
class Variance {
 public:
  // `varies` names the instructions whose results differ even when their sources do not.
  Variance(const Function& function, const std::function<bool(const Instruction&)>& varies);
  // With those that really do.
  explicit Variance(const Function& function);

  bool reads_varying(const Instruction& instruction) const;
  bool is_varying(std::uint32_t reg) const { return reg >= varying_.size() || varying_[reg]; }
  bool may_part(const Block& block) const;  // at its branch
  bool is_divergent(std::uint32_t block) const { return divergent_[block]; }

 private:
  void mark_region(const Function& function, std::uint32_t head);

  std::vector<bool> varying_;
  std::vector<bool> divergent_;
};

}  // namespace simtlm::lower
