// The manual leaves the order and precision of a product's sums open. Here they are made in double
// precision, in the order of k, and rounded at the end.
#include <algorithm>
#include <cmath>

#include "arithmetic/soft_float.hpp"
#include "operations/local_memory.hpp"
#include "operations/meetings.hpp"
#include "simtlm/isa/floats.hpp"
#include "simtlm/isa/operations.hpp"

namespace simtlm::isa {
namespace {

using Matrix = std::array<double, kMostMatrixElements>;
using Role = Fragment::Role;

constexpr unsigned kQuadPairs = 4;

// Moved into a half's place, its value is 256 times too small. It has no infinity.
double decode_e4m3(std::uint32_t bits) {
  if ((bits & 0x7F) == 0x7F) return f16_to_float(kNan16);
  return 256 * f16_to_float((bits & 0x80) << 8 | (bits & 0x7F) << 7);
}

double decode(Element element, std::uint64_t bits) {
  const std::uint64_t sign = bit(bits_of(element) - 1);
  bits &= sign | (sign - 1);
  switch (element) {
    case Element::e4m3:
      return decode_e4m3(bits);
    case Element::e5m2:
      return f16_to_float(bits << 8);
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

// Where the element at `along` in a row of a sparse A belongs in the whole row. Each two units of
// bits come from a group of four, and have two bits each of metadata to say from where.
unsigned sparse_column(const MatrixProduct& product, const std::uint32_t* metadata, unsigned row,
                       unsigned along) {
  const unsigned bits = bits_of(product.a.element);
  const unsigned unit_bits = product.metadata_unit();
  const unsigned unit = along * bits / unit_bits;
  const unsigned first = row % 8 * 4 + product.selector * product.metadata_lanes();
  const unsigned lower = row / 8;
  // A lane has 8 indices for each of two rows if the units are wide, and else 16 for one row.
  const std::uint32_t index = unit_bits == 16
                                  ? metadata[first + unit / 8] >> (16 * lower + unit % 8 * 2)
                                  : metadata[first + lower + unit / 16 * 2] >> (unit % 16 * 2);
  return ((unit / 2 * 4 + index % 4) * unit_bits + along * bits % unit_bits) / bits;
}

double directed_fma(double a, double b, double c, arithmetic::Rounding rounding) {
  namespace soft = arithmetic::soft;
  const auto number = [](double x) { return soft::unpack(soft::kF64, bit_cast<std::uint64_t>(x)); };
  const soft::Number sum = soft::add(soft::multiply(number(a), number(b)), number(c), rounding);
  return bit_cast<double>(soft::pack(soft::kF64, sum, rounding));
}

// `metadata` is null unless A is sparse.
void accumulate(const MatrixProduct& product, const Matrix& a, const std::uint32_t* metadata,
                const Matrix& b, Matrix& sums) {
  const auto rounding = static_cast<arithmetic::Rounding>(product.rounding);
  const unsigned columns = product.c.length;
  for (unsigned row = 0; row < product.a.lines; ++row) {
    double* __restrict out = &sums[row * columns];
    for (unsigned k = 0; k < product.a.length; ++k) {
      const double x = a[row * product.a.length + k];
      const unsigned depth = metadata != nullptr ? sparse_column(product, metadata, row, k) : k;
      const double* y = &b[depth * product.b.lines + (product.in_quad_pairs ? row / 8 * 8 : 0)];
      if (rounding != arithmetic::Rounding::nearest_even) {
        for (unsigned n = 0; n < columns; ++n) out[n] = directed_fma(x, y[n], out[n], rounding);
      } else if (product.a.element == Element::f64) {
        for (unsigned n = 0; n < columns; ++n) out[n] = std::fma(x, y[n], out[n]);
      } else if (product.counts_differences) {
        for (unsigned n = 0; n < columns; ++n) out[n] += std::fabs(x - y[n]);
      } else {
        for (unsigned n = 0; n < columns; ++n) out[n] += x * y[n];
      }
    }
  }
}

}  // namespace

// Lanes that have exited have no use for their registers, so this writes every lane's.
Effects multiply_matrices(Warp& warp, const MicroOp& op, Step& step, LaneMask lanes) {
  if (lanes != warp.paths().live()) return await_whole_warp(warp, step, lanes);
  const MatrixProduct& product = warp.block().launch().program().products[op.mode];
  const Operand* sources = op.operands + product.d.registers;
  Matrix a, b, sums;
  read(product, product.a, warp.frame(), sources, a);
  read(product, product.b, warp.frame(), sources + product.a.registers, b);
  sources += product.a.registers + product.b.registers;
  read(product, product.c, warp.frame(), sources, sums);
  const std::uint32_t* metadata =
      product.sparse ? warp.frame().in<std::uint32_t>(sources[product.c.registers]) : nullptr;
  accumulate(product, a, metadata, b, sums);
  write(product, warp.frame(), op.operands, sums);
  warp.paths().advance();
  return 0;
}

}  // namespace simtlm::isa
