// The manual leaves the order and precision of a product's sums open. Here they are made in double
// precision, in the order of k, and rounded at the end.
#include <algorithm>
#include <cmath>

#include "operations/addressing.hpp"
#include "operations/local_memory.hpp"
#include "operations/meetings.hpp"
#include "simtlm/isa/floats.hpp"

namespace simtlm::isa {
namespace {

using Matrix = std::array<double, kMostMatrixElements>;
using Role = Fragment::Role;

constexpr unsigned kQuadPairs = 4;
constexpr unsigned kRowBytes = 16;

double decode(Element element, std::uint64_t bits) {
  const std::uint64_t sign = bit(bits_of(element) - 1);
  bits &= sign | (sign - 1);
  switch (element) {
    case Element::f16:
      return f16_to_float(bits);
    case Element::bf16:
      return bf16_to_float(bits);
    case Element::tf32:
      return tf32_to_float(bits);
    case Element::f32:
      return bit_cast<float>(std::uint32_t(bits));
    case Element::f64:
      return bit_cast<double>(bits);
    case Element::s32:
    case Element::s8:
    case Element::s4:
      return double(std::int64_t((bits ^ sign) - sign));
    default:
      return double(bits);
  }
}

std::uint64_t encode(Element element, double value, bool saturates) {
  if (element == Element::f16) return float_to_f16(float(value));
  if (element == Element::f32)
    return std::isnan(value) ? kNan32 : bit_cast<std::uint32_t>(float(value));
  if (element == Element::f64) return std::isnan(value) ? kNan64 : bit_cast<std::uint64_t>(value);
  return std::uint32_t(std::int64_t(saturates ? std::clamp(value, -0x1p31, 0x1p31 - 1) : value));
}

// The four products' lines follow each other.
Fragment::Position quad_pair_position(const MatrixProduct& product, const Fragment& fragment,
                                      unsigned lane, unsigned index) {
  const unsigned first = 8 * (lane / 4 % kQuadPairs) + 4 * (lane / 16);
  if (fragment.element == Element::f32) {
    return {first + (lane & 1) + (index & 2), (index & 4) + (lane & 2) + (index & 1)};
  }
  const bool transposed = (fragment.role == Role::a && product.a_by_columns) ||
                          (fragment.role == Role::b && product.b_by_rows);
  if (transposed) return {first + index, lane % 4};
  return {first + lane % 4, index};
}

// Calls `visit` with each element's lane, register, first bit and place. B is stored by rows, so
// that the product's inner loop runs along it.
template <typename Visit>
void for_each_element(const MatrixProduct& product, const Fragment& fragment, Visit visit) {
  const unsigned run = fragment.run();
  for (unsigned index = 0; index < fragment.elements(); ++index) {
    const unsigned reg = index / fragment.per_register();
    const unsigned shift = index % fragment.per_register() * bits_of(fragment.element);
    const Fragment::Position first =
        product.in_quad_pairs ? Fragment::Position{} : fragment.position(0, index);
    for (unsigned lane = 0; lane < kWarpSize; ++lane) {
      const auto [line, along] =
          product.in_quad_pairs
              ? quad_pair_position(product, fragment, lane, index)
              : Fragment::Position{first.line + lane / 4, first.along + lane % 4 * run};
      visit(lane, reg, shift,
            fragment.role == Role::b ? along * fragment.lines + line
                                     : line * fragment.length + along);
    }
  }
}

void read(const MatrixProduct& product, const Fragment& fragment, const Frame& frame,
          const Operand* registers, Matrix& matrix) {
  for_each_element(
      product, fragment, [&](unsigned lane, unsigned reg, unsigned shift, unsigned at) {
        matrix[at] =
            decode(fragment.element, fragment.element == Element::f64
                                         ? frame.in<std::uint64_t>(registers[reg])[lane]
                                         : frame.in<std::uint32_t>(registers[reg])[lane] >> shift);
      });
}

void write(const MatrixProduct& product, const Frame& frame, const Operand* registers,
           const Matrix& matrix) {
  const Element element = product.d.element;
  for_each_element(product, product.d,
                   [&](unsigned lane, unsigned reg, unsigned shift, unsigned at) {
                     const std::uint64_t bits = encode(element, matrix[at], product.saturates);
                     if (element == Element::f64) {
                       frame.out<std::uint64_t>(registers[reg])[lane] = bits;
                     } else {
                       std::uint32_t& word = frame.out<std::uint32_t>(registers[reg])[lane];
                       word = shift == 0 ? bits : word | bits << shift;
                     }
                   });
}

void accumulate(const MatrixProduct& product, const Matrix& a, const Matrix& b, Matrix& sums) {
  const unsigned columns = product.c.length;
  for (unsigned row = 0; row < product.a.lines; ++row) {
    double* __restrict out = &sums[row * columns];
    for (unsigned k = 0; k < product.a.length; ++k) {
      const double x = a[row * product.a.length + k];
      const double* y = &b[k * product.b.lines + (product.in_quad_pairs ? row / 8 * 8 : 0)];
      if (product.a.element == Element::f64) {
        for (unsigned n = 0; n < columns; ++n) out[n] = std::fma(x, y[n], out[n]);
      } else if (product.counts_differences) {
        for (unsigned n = 0; n < columns; ++n) out[n] += std::fabs(x - y[n]);
      } else {
        for (unsigned n = 0; n < columns; ++n) out[n] += x * y[n];
      }
    }
  }
}

// The operation will run again, with the whole warp, and is counted then.
Effects await_whole_warp(Warp& warp, Step& step, LaneMask lanes) {
  if (lanes != 0) step.active = 0;
  return wait(warp, step, lanes, Paths::Wait::whole_warp);
}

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

}  // namespace

// Lanes that have exited have no use for their registers, so these write every lane's.

Effects multiply_matrices(Warp& warp, const MicroOp& op, Step& step, LaneMask lanes) {
  if (lanes != warp.paths().live()) return await_whole_warp(warp, step, lanes);
  const MatrixProduct& product = warp.block().launch().program().products[op.mode];
  const Operand* sources = op.operands + product.d.registers;
  Matrix a, b, sums;
  read(product, product.a, warp.frame(), sources, a);
  read(product, product.b, warp.frame(), sources + product.a.registers, b);
  read(product, product.c, warp.frame(), sources + product.a.registers + product.b.registers, sums);
  accumulate(product, a, b, sums);
  write(product, warp.frame(), op.operands, sums);
  warp.paths().advance();
  return 0;
}

Effects load_matrices(Warp& warp, const MicroOp& op, Step& step, LaneMask lanes) {
  if (lanes != warp.paths().live()) return await_whole_warp(warp, step, lanes);
  const auto mode = unpack<MatrixLoadMode>(op.mode);
  OnChipAccess& access = step.shared;
  access.lanes = bit(8 * mode.matrices) - 1;
  access.kind = AccessKind::load;
  access.bytes = kRowBytes;
  if (const LaneMask absent = access.lanes & ~lanes) {
    return warp.fail(Fault::Kind::illegal_instruction, lowest_bit(lanes),
                     "loads a matrix without lane " + std::to_string(lowest_bit(absent)));
  }
  const auto* base = warp.frame().in<std::uint32_t>(op.operands[mode.matrices]);
  if (!locate(warp, Space::shared, base, op.offset, access).valid) return 0;
  for (unsigned matrix = 0; matrix < mode.matrices; ++matrix) {
    auto* out = warp.frame().out<std::uint32_t>(op.operands[matrix]);
    for (unsigned row = 0; row < 8; ++row) {
      std::memcpy(out + 4 * row, warp.block().shared_memory() + access.address[8 * matrix + row],
                  kRowBytes);
    }
    if (mode.transposes != 0) transpose(out, out);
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
