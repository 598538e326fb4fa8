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
  Wait operator+(Cycle cycles) const { return is_open_ended() ? *this : later_by(cycles); }
  bool operator<(Wait other) const { return packed_ < other.packed_; }

 private:
  friend class Scoreboard;
  static constexpr unsigned kReasonBits = 4;

  Wait later_by(Cycle cycles) const {
    Wait later = *this;
    later.packed_ += cycles << kReasonBits;
    return later;
  }

  std::uint64_t packed_ = 0;
};

// A unit's latency holds for results that are forwarded to arithmetic. Other readers wait longer.
struct ReadDelays {
  Cycle guard;
  Cycle memory;
};

// When each of one warp's registers is ready.
class Scoreboard {
 public:
  void clear(std::size_t registers) { ready_.assign(registers, Wait()); }

  void write(const isa::MicroOp& op, Wait until) {
    for (unsigned i = 0; i < op.writes; ++i) ready_[op.registers[i]] = until;
  }

  void prefetch() const {
    __builtin_prefetch(ready_.data());
    __builtin_prefetch(reinterpret_cast<const char*>(ready_.data()) + 64);
    __builtin_prefetch(reinterpret_cast<const char*>(ready_.data()) + 128);
  }

  Wait of(isa::RegisterId id) const { return ready_[id]; }

  // An operation waits for its sources, and for earlier writes of its results.
  [[gnu::always_inline]] Wait wait_for(const isa::MicroOp& op, const ReadDelays& delays) const {
    Wait wait;
    const auto consider = [&](unsigned i) {
      wait.packed_ = std::max(wait.packed_, ready_[op.registers[i]].packed_);
    };
#pragma GCC unroll 4
    for (unsigned i = 0; i < isa::kListedRegisters; ++i) consider(i);
    for (unsigned i = isa::kListedRegisters; i < op.register_count; ++i) consider(i);
    if (op.unit == isa::Unit::memory && wait.reason() == Stall::dependency) {
      wait = wait + delays.memory;
    }
    if (op.guard.offset != 0) {
      wait = std::max(wait, ready_[op.registers[op.register_count - 1]] + delays.guard);
    }
    return wait;
  }

 private:
  std::vector<Wait> ready_;
};

}  // namespace simtlm::sm
