// A warp's architectural state and its execution, one micro-op at a time, with no notion of time.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "simtlm/base/time.hpp"
#include "simtlm/isa/access.hpp"
#include "simtlm/isa/fault.hpp"
#include "simtlm/isa/launch.hpp"
#include "simtlm/isa/paths.hpp"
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
  // The lanes on the path, whatever their guard. None, if all would have taken a branch round the
  // micro-op: it then stands for no PTX instruction.
  LaneMask active = 0;
  LaneMask guarded = 0;          // those whose guard holds
  Handler arithmetic = nullptr;  // what finish_step() has to do
  std::uint32_t released = 0;    // the block's warps that a barrier let go, maybe with this one
  Time sleep = 0;
  OnChipAccess shared;
  OnChipAccess local;
  OnChipAccess constant;
};

class ThreadBlock;

class alignas(64) Warp {  // what a step reads is in its first line of the host's cache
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
  std::uint32_t pc() const { return paths_.pc(); }  // an index into Program::ops
  const MicroOp& next() const { return ops_[pc()]; }

  // Executes next(). The warp must be running.
  Effects step(Step& step) {
    const MicroOp& op = next();
    const Effects effects = begin_step(step);
    finish_step(op, step);
    return effects;
  }
  // The same in two parts, of which the second does any arithmetic. The host often mispredicts that
  // call, which costs less behind other work. Nothing may touch the registers in between.
  Effects begin_step(Step& step) {
    const MicroOp& op = next();
    const LaneMask guard = guard_of(op);
    step.guarded = paths_.active() & guard;
    step.arithmetic = op.compute;
    step.active = paths_.active() & (guard | op.on_path);
    if (op.compute == nullptr) return op.perform(*this, op, step, step.guarded);
    paths_.advance();
    return 0;
  }
  void finish_step(const MicroOp& op, const Step& step) const {
    if (step.arithmetic != nullptr) step.arithmetic(op, frame_, step.guarded);
  }

  // Delivers what a load or an atomic fetched. Not needed for stores and reductions.
  void complete(const GlobalAccess& access);
  // The register of a load that only copies, with lane n's value at n * bytes; otherwise null.
  // The machine may fill it in place of calling complete().
  std::byte* plain_destination(const GlobalAccess& access) const;

  // Brings the first of next()'s registers into the host's cache, while other warps run.
  // GCC drops a call that only prefetches, so it must be inlined.
  [[gnu::always_inline]] void prefetch_registers() const {
    const RegisterId* ids = next().registers;
#pragma GCC unroll 4
    for (unsigned i = 0; i < kListedRegisters; ++i) {
      const std::byte* storage = frame_.out<std::byte>({}) + register_offsets_[ids[i]];
      __builtin_prefetch(storage);
      __builtin_prefetch(storage + 64);
    }
  }

  // Performs the system call that the warp stopped at. It touches device memory directly, so
  // nothing else may be running.
  void serve(Services& services);

  Fault fault() const;
  // Such as "warp 3 of block (1,0,0) waits at barrier 0 for 32 more threads, at k.ptx:41".
  std::string describe() const;

  // What follows is for the block and for the operations' performers.

  void start(ThreadBlock& block, unsigned index, std::byte* registers, std::byte* local);

  ThreadBlock& block() const { return *block_; }
  unsigned index() const { return index_; }
  const Frame& frame() const { return frame_; }
  Paths& paths() { return paths_; }
  const MicroOp& op_at(std::uint32_t pc) const { return ops_[pc]; }
  std::byte* local_memory() const { return local_; }  // lane after lane
  void set_state(State state) { state_ = state; }

  // Stops the warp where it is. `what` completes a sentence about the lane's thread.
  Effects fail(Fault::Kind kind, unsigned lane, const std::string& what);

  // After lanes have stopped or exited: lets those go on that now can, and finds the next state.
  Effects settle(Step& step);

  // Copies still in flight, for each cp.async group from the oldest to the one that is open.
  struct CopyGroups {
    std::vector<std::uint32_t> in_flight;
    std::uint32_t first = 0;    // the number of in_flight[0]
    std::uint32_t allowed = 0;  // how many of the newest a waiting warp does not wait for
  };
  CopyGroups& copy_groups() { return copy_groups_; }

 private:
  LaneMask guard_of(const MicroOp& op) const {
    // The first register is always true, and reading it would often miss the host's cache.
    const LaneMask* guard = op.guard.offset == 0 ? &kAllLanes : frame_.out<LaneMask>(op.guard);
    return *guard ^ op.guard_flip;
  }

  const MicroOp* ops_ = nullptr;
  Frame frame_;
  const std::uint32_t* register_offsets_ = nullptr;
  ThreadBlock* block_ = nullptr;
  State state_ = State::exited;
  std::uint8_t index_ = 0;
  Paths paths_;
  std::byte* local_ = nullptr;
  CopyGroups copy_groups_;
};

}  // namespace simtlm::isa
