#include <cmath>

#include "arithmetic/float_rules.hpp"
#include "arithmetic/soft_float.hpp"
#include "matrix/products.hpp"
#include "simtlm/isa/floats.hpp"

namespace simtlm::isa::matrix {
namespace {

using arithmetic::Rounding;
using Matrix = std::array<double, 256>;  // line after line
using Role = Fragment::Role;

constexpr unsigned kQuadPairs = 4;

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

// Calls `visit` with each element's lane, register, first bit and place.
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
      visit(lane, reg, shift, line * fragment.length + along);
    }
  }
}

void read(const MatrixProduct& product, const Fragment& fragment, const Frame& frame,
          const Operand* registers, Matrix& matrix) {
  const auto read_one = [&](unsigned lane, unsigned reg, unsigned shift, unsigned at) {
    if (fragment.element == Element::f64) {
      matrix[at] = bit_cast<double>(frame.in<std::uint64_t>(registers[reg])[lane]);
      return;
    }
    const std::uint32_t bits = frame.in<std::uint32_t>(registers[reg])[lane] >> shift;
    matrix[at] = fragment.element == Element::f16 ? f16_to_float(bits) : bit_cast<float>(bits);
  };
  for_each_element(product, fragment, read_one);
}

void write(const MatrixProduct& product, const Frame& frame, const Operand* registers,
           const Matrix& matrix) {
  const auto write_one = [&](unsigned lane, unsigned reg, unsigned shift, unsigned at) {
    const double value = matrix[at];
    if (product.d.element == Element::f64) {
      frame.out<std::uint64_t>(registers[reg])[lane] = bit_cast<std::uint64_t>(value);
      return;
    }
    std::uint32_t& word = frame.out<std::uint32_t>(registers[reg])[lane];
    if (product.d.element == Element::f16) {
      word = (shift == 0 ? 0 : word) | float_to_f16(float(value)) << shift;
    } else {
      word = std::isnan(value) ? kNan32 : bit_cast<std::uint32_t>(float(value));
    }
  };
  for_each_element(product, product.d, write_one);
}

double multiply_add(const MatrixProduct& product, double a, double b, double c) {
  namespace soft = arithmetic::soft;
  const auto rounding = static_cast<Rounding>(product.rounding);
  if (rounding == Rounding::nearest_even) return std::fma(a, b, c);
  const auto number = [](double x) { return soft::unpack(soft::kF64, bit_cast<std::uint64_t>(x)); };
  const soft::Number sum = soft::add(soft::multiply(number(a), number(b)), number(c), rounding);
  return bit_cast<double>(soft::pack(soft::kF64, sum, rounding));
}

// From sm_80 on, ptxas computes a quad pair's sums with floats, in which the products are exact.
float add_quad(const MatrixProduct& product, const double* a, const double* b, float c) {
  const auto term = [&](unsigned k) { return float(a[k] * b[k]); };
  if (product.d.element == Element::f16) return c + (term(0) + term(1)) + (term(2) + term(3));
  return c + (0.0F + term(0) + term(1) + term(2) + term(3));
}

double add_doubles(const MatrixProduct& product, const double* a, const double* b, double sum) {
  for (unsigned k = 0; k < product.a.length; ++k) {
    const double next = multiply_add(product, a[k], b[k], sum);
    sum = std::isnan(next) ? arithmetic::propagate(next, b[k], sum, a[k]) : next;
  }
  return sum;
}

}  // namespace

void multiply_chained(const MatrixProduct& product, const Frame& frame,
                      const Registers& registers) {
  Matrix a{}, b{}, sums{};
  read(product, product.a, frame, registers.a, a);
  read(product, product.b, frame, registers.b, b);
  read(product, product.c, frame, registers.c, sums);
  const unsigned columns = product.c.length, depth = product.a.length;
  for (unsigned row = 0; row < product.a.lines; ++row) {
    const unsigned first_column = product.in_quad_pairs ? row / 8 * 8 : 0;
    for (unsigned n = 0; n < columns; ++n) {
      const double *line = &a[row * depth], *column = &b[(first_column + n) * depth];
      double& sum = sums[row * columns + n];
      sum = product.in_quad_pairs ? add_quad(product, line, column, float(sum))
                                  : add_doubles(product, line, column, sum);
    }
  }
  write(product, frame, registers.d, sums);
}

}  // namespace simtlm::isa::matrix
