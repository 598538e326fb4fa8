// Loads, stores and atomics in every space.
#include "operations/addressing.hpp"
#include "operations/async_copy.hpp"
#include "operations/local_memory.hpp"
#include "operations/transfer.hpp"
#include "simtlm/isa/texture_operations.hpp"

namespace simtlm::isa {
namespace {

bool is_atomic(MemoryMode mode) { return mode.access() >= AccessKind::atomic; }

// Whether memory holds the lanes' values as one register does.
bool only_copies(MemoryMode mode) {
  return !is_atomic(mode) && mode.elements == 1 && fills_registers(mode);
}

// In memory, an atomic has one element however many values it takes.
MemoryMode in_memory(MemoryMode mode) {
  if (is_atomic(mode)) mode.elements = 1;
  return mode;
}

const Operand* values_of(const MicroOp& op, MemoryMode mode) {
  return op.operands + mode.results() + 1;
}

AtomicFunction atomic_of(const Warp& warp, MemoryMode mode) {
  return warp.block().launch().program().atomics[mode.atomic];
}

void broadcast(const Warp& warp, const MicroOp& op, MemoryMode mode, const std::byte* bytes,
               LaneMask lanes) {
  const LaneOps& ops = warp.block().lane_ops();
  for (unsigned i = 0; i < mode.elements; ++i, bytes += mode.element_bytes) {
    if (mode.wide_values) {
      ops.fill64(warp.frame().out<std::uint64_t>(op.operands[i]), read_as<std::uint64_t>(bytes),
                 lanes);
    } else {
      ops.fill32(warp.frame().out<std::uint32_t>(op.operands[i]), read_as<std::uint32_t>(bytes),
                 lanes);
    }
  }
}

void copy_lanes(const Warp& warp, MemoryMode mode, std::byte* to, const std::byte* from,
                LaneMask lanes) {
  const LaneOps& ops = warp.block().lane_ops();
  if (mode.wide_values) return ops.copy64(reinterpret_cast<std::uint64_t*>(to), from, lanes);
  ops.copy32(reinterpret_cast<std::uint32_t*>(to), from, lanes);
}

void update(const Warp& warp, const MicroOp& op, MemoryMode mode, std::byte* memory,
            const std::uint32_t* offsets, LaneMask lanes) {
  alignas(64) std::array<std::byte, kWarpSize * kAtomicValueBytes> values;
  const std::uint32_t* places = strided_offsets(kAtomicValueBytes);
  scatter(warp.frame(), values_of(op, mode), mode, values.data(), places, lanes);
  const AtomicFunction function = atomic_of(warp, mode);
  for (unsigned lane : SetBits(lanes)) function(memory + offsets[lane], &values[places[lane]]);
  if (mode.access() == AccessKind::atomic) {
    gather(warp.frame(), op.operands, in_memory(mode), values.data(), places, lanes);
  }
}

template <Space kSpace>
Effects access_on_chip(Warp& warp, const MicroOp& op, Step& step, LaneMask lanes) {
  const auto mode = unpack<MemoryMode>(op.mode);
  const Frame& frame = warp.frame();
  OnChipAccess& access = kSpace == Space::shared  ? step.shared
                         : kSpace == Space::local ? step.local
                                                  : step.constant;
  access.lanes = lanes;
  access.kind = mode.access();
  access.bytes = in_memory(mode).bytes();
  const Operand base = op.operands[mode.results()];
  const Verdict verdict =
      mode.wide_address ? locate(warp, kSpace, frame.in<std::uint64_t>(base), op.offset, access)
                        : locate(warp, kSpace, frame.in<std::uint32_t>(base), op.offset, access);
  if (!verdict.valid) return 0;

  const std::uint32_t* offsets = access.address.data();
  std::byte* memory = warp.block().shared_memory();
  Lanes<std::uint32_t> per_thread;
  if constexpr (kSpace == Space::local) {
    const std::uint32_t stride = local_bytes(warp);
    for (unsigned lane = 0; lane < kWarpSize; ++lane) {
      per_thread[lane] = offsets[lane] + lane * stride;
    }
    offsets = per_thread.data();
    memory = warp.local_memory();
  }
  const std::byte* readable =
      kSpace == Space::constant ? warp.block().launch().constant_space().data() : memory;

  const bool is_row = kSpace != Space::local && verdict.dense && only_copies(mode);
  if (mode.access() == AccessKind::load) {
    if (kSpace != Space::local && verdict.uniform && fills_registers(mode)) {
      broadcast(warp, op, mode, readable + offsets[lowest_bit(lanes)], lanes);
    } else if (is_row) {
      copy_lanes(warp, mode, frame.out<std::byte>(op.operands[0]), readable + offsets[0], lanes);
    } else {
      gather(frame, op.operands, mode, readable, offsets, lanes);
    }
  } else if (kSpace == Space::constant) {
    return warp.fail(Fault::Kind::illegal_address, lowest_bit(lanes), "writes to constant memory");
  } else if (is_row) {
    copy_lanes(warp, mode, memory + offsets[0], frame.in<std::byte>(*values_of(op, mode)), lanes);
  } else if (mode.access() == AccessKind::store) {
    scatter(frame, values_of(op, mode), mode, memory, offsets, lanes);
  } else {
    update(warp, op, mode, memory, offsets, lanes);
  }
  if (kSpace == Space::local) return mode.untimed ? 0 : effect::kLocal;
  return kSpace == Space::shared ? effect::kShared : effect::kConstant;
}

Effects access_global(Warp& warp, const MicroOp& op, Step& step, LaneMask lanes) {
  const auto mode = unpack<MemoryMode>(op.mode);
  const Frame& frame = warp.frame();
  GlobalAccess& access = *step.global;
  access.op = &op;
  access.lanes = lanes;
  access.kind = mode.access();
  access.caching = static_cast<GlobalAccess::Caching>(mode.caching);
  access.bytes = in_memory(mode).bytes();
  access.atomic = is_atomic(mode) ? atomic_of(warp, mode) : nullptr;
  if (!locate(warp, frame.in<std::uint64_t>(op.operands[mode.results()]), op.offset, access)) {
    return 0;
  }
  if (mode.access() == AccessKind::load) return effect::kGlobal;
  const Operand* values = values_of(op, mode);
  if (only_copies(mode)) {
    copy_lanes(warp, mode, access.data.data(), frame.in<std::byte>(values[0]), kAllLanes);
  } else {
    scatter(frame, values, mode, access.data.data(),
            strided_offsets(is_atomic(mode) ? kAtomicValueBytes : access.bytes), lanes);
  }
  return effect::kGlobal;
}

// By Space.
constexpr std::array<Performer, 4> kAccesses = {access_global, access_on_chip<Space::shared>,
                                                access_on_chip<Space::local>,
                                                access_on_chip<Space::constant>};

Effects access_generic(Warp& warp, const MicroOp& op, Step& step, LaneMask lanes) {
  const auto* base =
      warp.frame().in<std::uint64_t>(op.operands[unpack<MemoryMode>(op.mode).results()]);
  // Only the windows, and addresses that no allocation has, reach this high.
  constexpr std::uint64_t kHigh = std::uint64_t{1} << 47;
  std::uint64_t any = 0;
  for (unsigned lane = 0; lane < kWarpSize; ++lane) any |= base[lane];
  if (any < kHigh) return access_global(warp, op, step, lanes);

  std::array<LaneMask, kAccesses.size()> by_space{};
  for (unsigned lane : SetBits(lanes)) {
    by_space[static_cast<unsigned>(space_of(base[lane] + op.offset))] |= bit(lane);
  }
  Effects effects = 0;
  for (unsigned space = 0; space < kAccesses.size(); ++space) {
    if (by_space[space] != 0) effects |= kAccesses[space](warp, op, step, by_space[space]);
  }
  return warp.state() == Warp::State::running ? effects : 0;
}

template <Performer kAccess>
Effects access_and_advance(Warp& warp, const MicroOp& op, Step& step, LaneMask lanes) {
  const Effects effects = lanes != 0 ? kAccess(warp, op, step, lanes) : 0;
  if (warp.state() == Warp::State::running) warp.paths().advance();
  return effects;
}

}  // namespace

Performer memory_access(Space space) {
  constexpr std::array kPerformers = {
      access_and_advance<kAccesses[0]>, access_and_advance<kAccesses[1]>,
      access_and_advance<kAccesses[2]>, access_and_advance<kAccesses[3]>,
      access_and_advance<access_generic>};
  return kPerformers[static_cast<unsigned>(space)];
}

std::byte* Warp::plain_destination(const GlobalAccess& access) const {
  const MicroOp& op = *access.op;
  const auto mode = unpack<MemoryMode>(op.mode);
  const bool is_plain = op.perform != fetch_texels && !mode.copies &&
                        mode.access() == AccessKind::load && only_copies(mode);
  return is_plain ? frame_.out<std::byte>(op.operands[0]) : nullptr;
}

void Warp::complete(const GlobalAccess& access) {
  const MicroOp& op = *access.op;
  if (op.perform == fetch_texels) return receive_texels(*this, access);
  const auto mode = unpack<MemoryMode>(op.mode);
  if (mode.copies) return finish_copy(*this, access);
  if (mode.access() == AccessKind::atomic) {
    gather(frame_, op.operands, in_memory(mode), access.data.data(),
           strided_offsets(kAtomicValueBytes), access.lanes);
  } else if (mode.access() != AccessKind::load) {
    return;
  } else if (only_copies(mode)) {
    copy_lanes(*this, mode, frame_.out<std::byte>(op.operands[0]), access.data.data(),
               access.lanes);
  } else {
    gather(frame_, op.operands, mode, access.data.data(), strided_offsets(access.bytes),
           access.lanes);
  }
}

}  // namespace simtlm::isa
