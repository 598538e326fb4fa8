#pragma once

#include <algorithm>
#include <vector>

#include "simtlm/sm/protocols.hpp"

namespace simtlm::sm {

// A cycle and the reason to wait for it, packed so that the later of two is their maximum.
class Wait {
 public:
  constexpr Wait() = default;
  constexpr Wait(Cycle cycle, Stall reason) : packed_(cycle << kReasonBits | unsigned(reason)) {}

  bool is_open_ended() const { return packed_ >= kNever << kReasonBits; }
  Cycle cycle() const { return is_open_ended() ? kNever : packed_ >> kReasonBits; }
  Stall reason() const { return Stall(packed_ & ((1U << kReasonBits) - 1)); }
  bool operator<(Wait other) const { return packed_ < other.packed_; }

 private:
  static constexpr unsigned kReasonBits = 4;
  std::uint64_t packed_ = 0;
};

// When each of one warp's registers is ready.
class Scoreboard {
 public:
  void clear(std::size_t registers) { ready_.assign(registers, Wait()); }

  void write(const isa::MicroOp& op, Wait until) {
    for (unsigned i = 0; i < op.writes; ++i) ready_[op.registers[i]] = until;
  }

  // An operation waits for its sources, and for earlier writes of its results.
  Wait wait_for(const isa::MicroOp& op, Wait earliest) const {
    for (unsigned i = 0; i < op.register_count; ++i) {
      earliest = std::max(earliest, ready_[op.registers[i]]);
    }
    return earliest;
  }

 private:
  std::vector<Wait> ready_;
};

}  // namespace simtlm::sm
