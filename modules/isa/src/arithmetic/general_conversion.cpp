#include "arithmetic/general_conversion.hpp"

#include "arithmetic/float_rules.hpp"

namespace simtlm::isa::arithmetic {
namespace {

using ptx::Type;

unsigned width_of(Type type) { return 8 * ptx::bytes_of(type); }

soft::Format format_of(Type type) {
  if (type == Type::f64) return soft::kF64;
  if (type == Type::f32) return soft::kF32;
  return type == Type::f16 ? soft::kF16 : soft::kBf16;
}

// ptxas multiplies by one, which changes a NaN too.
U64 flush_source(U64 bits) { return to_bits(finish(bit_cast<float>(U32(bits)), Mode{Mode::kFtz})); }

bool is_tiny_f32(soft::Number number, Rounding rounding) {
  ++number.exponent;
  return is_twice_tiny(bit_cast<float>(U32(soft::pack(soft::kF32, number, rounding))));
}

U64 float_to_integer(const soft::Number& number, Mode mode) {
  const unsigned width = width_of(mode.type(0));
  const bool to_signed = is_signed(mode.type(0));
  if (!number.is_nan()) {
    return U64(saturate_integer(soft::to_integer(number, mode.rounding()), width, to_signed));
  }
  const bool marked = mode.type(1) == Type::f64 || width == 64;
  return marked ? U64(extend(U64{1} << (width - 1), width, to_signed)) : 0;
}

// Conversions to and from f64 keep a NaN's sign and as much payload as fits.
U64 convert_nan(U64 bits, Type to, Type from) {
  const soft::Format target = format_of(to), source = format_of(from);
  if (to != Type::f64 && from != Type::f64) return target.nan();
  const U64 payload = bits << (64 - source.fraction_bits) | U64{1} << 63;
  return ((bits & source.sign()) != 0 ? target.sign() : 0) | (target.largest() + 1) |
         payload >> (64 - target.fraction_bits);
}

U64 to_float(const soft::Number& number, Mode mode) {
  const soft::Format format = format_of(mode.type(0));
  U64 bits = narrow(format, number, mode);
  if (mode.has(Mode::kFtz) && mode.type(0) == Type::f32 && is_tiny_f32(number, mode.rounding())) {
    bits &= kSign32;
  }
  if (!mode.has(Mode::kSat)) return bits;
  const U64 one = U64(format.bias()) << format.fraction_bits;
  return number.is_nan() || number.negative ? 0 : bits < one ? bits : one;
}

}  // namespace

U64 narrow(soft::Format format, soft::Number number, Mode mode) {
  if (mode.has(Mode::kRelu) && number.negative && !number.is_nan()) return 0;
  return soft::pack(format, number, mode.rounding(), mode.has(Mode::kSatFinite));
}

U64 convert(U64 bits, Mode mode) {
  const Type to = mode.type(0), from = mode.type(1);
  if (!is_float(from)) {
    const S128 value = extend(bits, width_of(from), is_signed(from));
    if (is_float(to)) return to_float(soft::from_integer(value), mode);
    return U64(mode.has(Mode::kSat) ? saturate_integer(value, width_of(to), is_signed(to))
                                    : extend(U64(value), width_of(to), is_signed(to)));
  }
  // ptxas drops .ftz from a conversion to f16.
  if (mode.has(Mode::kFtz) && from == Type::f32 && to != Type::f16) bits = flush_source(bits);
  const soft::Number number = soft::unpack(format_of(from), bits);
  if (!is_float(to)) return float_to_integer(number, mode);
  if (number.is_nan() && !mode.has(Mode::kSat)) return convert_nan(bits, to, from);
  return to_float(
      mode.has(Mode::kIntegral) ? soft::round_to_integral(number, mode.rounding()) : number, mode);
}

Mode check_conversion(const Site& site, Mode mode) {
  const Type to = mode.type(0), from = mode.type(1);
  const bool integral = mode.has(Mode::kIntegral);
  const bool rounded = !integral && (mode.has(Mode::kRounding) || site.has("rn"));
  const bool loses = is_float(to) && (!is_float(from) || width_of(to) < width_of(from));
  const bool brain = to == Type::bf16 || from == Type::bf16;
  if (is_float(from) && !is_float(to)) {
    if (!integral) site.fail("needs .rni, .rzi, .rmi or .rpi");
  } else if (loses) {
    if (!rounded) site.fail("needs .rn, .rz, .rm or .rp");
  } else if ((integral && (to != from || !is_float(to))) || (rounded && (!brain || to == from))) {
    site.fail("cannot have this rounding");
  }
  if (mode.has(Mode::kFtz) && to != Type::f32 && from != Type::f32) site.fail("cannot have .ftz");
  if (mode.has(Mode::kSat) && brain) site.fail("cannot have .sat");
  return mode;
}

}  // namespace simtlm::isa::arithmetic
