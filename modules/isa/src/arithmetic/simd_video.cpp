// Video instructions on two halves or four bytes at once.
#include "arithmetic/lanewise.hpp"
#include "arithmetic/video.hpp"

namespace simtlm::isa::arithmetic {
namespace {

// How the elements' results reach d.
enum Ending : U32 { merged, accumulated, saturated_unsigned, saturated_signed };

struct Options {
  U32 a_elements : 12, b_elements : 12;  // for each result, three bits that index {b, a}
  U32 mask : 4;
  U32 a_signed : 1, b_signed : 1;
  U32 ending : 2;
};

// The digits of a selector such as "b3210", with the last first.
template <unsigned Count>
std::vector<U32> digits_of(const Site& site, const ptx::Operand& operand, U32 first_by_default,
                           U32 limit) {
  std::vector<U32> digits;
  if (operand.symbol.kind != ptx::Symbol::Kind::reg || operand.name.empty()) {
    for (U32 i = 0; i < Count; ++i) digits.push_back(first_by_default + i);
    return digits;
  }
  for (std::size_t i = operand.name.size() - 1; i > 0; --i) {
    digits.push_back(operand.name[i] - '0');
    if (digits.back() >= limit) video::reject_selector(site, operand);
  }
  if (digits.empty() || operand.name[0] != (Count == 2 ? 'h' : 'b'))
    video::reject_selector(site, operand);
  return digits;
}

template <unsigned Count>
U32 elements_of(const Site& site, const ptx::Operand& operand, U32 first_by_default) {
  const std::vector<U32> digits = digits_of<Count>(site, operand, first_by_default, 2 * Count);
  if (digits.size() != Count) video::reject_selector(site, operand);
  U32 elements = 0;
  for (unsigned i = 0; i < Count; ++i) elements |= digits[i] << (3 * i);
  return elements;
}

template <unsigned Count>
U32 mask_of(const Site& site, const ptx::Operand& operand) {
  U32 mask = 0;
  for (const U32 digit : digits_of<Count>(site, operand, 0, Count)) {
    if (mask >= bit(digit)) video::reject_selector(site, operand);  // they must descend
    mask |= bit(digit);
  }
  return mask;
}

template <unsigned Count>
Mode encode(const Site& site, Mode mode) {
  const auto& operands = site.instruction.operands;
  const video::Signs signs(site);
  Options options{};
  options.mask = mask_of<Count>(site, operands[0]);
  options.a_elements = elements_of<Count>(site, operands[1], 0);
  options.b_elements = elements_of<Count>(site, operands[2], Count);
  options.a_signed = signs.a;
  options.b_signed = signs.b;
  options.ending = site.has("add") ? accumulated : merged;
  if (mode.has(Mode::kSat)) options.ending = signs.d ? saturated_signed : saturated_unsigned;
  return Mode{bit_cast<U32>(options)};
}

template <unsigned Count>
U32 combine(S64 (*operation)(S64, S64), U32 a, U32 b, U32 c, Options options) {
  constexpr unsigned kWidth = 32 / Count;
  const auto element = [both = U64{b} << 32 | a](U32 elements, unsigned i, bool is_signed) {
    return S64(extend(both >> (kWidth * ((elements >> (3 * i)) % 8)), kWidth, is_signed));
  };
  for (const unsigned i : SetBits(options.mask)) {
    S128 result = operation(element(options.a_elements, i, options.a_signed),
                            element(options.b_elements, i, options.b_signed));
    if (options.ending >= saturated_unsigned)
      result = saturate_integer(result, kWidth, options.ending == saturated_signed);
    const auto field = U32((bit(kWidth) - 1) << (kWidth * i));
    c = options.ending == accumulated ? c + U32(result)
                                      : (c & ~field) | ((U32(result) << (kWidth * i)) & field);
  }
  return c;
}

template <unsigned Count, auto Operation>
U32 elementwise(U32 a, U32 b, U32 c, Mode mode) {
  return combine<Count>(Operation, a, b, c, bit_cast<Options>(mode.bits));
}
template <unsigned Count, auto Operation>
constexpr Handlers kOn = scalar<elementwise<Count, Operation>>;

// Halves round away from zero.
S64 average(S64 a, S64 b) { return (a + b + (a + b >= 0 ? 1 : 0)) >> 1; }

// The mode has no room left for a comparison's relations.
template <U32 Relations>
S64 holds(S64 a, S64 b) {
  return video::compare(a, b, Relations);
}
constexpr auto kLt = holds<1>, kEq = holds<2>, kLe = holds<3>, kGt = holds<4>, kNe = holds<5>,
               kGe = holds<6>;

constexpr std::string_view kOperands = "u32. = u32. u32. u32";

// From Volta on, all but vabsdiff4 are sequences of ordinary instructions.
constexpr std::string_view kCost2 = "int &int*5 int &int*3 int*3",
                           kCost4 = "int &int*9 int &int*7 int*3";

// clang-format off
constexpr Form kForms[] = {
    {"vadd2.$i32.$i32.$i32{.sat|add}",     kOperands, kOn<2, video::add>,        kCost2, encode<2>},
    {"vsub2.$i32.$i32.$i32{.sat|add}",     kOperands, kOn<2, video::subtract>,   kCost2, encode<2>},
    {"vavrg2.$i32.$i32.$i32{.sat|add}",    kOperands, kOn<2, average>,           kCost2, encode<2>},
    {"vabsdiff2.$i32.$i32.$i32{.sat|add}", kOperands, kOn<2, video::difference>, kCost2, encode<2>},
    {"vmin2.$i32.$i32.$i32{.sat|add}",     kOperands, kOn<2, video::minimum>,    kCost2, encode<2>},
    {"vmax2.$i32.$i32.$i32{.sat|add}",     kOperands, kOn<2, video::maximum>,    kCost2, encode<2>},
    {"vset2.$i32.$i32.eq{.add}",           kOperands, kOn<2, kEq>,               kCost2, encode<2>},
    {"vset2.$i32.$i32.ne{.add}",           kOperands, kOn<2, kNe>,               kCost2, encode<2>},
    {"vset2.$i32.$i32.lt{.add}",           kOperands, kOn<2, kLt>,               kCost2, encode<2>},
    {"vset2.$i32.$i32.le{.add}",           kOperands, kOn<2, kLe>,               kCost2, encode<2>},
    {"vset2.$i32.$i32.gt{.add}",           kOperands, kOn<2, kGt>,               kCost2, encode<2>},
    {"vset2.$i32.$i32.ge{.add}",           kOperands, kOn<2, kGe>,               kCost2, encode<2>},

    {"vadd4.$i32.$i32.$i32{.sat|add}",     kOperands, kOn<4, video::add>,        kCost4, encode<4>},
    {"vsub4.$i32.$i32.$i32{.sat|add}",     kOperands, kOn<4, video::subtract>,   kCost4, encode<4>},
    {"vavrg4.$i32.$i32.$i32{.sat|add}",    kOperands, kOn<4, average>,           kCost4, encode<4>},
    {"vabsdiff4.$i32.$i32.$i32{.sat|add}", kOperands, kOn<4, video::difference>, "int",  encode<4>},
    {"vmin4.$i32.$i32.$i32{.sat|add}",     kOperands, kOn<4, video::minimum>,    kCost4, encode<4>},
    {"vmax4.$i32.$i32.$i32{.sat|add}",     kOperands, kOn<4, video::maximum>,    kCost4, encode<4>},
    {"vset4.$i32.$i32.eq{.add}",           kOperands, kOn<4, kEq>,               kCost4, encode<4>},
    {"vset4.$i32.$i32.ne{.add}",           kOperands, kOn<4, kNe>,               kCost4, encode<4>},
    {"vset4.$i32.$i32.lt{.add}",           kOperands, kOn<4, kLt>,               kCost4, encode<4>},
    {"vset4.$i32.$i32.le{.add}",           kOperands, kOn<4, kLe>,               kCost4, encode<4>},
    {"vset4.$i32.$i32.gt{.add}",           kOperands, kOn<4, kGt>,               kCost4, encode<4>},
    {"vset4.$i32.$i32.ge{.add}",           kOperands, kOn<4, kGe>,               kCost4, encode<4>},
};
// clang-format on

}  // namespace

Family simd_video_forms() { return Family(kForms); }

}  // namespace simtlm::isa::arithmetic
