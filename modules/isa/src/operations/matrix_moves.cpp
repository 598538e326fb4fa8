// ldmatrix, stmatrix and movmatrix. Lanes that have exited have no use for their registers, so
// these write every lane's.
#include <algorithm>

#include "operations/addressing.hpp"
#include "operations/local_memory.hpp"
#include "operations/meetings.hpp"

namespace simtlm::isa {
namespace {

constexpr unsigned kRows = 8;
constexpr unsigned kRowBytes = 16;

// A matrix of 8 by 8 halves, with two neighbours in each lane.
void transpose(const std::uint32_t* in, std::uint32_t* out) {
  Lanes<std::uint32_t> words;
  for (unsigned lane = 0; lane < kWarpSize; ++lane) {
    const unsigned column = lane / 4;
    const auto half = [&](unsigned row) {
      return in[4 * row + column / 2] >> (column % 2 * 16) & 0xFFFF;
    };
    words[lane] = half(lane % 4 * 2) | half(lane % 4 * 2 + 1) << 16;
  }
  std::copy(words.begin(), words.end(), out);
}

// Each lane in turn gives the address of a row.
bool locate_rows(Warp& warp, const MicroOp& op, OnChipAccess& access, AccessKind kind,
                 LaneMask lanes) {
  const unsigned matrices = unpack<MatrixMoveMode>(op.mode).matrices;
  access.lanes = bit(kRows * matrices) - 1;
  access.kind = kind;
  access.bytes = kRowBytes;
  if (const LaneMask absent = access.lanes & ~lanes) {
    warp.fail(Fault::Kind::illegal_instruction, lowest_bit(lanes),
              "moves a matrix without lane " + std::to_string(lowest_bit(absent)));
    return false;
  }
  const auto* base = warp.frame().in<std::uint32_t>(op.operands[matrices]);
  return locate(warp, Space::shared, base, op.offset, access).valid;
}

std::byte* row_of(Warp& warp, const Step& step, unsigned matrix, unsigned row) {
  return warp.block().shared_memory() + step.shared.address[kRows * matrix + row];
}

}  // namespace

Effects load_matrices(Warp& warp, const MicroOp& op, Step& step, LaneMask lanes) {
  if (lanes != warp.paths().live()) return await_whole_warp(warp, step, lanes);
  if (!locate_rows(warp, op, step.shared, AccessKind::load, lanes)) return 0;
  const auto mode = unpack<MatrixMoveMode>(op.mode);
  for (unsigned matrix = 0; matrix < mode.matrices; ++matrix) {
    auto* out = warp.frame().out<std::uint32_t>(op.operands[matrix]);
    for (unsigned row = 0; row < kRows; ++row) {
      std::memcpy(out + 4 * row, row_of(warp, step, matrix, row), kRowBytes);
    }
    if (mode.transposes != 0) transpose(out, out);
  }
  warp.paths().advance();
  return effect::kShared;
}

Effects store_matrices(Warp& warp, const MicroOp& op, Step& step, LaneMask lanes) {
  if (lanes != warp.paths().live()) return await_whole_warp(warp, step, lanes);
  if (!locate_rows(warp, op, step.shared, AccessKind::store, lanes)) return 0;
  const auto mode = unpack<MatrixMoveMode>(op.mode);
  for (unsigned matrix = 0; matrix < mode.matrices; ++matrix) {
    Lanes<std::uint32_t> words;
    std::copy_n(warp.frame().in<std::uint32_t>(op.operands[matrix]), kWarpSize, words.begin());
    if (mode.transposes != 0) transpose(words.data(), words.data());
    for (unsigned row = 0; row < kRows; ++row) {
      std::memcpy(row_of(warp, step, matrix, row), &words[4 * row], kRowBytes);
    }
  }
  warp.paths().advance();
  return effect::kShared;
}

Effects transpose_matrix(Warp& warp, const MicroOp& op, Step& step, LaneMask lanes) {
  if (lanes != warp.paths().live()) return await_whole_warp(warp, step, lanes);
  transpose(warp.frame().in<std::uint32_t>(op.operands[1]),
            warp.frame().out<std::uint32_t>(op.operands[0]));
  warp.paths().advance();
  return effect::kExchange;
}

}  // namespace simtlm::isa
