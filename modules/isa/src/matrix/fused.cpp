// The tensor unit adds C to a block of exact products at once. It aligns them all to the greatest
// exponent among them, drops the bits beyond a fixed place, adds the integers that are left, and
// only then rounds. The widths here are those of an H100.
#include <cmath>

#include "matrix/planes.hpp"

namespace simtlm::isa::matrix {
namespace {

constexpr int kKeptFractionBits = 25;
constexpr int kFloatBias = 127;
constexpr int kLeastAlignment = -133;
constexpr int kExponentOfZero = -1000;
// In a sparse A, -0 marks the places that hold no element, and so make no NaN of an infinity in B.
constexpr Word kAbsent = kSign32;
constexpr unsigned kMostFloats = 16 * 64;  // in a matrix

// The exponents of a plane's floats, as their own format has them.
struct Exponents {
  // Whether all are finite, and too small to overflow or underflow a float as they are aligned.
  bool find(const Plane& plane, Element element, int moderate) {
    const int least = element <= Element::f16 ? -14 : -126;
    Word immoderate = 0;
    for (std::size_t first = 0; first < plane.size; first += kStrip) {
      for (std::size_t i = 0; i < kStrip; ++i) {
        const Word magnitude = plane.words[first + i] & ~kSign32;
        const int exponent = std::max(int(magnitude >> 23) - kFloatBias, least);
        of[first + i] = magnitude == 0 ? kExponentOfZero : exponent;
        immoderate |= Word(magnitude != 0) & Word(Word(exponent + moderate) > Word(2 * moderate));
      }
    }
    return immoderate == 0;
  }

  alignas(64) std::array<int, kMostFloats> of;
};

template <typename Real>
Real power_of_two(int exponent) {
  if constexpr (sizeof(Real) == sizeof(float)) {
    return bit_cast<float>(Word(exponent + kFloatBias) << 23);
  } else {
    return bit_cast<double>(std::uint64_t(exponent + 1023) << 52);
  }
}

// A float is rounded towards zero. A half is rounded to nearest, by way of an odd float. Zeros lose
// their signs.
template <bool kToHalf>
Word round_sum(double sum) {
  const auto nearest = float(sum);
  const Word truncated = bit_cast<Word>(nearest) - Word(std::fabs(nearest) > std::fabs(sum));
  if constexpr (kToHalf) {
    const Word odd = truncated | Word(nearest != sum);
    return bit_cast<Word>(f16_to_float(float_to_f16(bit_cast<float>(odd))) + 0.0F);
  }
  return truncated;
}

// The values of k in one sum. ptxas splits wmma's tf32 in two.
unsigned block_length(const MatrixProduct& product) {
  const unsigned dense = product.a.element != Element::tf32 ? 16 : product.b.lines == 8 ? 8 : 4;
  return product.sparse ? 2 * dense : dense;
}

struct Matrices {
  explicit Matrices(const MatrixProduct& product) : a(product.a), b(product.b), sums(product.c) {}

  Plane a, b, sums;
};

class FloatSums {
 public:
  FloatSums(const MatrixProduct& product, Matrices& matrices) : product_(product), m_(matrices) {}

  void add() {
    const bool moderate =
        a_.find(m_.a, product_.a.element, 40) & b_.find(m_.b, product_.b.element, 40);
    const unsigned block = block_length(product_);
    const bool halves = product_.d.element == Element::f16 && product_.c.element == Element::f16;
    for (first_ = 0; first_ < product_.b.length; first_ = last_) {
      last_ = std::min<unsigned>(first_ + block, product_.b.length);
      const bool fits = sums_.find(m_.sums, halves ? Element::f16 : Element::f32, 100) && moderate;
      if (halves) {
        fits ? add_block<float, true>() : add_block<double, true>();
      } else {
        fits ? add_block<float, false>() : add_block<double, false>();
      }
    }
  }

 private:
  template <typename T>
  using Strip = std::array<T, kStrip>;

  // Floats and doubles give the same result, but only doubles can take every input.
  template <typename Real, bool kToHalf>
  void add_block() {
    for (unsigned row = 0; row < m_.sums.stride; row += kStrip) {
      for (unsigned column = 0; column < product_.c.length; ++column) {
        add_strip<Real, kToHalf>(row, column);
      }
    }
  }

  Strip<int> alignment(unsigned row, unsigned column) const {
    Strip<int> greatest;
    const int* c = &sums_.of[column * m_.sums.stride + row];
    for (unsigned i = 0; i < kStrip; ++i) greatest[i] = std::max(c[i], kLeastAlignment);
#pragma GCC unroll 4
    for (std::size_t k = first_; k < last_; ++k) {
      const int *a = &a_.of[k * m_.a.stride + row], b = b_.of[k * m_.b.stride + column];
      for (unsigned i = 0; i < kStrip; ++i) greatest[i] = std::max(greatest[i], a[i] + b);
    }
    return greatest;
  }

  template <typename Real, bool kToHalf>
  void add_strip(unsigned row, unsigned column) {
    constexpr bool kAnyInput = sizeof(Real) == sizeof(double);
    const auto chop = [](Real term) { return int(!kAnyInput || std::isfinite(term) ? term : 0); };
    Strip<int> exponent = alignment(row, column), products{};
    Strip<Real> scale, unchopped{};
    for (unsigned i = 0; i < kStrip; ++i) {
      if (!kAnyInput) exponent[i] = std::max(exponent[i], -100);  // or every term is zero
      scale[i] = power_of_two<Real>(kKeptFractionBits - exponent[i]);
    }
#pragma GCC unroll 4
    for (unsigned k = first_; k < last_; ++k) {
      const Word* a = m_.a.at(row, k);
      const Real b = bit_cast<float>(*m_.b.at(column, k));
      for (unsigned i = 0; i < kStrip; ++i) {
        const bool absent = kAnyInput && product_.sparse && a[i] == kAbsent;
        const Real term = absent ? 0 : bit_cast<float>(a[i]) * b * scale[i];
        products[i] += chop(term);  // each is below 2^27, and at most 16 are not zero
        if (kAnyInput) unchopped[i] += term;
      }
    }
    Word* sums = m_.sums.at(row, column);
    for (unsigned i = 0; i < kStrip; ++i) {
      const Real c = bit_cast<float>(sums[i]) * scale[i];
      const double sum =
          (double(products[i]) + chop(c)) * power_of_two<Real>(exponent[i] - kKeptFractionBits);
      sums[i] = round_sum<kToHalf>(sum);
      if constexpr (kAnyInput) {
        const double special = std::isfinite(unchopped[i] + c) ? sum : unchopped[i] + c;
        if (std::fabs(special) >= 0x1p128) sums[i] = bit_cast<Word>(float(special));
        if (std::isnan(special)) sums[i] = kNan32;
        if (sums[i] == kSign32) sums[i] = 0;  // only these inputs can underflow a float
      }
    }
  }

  const MatrixProduct& product_;
  Matrices& m_;
  Exponents a_, b_, sums_;
  unsigned first_ = 0, last_ = 0;  // the block's values of k
};

// Moves the first run of each two along a plane to its front half, and the second to the back.
void separate_runs(Plane& plane, std::size_t run) {
  const std::size_t words = run * plane.stride;
  Word* const mixed = &plane.words[plane.size];
  std::copy_n(plane.words.begin(), plane.size, mixed);
  for (std::size_t n = 0; n * words < plane.size; ++n) {
    std::copy_n(mixed + n * words, words, &plane.words[n % 2 * plane.size / 2 + n / 2 * words]);
  }
}

// ptxas widens 8-bit floats to halves, multiplies the lower two of each register and then the upper
// two, and adds C last.
struct EightBitOrder {
  void prepare(const MatrixProduct& product, Matrices& m) {
    for (Plane* plane : {&m.a, &m.b}) separate_runs(*plane, product.sparse ? 4 : 2);
    std::copy_n(m.sums.words.begin(), c.size(), c.begin());
    std::fill_n(m.sums.words.begin(), c.size(), 0);
  }
  void finish(Plane& sums) const {
    for (std::size_t i = 0; i < c.size(); ++i) {
      const float sum = bit_cast<float>(sums.words[i]) + bit_cast<float>(c[i]);
      sums.words[i] = std::isnan(sum) ? kNan32 : bit_cast<Word>(sum);
    }
  }

  std::array<Word, 16 * 8> c{};
};

// The sum of the products is below 2^24, so floats hold it exactly.
void add_integers(const MatrixProduct& product, Matrices& m, unsigned row, unsigned column) {
  std::array<float, kStrip> products{};
  for (unsigned k = 0; k < product.b.length; ++k) {
    const Word* a = m.a.at(row, k);
    const auto b = bit_cast<float>(*m.b.at(column, k));
    // Of two bits, a xor b = a * (1 - 2 * b) + b.
    const float addend = product.counts_differences ? b : 0,
                factor = product.counts_differences ? 1 - 2 * b : b;
    for (unsigned i = 0; i < kStrip; ++i) products[i] += bit_cast<float>(a[i]) * factor + addend;
  }
  Word* sums = m.sums.at(row, column);
  const Word saturates = product.saturates ? kSign32 : 0;
  for (unsigned i = 0; i < kStrip; ++i) {
    const auto addend = Word(int(products[i]));
    const Word sum = sums[i] + addend;
    const bool clamps = ((sum ^ sums[i]) & (sum ^ addend) & saturates) != 0;
    sums[i] = clamps ? kSign32 - (sum >> 31) : sum;
  }
}

// Puts a sparse A's zeros back. Each two units of its bits come from a group of four, and have two
// bits each of metadata to say from where.
void expand(const MatrixProduct& product, const Word* metadata, Plane& a) {
  const unsigned unit_bits = product.metadata_unit(), bits = bits_of(product.a.element);
  const unsigned per_unit = std::max(unit_bits / bits, 1U),
                 units_each = std::max(bits / unit_bits, 1U);
  const unsigned first_lane = product.selector * product.metadata_lanes();
  std::copy_n(a.words.begin(), a.size, a.words.begin() + 2 * a.size);
  std::fill_n(a.words.begin(), 2 * a.size, kAbsent);
  for (unsigned along = 0; along < product.a.length; ++along) {
    const unsigned unit = along * units_each / per_unit, within = along % per_unit;
    const Word* stored = a.at(0, along) + 2 * a.size;
    for (unsigned row = 0; row < product.a.lines; ++row) {
      const unsigned lane = row % 8 * 4 + first_lane, lower = row / 8;
      // A lane has 8 indices for each of two rows if the units are wide, and else 16 for one row.
      const Word index = unit_bits == 16
                             ? metadata[lane + unit / 8] >> (16 * lower + unit % 8 * 2)
                             : metadata[lane + lower + unit / 16 * 2] >> (unit % 16 * 2);
      *a.at(row, ((unit / 2 * 4 + index % 4) * per_unit >> (units_each - 1)) + within) =
          stored[row] == kAbsent ? 0 : stored[row];
    }
  }
  a.size *= 2;
}

void multiply(const MatrixProduct& product, const Frame& frame, const Registers& registers) {
  Matrices m(product);
  const std::array fragments = {&product.a, &product.b, &product.c};
  const std::array sources = {registers.a, registers.b, registers.c};
  const std::array planes = {&m.a, &m.b, &m.sums};
#pragma GCC unroll 1
  for (unsigned n = 0; n < planes.size(); ++n) read(*fragments[n], frame, sources[n], *planes[n]);
  if (product.sparse) expand(product, frame.in<Word>(*registers.metadata), m.a);
  if (product.c.element != Element::s32) {
    const bool widened = bits_of(product.a.element) == 8;
    EightBitOrder order;
    if (widened) order.prepare(product, m);
    FloatSums(product, m).add();
    if (widened) order.finish(m.sums);
  } else {
    for (unsigned row = 0; row < m.sums.stride; row += kStrip) {
      for (unsigned n = 0; n < product.c.length; ++n) add_integers(product, m, row, n);
    }
  }
  write(product.d, frame, registers.d, m.sums);
}

#ifdef __x86_64__
[[gnu::target("avx2"), gnu::flatten]] void multiply_avx2(const MatrixProduct& product,
                                                         const Frame& frame,
                                                         const Registers& registers) {
  multiply(product, frame, registers);
}
[[gnu::target("avx512f,avx512vl,avx512bw,avx512dq"), gnu::flatten]] void multiply_avx512(
    const MatrixProduct& product, const Frame& frame, const Registers& registers) {
  multiply(product, frame, registers);
}
#endif

}  // namespace

void multiply_fused(const MatrixProduct& product, const Frame& frame, const Registers& registers,
                    [[maybe_unused]] HostVectors vectors) {
#ifdef __x86_64__
  if (vectors == HostVectors::avx512) return multiply_avx512(product, frame, registers);
  if (vectors == HostVectors::avx2) return multiply_avx2(product, frame, registers);
#endif
  multiply(product, frame, registers);
}

}  // namespace simtlm::isa::matrix
