// A warp's architectural state and its execution, one micro-op at a time, with no notion of time.
#pragma once

#include <cstdint>
#include <string>

#include "simtlm/base/time.hpp"
#include "simtlm/isa/access.hpp"
#include "simtlm/isa/fault.hpp"
#include "simtlm/isa/launch.hpp"
#include "simtlm/isa/services.hpp"

namespace simtlm::isa {

// What a micro-op did beyond its own warp's registers, as a set of bits. A generic access may
// reach several spaces at once.
using Effects = std::uint32_t;
namespace effect {
constexpr Effects kShared = 1 << 0;    // Step::shared
constexpr Effects kLocal = 1 << 1;     // Step::local
constexpr Effects kConstant = 1 << 2;  // Step::constant
constexpr Effects kGlobal = 1 << 3;    // Step::global
constexpr Effects kExchange = 1 << 4;  // a shuffle, which takes a pass through shared memory
constexpr Effects kReleased = 1 << 5;  // Step::released
// Fences. Any of them waits for the warp's own loads. A release at the GPU's scope or wider also
// waits for the SM's stores, and such an acquire invalidates the L1.
constexpr Effects kBlockFence = 1 << 6;
constexpr Effects kRelease = 1 << 7;
constexpr Effects kAcquire = 1 << 8;
constexpr Effects kSleep = 1 << 9;  // Step::sleep
}  // namespace effect

// Passed to Warp::step, and reused from one step to the next.
struct Step {
  // Set by the machine.
  Cycle cycle = 0;                 // for %clock
  Time time = 0;                   // for %globaltimer
  GlobalAccess* global = nullptr;  // where the next global access is to be described

  // Set by the warp.
  LaneMask active = 0;         // the lanes on the path, whatever their guard
  std::uint32_t released = 0;  // the block's warps that a barrier let go, maybe with this one
  Time sleep = 0;
  OnChipAccess shared;
  OnChipAccess local;
  OnChipAccess constant;
};

class Warp {
 public:
  enum class State : std::uint8_t {
    running,
    at_barrier,     // until Step::released names it
    awaits_copies,  // until complete() has finished enough of its cp.async groups
    system_call,    // until serve()
    stuck,          // its threads wait for each other, for ever
    faulted,
    exited,
  };

  State state() const { return state_; }
  std::uint32_t pc() const { return pc_; }  // an index into Program::ops
  const MicroOp& next() const { return ops_[pc_]; }

  // Executes next(). The warp must be running.
  Effects step(Step& step);

  // Delivers what a load or an atomic fetched. Not needed for stores and reductions.
  void complete(const GlobalAccess& access);

  // Performs the system call that the warp stopped at. It touches device memory directly, so
  // nothing else may be running.
  void serve(Services& services);

  Fault fault() const;
  // Such as "warp 3 of block (1,0,0) waits at barrier 0 for 32 more threads, at k.ptx:41".
  std::string describe() const;

 private:
  const MicroOp* ops_ = nullptr;
  std::uint32_t pc_ = 0;
  State state_ = State::exited;
};

}  // namespace simtlm::isa
