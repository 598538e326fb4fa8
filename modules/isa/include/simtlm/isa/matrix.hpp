#pragma once

#include <array>
#include <cstdint>

#include "simtlm/isa/lanes.hpp"

namespace simtlm::isa {

// clang-format off
enum class Element : std::uint8_t { e4m3, e5m2, f16, bf16, tf32, f32, f64, s32, s8, u8, s4, u4, b1 };
// clang-format on

constexpr unsigned bits_of(Element element) {
  constexpr std::array<unsigned, 13> kBits = {8, 8, 16, 16, 32, 32, 64, 32, 8, 8, 4, 4, 1};
  return kBits[static_cast<unsigned>(element)];
}

// How a matrix is spread over a warp. Lane 4g + t holds runs of neighbouring elements: g picks the
// line (a row of A or C, a column of B) within each tile of 8 lines, and t one of the tile's 4
// runs. This is the manual's layout for mma, and serves for wmma, whose layout is opaque.
struct Fragment {
  enum class Role : std::uint8_t { a, b, accumulator };

  Role role = Role::a;
  Element element = Element::f16;
  std::uint16_t lines = 0;
  std::uint16_t length = 0;     // of a line
  std::uint16_t registers = 0;  // operands; any beyond those that it needs repeat the first ones

  unsigned per_register() const { return bits_of(element) < 32 ? 32 / bits_of(element) : 1; }
  unsigned run() const { return role == Role::accumulator ? 2 : per_register(); }
  unsigned elements() const { return lines * length / kWarpSize; }  // in each lane

  struct Position {
    unsigned line;
    unsigned along;
  };
  Position position(unsigned lane, unsigned index) const {
    const unsigned tile = index / run();
    const unsigned across = lines / 8;
    const unsigned along = length / (4 * run());
    const bool by_lines = role != Role::b;
    return {lane / 4 + 8 * (by_lines ? tile % across : tile / along),
            (lane % 4 + 4 * (by_lines ? tile / across : tile % along)) * run() + index % run()};
  }
};

constexpr unsigned kMostMatrixElements = 16 * 256;

// D = A * B + C.
struct MatrixProduct {
  Fragment d, a, b, c;  // in the order of the operands
  bool saturates = false;
  bool counts_differences = false;  // .xor.popc
  // mma.m8n8k4 on halves is four products, each on eight lanes, with a layout of its own.
  bool in_quad_pairs = false;
  bool a_by_columns = false;
  bool b_by_rows = false;
  std::uint8_t rounding = 0;  // of doubles: .rn, .rz, .rm or .rp
  // A sparse A has half of B's length, and a last source says where its elements belong.
  bool sparse = false;
  std::uint8_t selector = 0;  // which of each four lanes hold that metadata

  unsigned metadata_lanes() const { return a.length * bits_of(a.element) / (8 * metadata_unit()); }
  // The bits of A that one index in the metadata places.
  unsigned metadata_unit() const { return bits_of(a.element) >= 16 ? 16 : 8; }
};

}  // namespace simtlm::isa
