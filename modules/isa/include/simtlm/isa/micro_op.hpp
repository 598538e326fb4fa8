// One machine-level operation: what a warp issues in one slot.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "simtlm/isa/lanes.hpp"

namespace simtlm::isa {

// Where an operation executes. `convert` also does bit counts and scans, as NVIDIA's XU does.
// `uniform` does integer work that is the same for a whole warp, from Turing on.
// clang-format off
enum class Unit : std::uint8_t {
  integer, fp32, fp64, half, sfu, convert, tensor, uniform, branch, memory,
};
// clang-format on
constexpr unsigned kUnits = 10;
constexpr std::array<const char*, kUnits> kUnitNames = {
    "int", "fp32", "fp64", "half", "sfu", "convert", "tensor", "uniform", "branch", "load_store"};

// A register or a constant, resolved to its place in the host's memory. Values of up to 32 bits
// are Lanes<uint32_t> (the bits above a narrower type are undefined), those of 64 bits are
// Lanes<uint64_t>, and a predicate is one LaneMask. Constants are stored in the same forms, so
// that handlers need not tell them apart.
struct Operand {
  enum Bank : std::uint32_t { registers, constants };
  std::uint32_t bank : 1;
  std::uint32_t offset : 31;  // bytes; vectors are aligned to 64
};

// What a handler sees of its warp.
class Frame {
 public:
  Frame() = default;
  Frame(std::byte* registers, const std::byte* constants)
      : banks_{registers, const_cast<std::byte*>(constants)} {}

  template <typename T>
  const T* in(Operand operand) const {
    return reinterpret_cast<const T*>(banks_[operand.bank] + operand.offset);
  }
  template <typename T>
  T* out(Operand operand) const {
    return reinterpret_cast<T*>(banks_[Operand::registers] + operand.offset);
  }

 private:
  std::array<std::byte*, 2> banks_{};
};

struct MicroOp;
struct Step;
class Warp;

// Computes the results of the given lanes, and leaves other lanes' registers as they are.
// A result may share its register with a source.
using Handler = void (*)(const MicroOp& op, const Frame& frame, LaneMask lanes);

// Performs an operation that needs more of its warp than registers, and moves the warp on.
// Returns its Effects.
using Performer = std::uint32_t (*)(Warp& warp, const MicroOp& op, Step& step, LaneMask lanes);

// The index of a register or predicate in a warp's scoreboard.
using RegisterId = std::uint16_t;
constexpr unsigned kListedRegisters = 4;

struct MicroOp {
  Handler compute = nullptr;          // for operations that touch only registers
  const Operand* operands = nullptr;  // results first, then sources
  // What must be ready before it issues: first the `writes` results, then what it reads. A list
  // shorter than kListedRegisters is followed by zeros, which name a predicate that is always
  // ready.
  const RegisterId* registers = nullptr;
  std::uint8_t register_count = 0;
  std::uint8_t writes = 0;
  Unit unit = Unit::integer;
  std::uint8_t passes = 1;  // times that it occupies its unit, as a matrix product does
  // The PTX instructions that it stands for. Over a basic block these add up to the block's.
  std::uint32_t ptx_instructions = 0;
  std::uint32_t mode = 0;  // the handler's own: rounding, comparison, selectors

  // Only the warp needs the rest.
  std::int32_t offset = 0;      // added to an address, or a branch's target
  Performer perform = nullptr;  // for operations with no `compute`
  Operand guard{};              // a register; the first is always true
  LaneMask guard_flip = 0;      // all ones for @!p
  // Zero where the guard stands for a branch that lowering removed, and so decides which lanes
  // are on the path.
  LaneMask on_path = kAllLanes;
};

}  // namespace simtlm::isa
