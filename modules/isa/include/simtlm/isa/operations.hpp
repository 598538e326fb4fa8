// The operations that need more than a thread's own registers, as lowering sees them. Each comment
// gives the operands, and what MicroOp::mode and MicroOp::offset hold.
#pragma once

#include <cstdint>
#include <cstring>
#include <string>
#include <vector>

#include "simtlm/isa/warp.hpp"

namespace simtlm::isa {

template <typename Mode>
std::uint32_t pack(const Mode& mode) {
  static_assert(sizeof(Mode) == sizeof(std::uint32_t));
  std::uint32_t bits = 0;
  std::memcpy(&bits, &mode, sizeof bits);
  return bits;
}

template <typename Mode>
Mode unpack(std::uint32_t bits) {
  Mode mode;
  std::memcpy(static_cast<void*>(&mode), &bits, sizeof bits);
  return mode;
}

// Memory.

enum class Space : std::uint8_t { global, shared, local, constant, generic };

// Where generic addresses find the other spaces: above any host or device address.
constexpr std::uint64_t kWindowBytes = std::uint64_t{1} << 32;
constexpr std::uint64_t window_of(Space space) {
  return space == Space::global ? 0
                                : 0xF000'0000'0000 + static_cast<unsigned>(space) * kWindowBytes;
}
constexpr Space space_of(std::uint64_t generic_address) {
  const std::uint64_t window = (generic_address - window_of(Space::shared)) / kWindowBytes;
  return window < 3 ? static_cast<Space>(window + 1) : Space::global;
}

// The start of each thread's local memory serves calls.
constexpr std::uint32_t kReturnAddressSlot = 0;
constexpr std::uint32_t kStackPointerSlot = 4;
constexpr std::uint32_t kCallArea = 16;  // results and then arguments, each aligned to kCallAlign
constexpr std::uint32_t kCallAlign = 16;

struct MemoryMode {
  std::uint32_t element_bytes : 4;
  std::uint32_t elements : 4;
  std::uint32_t kind : 2;     // AccessKind
  std::uint32_t caching : 2;  // GlobalAccess::Caching
  std::uint32_t sign_extends : 1;
  std::uint32_t wide_values : 1;
  std::uint32_t wide_address : 1;  // always, for global and generic addresses
  std::uint32_t untimed : 1;       // it stands for what hardware keeps in registers
  std::uint32_t atomic : 15;       // an index into Program::atomics
  std::uint32_t copies : 1;        // a cp.async

  unsigned bytes() const { return element_bytes * elements; }
  AccessKind access() const { return static_cast<AccessKind>(kind); }
  unsigned results() const {
    return access() == AccessKind::load ? elements : access() == AccessKind::atomic ? 1 : 0;
  }
};

// Results, the address, then values. An atomic has one value for each of its `elements`: two for
// compare-and-swap.
Performer memory_access(Space space);

// The destination, the source and the size of the source, which may be short. The offset is the
// source's.
Effects copy_async(Warp& warp, const MicroOp& op, Step& step, LaneMask lanes);
Effects commit_copies(Warp& warp, const MicroOp& op, Step& step, LaneMask lanes);
// The mode is the number of groups that may stay pending.
Effects wait_for_copies(Warp& warp, const MicroOp& op, Step& step, LaneMask lanes);

constexpr unsigned kPendingShift = 31;  // where a state holds its count of pending arrivals
enum class MemoryBarrierAction : std::uint8_t { init, arrive, arrive_drop, test, test_parity };
// A 64-bit state and a predicate as results; a shared address, a count or parity, and a state.
Effects memory_barrier(Warp& warp, const MicroOp& op, Step& step, LaneMask lanes);

// The mode is its Effects.
Effects fence(Warp& warp, const MicroOp& op, Step& step, LaneMask lanes);

// Control. A branch's offset is its target, and its mode is its join or Paths::kNoJoin.

Effects branch(Warp& warp, const MicroOp& op, Step& step, LaneMask lanes);
Effects yielding_branch(Warp& warp, const MicroOp& op, Step& step, LaneMask lanes);
// The index and the table's size. The offset is the table's place in Program::branch_targets.
Effects indexed_branch(Warp& warp, const MicroOp& op, Step& step, LaneMask lanes);
// The function's address.
Effects call(Warp& warp, const MicroOp& op, Step& step, LaneMask lanes);
Effects return_to_caller(Warp& warp, const MicroOp& op, Step& step, LaneMask lanes);
Effects exit_threads(Warp& warp, const MicroOp& op, Step& step, LaneMask lanes);
Effects trap(Warp& warp, const MicroOp& op, Step& step, LaneMask lanes);
// Nanoseconds.
Effects sleep(Warp& warp, const MicroOp& op, Step& step, LaneMask lanes);

// Calls' use of local memory. All operands have 32 bits.

// The new bytes' address; their size. The mode is their alignment.
Effects push_stack(Warp& warp, const MicroOp& op, Step& step, LaneMask lanes);
// The destination and the source. The mode is the size.
Effects copy_local(Warp& warp, const MicroOp& op, Step& step, LaneMask lanes);

struct SystemCall {
  const char* name;
  unsigned results;
  unsigned arguments;
  void (*serve)(Warp& warp, unsigned lane, Services& services);
  bool writes_memory = false;  // directly, so the caller's L1 may be stale afterwards
};
const std::vector<SystemCall>& system_calls();
// The mode is an index into system_calls().
Effects system_call(Warp& warp, const MicroOp& op, Step& step, LaneMask lanes);

// Barriers.

struct BarrierMode {
  enum Action : std::uint8_t { sync, arrive, count, all, any };
  Action action = sync;
  bool inverted = false;
  bool per_warp = false;  // any lane's arrival is its warp's, as before Volta
  bool unused = false;
};
// A 32-bit and a predicate result; the barrier, the threads (0 for all) and a predicate.
Effects barrier(Warp& warp, const MicroOp& op, Step& step, LaneMask lanes);

// Operations among a warp's lanes.

struct CollectiveMode {
  // clang-format off
  enum Function : std::uint8_t {
    meet, shuffle_up, shuffle_down, shuffle_butterfly, shuffle_index,
    vote_all, vote_any, vote_uniform, ballot, elect, match_any, match_all,
    add, min_signed, max_signed, min_unsigned, max_unsigned, bit_and, bit_or, bit_xor,
  };
  // clang-format on
  Function function = meet;
  Width width = Width::narrow;  // of the value
  bool inverted = false;
  bool waits = true;  // false for the forms without .sync
};
// A 32-bit and a predicate result; the members, the value, and a shuffle's two controls.
Effects collective(Warp& warp, const MicroOp& op, Step& step, LaneMask lanes);
Effects active_mask(Warp& warp, const MicroOp& op, Step& step, LaneMask lanes);

// Matrices. Each operation waits until the whole warp is at it.

// The mode is an index into Program::products.
Effects multiply_matrices(Warp& warp, const MicroOp& op, Step& step, LaneMask lanes);

struct MatrixMoveMode {
  std::uint16_t matrices;
  std::uint16_t transposes;
};
// A result for each matrix; a 32-bit shared address, which the offset is added to.
Effects load_matrices(Warp& warp, const MicroOp& op, Step& step, LaneMask lanes);
// A source for each matrix, and then the address.
Effects store_matrices(Warp& warp, const MicroOp& op, Step& step, LaneMask lanes);
// A result; a source.
Effects transpose_matrix(Warp& warp, const MicroOp& op, Step& step, LaneMask lanes);

// Special registers.

struct SpecialRegister {
  std::string name;
  Width width;
  bool is_clock;
  // One of these is set. The first is for what a whole launch shares.
  std::uint64_t (*of_launch)(const Launch& launch, unsigned axis);
  Performer read;  // a result; the mode is `axis`
  unsigned axis;
};
const std::vector<SpecialRegister>& special_registers();
constexpr const char* kReservedSharedRegister = "%reserved_smem_offset_1";

// Runs Program::wrapped_handlers[offset].
Effects run_wrapped(Warp& warp, const MicroOp& op, Step& step, LaneMask lanes);

// For a micro-op that only takes time.
void do_nothing(const MicroOp& op, const Frame& frame, LaneMask lanes);

}  // namespace simtlm::isa
