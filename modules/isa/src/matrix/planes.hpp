// Moves fragments between registers and dense arrays, in loops that vectorise.
#pragma once

#include <algorithm>

#include "matrix/products.hpp"
#include "simtlm/isa/floats.hpp"

namespace simtlm::isa::matrix {

using Word = std::uint32_t;

// Sums are made for this many rows at once.
constexpr unsigned kStrip = 16;

// A matrix's elements, as floats unless they are s32. Neighbours are on neighbouring lines.
struct Plane {
  explicit Plane(const Fragment& fragment)
      : stride(fragment.role == Fragment::Role::b ? fragment.lines
                                                  : std::max<unsigned>(fragment.lines, kStrip)),
        size(stride * fragment.length) {
    if (stride != fragment.lines) std::fill_n(words.begin(), size, 0);
  }

  Word* at(unsigned line, unsigned along) { return &words[along * stride + line]; }
  const Word* at(unsigned line, unsigned along) const { return &words[along * stride + line]; }

  std::size_t stride;
  std::size_t size;
  alignas(64) std::array<Word, kMostMatrixElements> words;
};

// Reads the low bits.
template <Element kElement>
Word decode(Word bits) {
  constexpr Word kSign = Word{1} << (bits_of(kElement) - 1), kMask = kSign | (kSign - 1);
  float value = 0;
  if constexpr (kElement == Element::e4m3) {
    // Moved into a half's place, its value is 256 times too small. It has no infinity.
    value = 256 *
            f16_to_float((bits & 0x7F) == 0x7F ? kNan16 : (bits & 0x80) << 8 | (bits & 0x7F) << 7);
  } else if constexpr (kElement == Element::e5m2 || kElement == Element::f16) {
    value = f16_to_float(bits << (16 - bits_of(kElement)));
  } else if constexpr (kElement == Element::bf16) {
    value = bf16_to_float(bits);
  } else if constexpr (kElement == Element::tf32) {
    value = tf32_to_float(bits);
  } else if constexpr (kElement == Element::f32) {
    return bits;
  } else if constexpr (kElement == Element::s8 || kElement == Element::s4) {
    value = float(std::int32_t(((bits & kMask) ^ kSign) - kSign));
  } else {
    value = float(std::int32_t(bits & kMask));
  }
  return bit_cast<Word>(value);
}

// Calls `visit` with the index of each element of a lane, and lane 0's place for it. This is the
// order of Fragment::position, without its divisions.
template <unsigned kRun, typename Visit>
void for_each_index(const Fragment& fragment, Visit visit) {
  const bool by_lines = fragment.role != Fragment::Role::b;
  unsigned line = 0, along = 0;
  for (unsigned index = 0; index < fragment.elements(); index += kRun) {
    for (unsigned i = 0; i < kRun; ++i) visit(index + i, line, along + i);
    if (by_lines ? (line += 8) == fragment.lines : (along += 4 * kRun) == fragment.length) {
      line = by_lines ? 0 : line + 8;
      along = by_lines ? along + 4 * kRun : 0;
    }
  }
}

// Lane 4g + t belongs on line g, in run t. The lanes are dealt out in two rounds of evens and odds.
inline void deal(const Word* __restrict lanes, Word* __restrict out, std::size_t run_stride) {
  alignas(64) Word halves[2][16], runs[4][8];
  for (std::size_t i = 0; i < 16; ++i) halves[0][i] = lanes[2 * i], halves[1][i] = lanes[2 * i + 1];
  for (std::size_t t = 0; t < 2; ++t) {
    for (std::size_t g = 0; g < 8; ++g) {
      runs[t][g] = halves[t][2 * g];
      runs[t + 2][g] = halves[t][2 * g + 1];
    }
  }
#pragma GCC unroll 4
  for (std::size_t t = 0; t < 4; ++t) std::memcpy(out + t * run_stride, runs[t], sizeof runs[t]);
}

template <Element kElement, unsigned kRun = 32 / bits_of(kElement)>
void read_as(const Fragment& fragment, const Frame& frame, const Operand* registers, Plane& plane) {
  constexpr unsigned kBits = bits_of(kElement), kPerRegister = 32 / kBits;
  for_each_index<kRun>(fragment, [&](unsigned index, unsigned line, unsigned along) {
    const Word* in = frame.in<Word>(registers[index / kPerRegister]);
    const unsigned shift = index % kPerRegister * kBits;
    alignas(64) Lanes<Word> values;
    for (unsigned lane = 0; lane < kWarpSize; ++lane) {
      values[lane] = decode<kElement>(in[lane] >> shift);
    }
    deal(values.data(), plane.at(line, along), kRun * plane.stride);
  });
}

inline void read(const Fragment& fragment, const Frame& frame, const Operand* registers,
                 Plane& plane) {
  // A switch and not a table, so that all of it is compiled for its caller's vectors.
  // clang-format off
  switch (fragment.element) {
    case Element::e4m3: return read_as<Element::e4m3>(fragment, frame, registers, plane);
    case Element::e5m2: return read_as<Element::e5m2>(fragment, frame, registers, plane);
    case Element::f16:  return read_as<Element::f16>(fragment, frame, registers, plane);
    case Element::bf16: return read_as<Element::bf16>(fragment, frame, registers, plane);
    case Element::tf32: return read_as<Element::tf32>(fragment, frame, registers, plane);
    case Element::s8:   return read_as<Element::s8>(fragment, frame, registers, plane);
    case Element::u8:   return read_as<Element::u8>(fragment, frame, registers, plane);
    case Element::s4:   return read_as<Element::s4>(fragment, frame, registers, plane);
    case Element::u4:   return read_as<Element::u4>(fragment, frame, registers, plane);
    case Element::b1:   return read_as<Element::b1>(fragment, frame, registers, plane);
    default:            return read_as<Element::f32, 2>(fragment, frame, registers, plane);
  }
  // clang-format on
}

inline void write(const Fragment& fragment, const Frame& frame, const Operand* registers,
                  const Plane& plane) {
  for_each_index<2>(fragment, [&](unsigned index, unsigned line, unsigned along) {
    const Word* in = plane.at(line, along);
    alignas(64) Lanes<Word> values;
    for (std::size_t g = 0; g < 8; ++g) {
#pragma GCC unroll 4
      for (std::size_t t = 0; t < 4; ++t) values[4 * g + t] = in[2 * t * plane.stride + g];
    }
    if (fragment.element != Element::f16) {
      std::memcpy(frame.out<Word>(registers[index]), values.data(), sizeof values);
      return;
    }
    Word* out = frame.out<Word>(registers[index / 2]);  // the low half comes first, and moves down
    for (unsigned lane = 0; lane < kWarpSize; ++lane) {
      out[lane] = out[lane] >> 16 | float_to_f16(bit_cast<float>(values[lane])) << 16;
    }
  });
}

}  // namespace simtlm::isa::matrix
