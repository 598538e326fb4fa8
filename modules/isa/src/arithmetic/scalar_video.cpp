// Video instructions on one byte, half or word of each source. From Volta on, ptxas emulates them,
// and not quite as the manual says. These give what a card does; docs/arithmetic.md has the list.
#include "arithmetic/lanewise.hpp"
#include "arithmetic/video.hpp"

namespace simtlm::isa::arithmetic {
namespace {

struct Part {
  std::string_view selector;
  unsigned shift;
  unsigned width;
};
constexpr Part kParts[] = {{"", 0, 32},   {"b0", 0, 8},  {"b1", 8, 8},  {"b2", 16, 8},
                           {"b3", 24, 8}, {"h0", 0, 16}, {"h1", 16, 16}};

struct Options {
  U32 d_part : 3, a_part : 3, b_part : 3;
  U32 d_signed : 1, a_signed : 1, b_signed : 1;
  U32 saturate : 1, wrap : 1, relations : 3;
  U32 then_add : 1, then_min : 1, then_max : 1;
  U32 plus_one : 1, negate_product : 1, negate_c : 1, scale : 4;  // vmad's
};

U32 part_of(const Site& site, const ptx::Operand& operand) {
  if (operand.symbol.kind != ptx::Symbol::Kind::reg) return 0;
  for (U32 part = 0; part < std::size(kParts); ++part) {
    if (kParts[part].selector == operand.name) return part;
  }
  video::reject_selector(site, operand);
}

Options options_of(const Site& site, Mode mode) {
  const auto& operands = site.instruction.operands;
  const video::Signs signs(site);
  Options options{};
  options.d_part = part_of(site, operands[0]);
  options.a_part = part_of(site, operands[1]);
  options.b_part = part_of(site, operands[2]);
  options.d_signed = site.instruction.opcode == "vset" ? signs.a : signs.d;
  options.a_signed = signs.a;
  options.b_signed = signs.b;
  options.saturate = mode.has(Mode::kSat);
  options.wrap = site.has("wrap");
  options.relations = video::relations_of(mode);
  options.then_add = site.has("add");
  options.then_min = site.has("min");
  options.then_max = site.has("max");
  return options;
}

Mode encode(const Site& site, Mode mode) {
  const Options options = options_of(site, mode);
  const int uses_of_c =
      options.then_add + options.then_min + options.then_max + (options.d_part != 0 ? 1 : 0);
  if (uses_of_c > 1) site.fail("cannot both merge and have a second operation");
  if (site.instruction.operands.size() != 3U + uses_of_c) {
    site.fail("takes a fourth operand just when it merges or has a second operation");
  }
  return Mode{bit_cast<U32>(options)};
}

Mode encode_mad(const Site& site, Mode mode) {
  const auto& operands = site.instruction.operands;
  Options options = options_of(site, mode);
  options.plus_one = site.has("po");
  options.negate_product = operands[1].negated != operands[2].negated;
  options.negate_c = operands[3].negated;
  options.scale = site.has("shr7") ? 7 : site.has("shr15") ? 15 : 0;
  if (options.plus_one + options.negate_product + options.negate_c > 1) {
    site.fail("may have only one of .po, a negated product and a negated addend");
  }
  return Mode{bit_cast<U32>(options)};
}

S64 select(U32 word, U32 part, bool is_signed) {
  return S64(extend(word >> kParts[part].shift, kParts[part].width, is_signed));
}

// An unsigned word saturates only at zero. In a byte or a half, a negative result is too great.
S64 saturate(S64 result, Options options) {
  if (!options.saturate) return result;
  const unsigned width = kParts[options.d_part].width;
  if (width < 32) return S64(saturate_integer(U64(result), width, options.d_signed));
  return options.d_signed ? S64(saturate_integer(result, 32, true)) : video::maximum(result, 0);
}
// A shift saturates from 34 bits to a word, even if it is then merged.
S64 saturate_shifted(S64 result, Options options) {
  if (!options.saturate) return result;
  return S32(saturate_integer(extend(result, 34, true), 32, options.d_signed));
}

template <auto Function>
S64 plain(S64 a, S64 b, Options options) {
  return saturate(Function(a, b), options);
}
template <auto Function>
S64 in_a_word(S64 a, S64 b, Options options) {
  return S32(plain<Function>(a, b, options));
}
S64 compare(S64 a, S64 b, Options options) { return video::compare(a, b, options.relations); }
S64 shift_count(S64 b, Options options) { return options.wrap ? b % 32 : video::minimum(b, 32); }
S64 shift_right(S64 a, S64 b, Options options) {
  return saturate_shifted(a >> shift_count(b, options), options);
}
S64 shift_left(S64 a, S64 b, Options options) {
  return saturate_shifted(S64(U64(a) << shift_count(b, options)), options);
}

template <auto Operation>
U32 with_c(U32 a, U32 b, U32 c, Mode mode) {
  const auto options = bit_cast<Options>(mode.bits);
  const S64 result = Operation(select(a, options.a_part, options.a_signed),
                               select(b, options.b_part, options.b_signed), options);
  if (options.then_add) return U32(result) + c;
  if (options.then_min || options.then_max) {
    const bool less = options.d_signed ? result < S32(c) : U64(result) < c;
    return less == options.then_min ? U32(result) : c;
  }
  const Part& part = kParts[options.d_part];
  const auto mask = U32((bit(part.width) - 1) << part.shift);
  const unsigned shift = part.width == 8 ? part.shift : 0;  // .h1 takes the result's upper half
  return (c & ~mask) | ((U32(result) << shift) & mask);
}
template <auto Operation>
U32 without_c(U32 a, U32 b, Mode mode) {
  return with_c<Operation>(a, b, 0, mode);
}

U32 multiply_add(U32 a, U32 b, U32 c, Mode mode) {
  const auto options = bit_cast<Options>(mode.bits);
  const bool is_signed =
      options.a_signed || options.b_signed || options.negate_product || options.negate_c;
  // Whatever the types, it multiplies and adds signed words.
  const S64 product = S64{S32(select(a, options.a_part, options.a_signed))} *
                      S32(select(b, options.b_part, options.b_signed));
  const S64 addend = S32(c);
  const S64 total = (options.negate_product ? -product : product) +
                    (options.negate_c ? -addend : addend) + options.plus_one;
  const S64 scaled = is_signed ? total >> options.scale : S64(U64(total) >> options.scale);
  return U32(options.saturate ? saturate_integer(scaled, 32, is_signed) : scaled);
}

constexpr auto kAdd = in_a_word<video::add>, kSubtract = in_a_word<video::subtract>,
               kDifference = plain<video::difference>;
constexpr auto kMin = plain<video::minimum>, kMax = plain<video::maximum>;

constexpr std::string_view kThree = "u32. = u32. u32.", kFour = "u32. = u32. u32. u32";

// From Volta on, all but vabsdiff are sequences of ordinary instructions.
constexpr std::string_view kCost = "int &int int*2";

// clang-format off
constexpr Form kForms[] = {
    {"vadd.$i32.$i32.$i32{.sat}{.$op2}",     kThree, scalar<without_c<kAdd>>,        kCost, encode},
    {"vadd.$i32.$i32.$i32{.sat}{.$op2}",     kFour,  scalar<with_c<kAdd>>,           kCost, encode},
    {"vsub.$i32.$i32.$i32{.sat}{.$op2}",     kThree, scalar<without_c<kSubtract>>,   kCost, encode},
    {"vsub.$i32.$i32.$i32{.sat}{.$op2}",     kFour,  scalar<with_c<kSubtract>>,      kCost, encode},
    {"vabsdiff.$i32.$i32.$i32{.sat}{.$op2}", kThree, scalar<without_c<kDifference>>, "int", encode},
    {"vabsdiff.$i32.$i32.$i32{.sat}{.$op2}", kFour,  scalar<with_c<kDifference>>,    "int", encode},
    {"vmin.$i32.$i32.$i32{.sat}{.$op2}",     kThree, scalar<without_c<kMin>>,        kCost, encode},
    {"vmin.$i32.$i32.$i32{.sat}{.$op2}",     kFour,  scalar<with_c<kMin>>,           kCost, encode},
    {"vmax.$i32.$i32.$i32{.sat}{.$op2}",     kThree, scalar<without_c<kMax>>,        kCost, encode},
    {"vmax.$i32.$i32.$i32{.sat}{.$op2}",     kFour,  scalar<with_c<kMax>>,           kCost, encode},

    {"vshl.$i32.$i32.u32{.sat}.clamp|wrap{.$op2}", kThree,
     scalar<without_c<shift_left>>, kCost, encode},
    {"vshl.$i32.$i32.u32{.sat}.clamp|wrap{.$op2}", kFour,
     scalar<with_c<shift_left>>, kCost, encode},
    {"vshr.$i32.$i32.u32{.sat}.clamp|wrap{.$op2}", kThree,
     scalar<without_c<shift_right>>, kCost, encode},
    {"vshr.$i32.$i32.u32{.sat}.clamp|wrap{.$op2}", kFour,
     scalar<with_c<shift_right>>, kCost, encode},
    {"vset.$i32.$i32.$order{.$op2}", kThree,
     scalar<without_c<compare>>, kCost, encode},
    {"vset.$i32.$i32.$order{.$op2}", kFour,
     scalar<with_c<compare>>, kCost, encode},

    {"vmad.$i32.$i32.$i32{.po}{.sat}{.shr7|shr15}", "u32 = -u32. -u32. -u32",
     scalar<multiply_add>, kCost, encode_mad},
};
// clang-format on

}  // namespace

Family scalar_video_forms() { return Family(kForms); }

}  // namespace simtlm::isa::arithmetic
