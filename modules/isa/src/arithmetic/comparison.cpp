// set, setp and testp. The comparison is in the mode, so one handler serves all of a type's.
#include "arithmetic/halves.hpp"
#include "arithmetic/lanewise.hpp"

namespace simtlm::isa::arithmetic {
namespace {

using ptx::Type;

template <typename T>
bool compare(T a, T b, Mode mode) {
  using Bits = Stored<T>;
  Bits relation = Mode::kGreater;
  if constexpr (std::is_floating_point_v<T>) relation = a > b ? Mode::kGreater : Mode::kUnordered;
  relation = a < b ? Bits{Mode::kLess} : relation;
  relation = a == b ? Bits{Mode::kEqual} : relation;
  return (relation & mode.bits) != 0;
}

// The commonest instructions of all are worth a handler each.
template <typename T>
bool equal(T a, T b) {
  return a == b;
}
template <typename T>
bool unequal(T a, T b) {
  return a != b;
}
template <typename T>
bool less(T a, T b) {
  return a < b;
}
template <typename T>
bool at_most(T a, T b) {
  return a <= b;
}
template <typename T>
bool greater(T a, T b) {
  return a > b;
}
template <typename T>
bool at_least(T a, T b) {
  return a >= b;
}

bool compare_flushed(float a, float b, Mode mode) {
  return compare(flush(a, mode), flush(b, mode), mode);
}

// Of a packed type, the lower halves.
bool compare_as(Type type, U64 a, U64 b, Mode mode) {
  if (type == Type::f64) return compare(bit_cast<double>(a), bit_cast<double>(b), mode);
  if (type == Type::f32)
    return compare_flushed(bit_cast<float>(U32(a)), bit_cast<float>(U32(b)), mode);
  if (is_float(type)) {
    const auto read = type == Type::f16 || type == Type::f16x2 ? F16::read : Bf16::read;
    return compare(read(U32(a), mode), read(U32(b), mode), mode);
  }
  const unsigned unused = 64 - 8 * ptx::bytes_of(type);
  return is_signed(type) ? compare(S64(a << unused), S64(b << unused), mode)
                         : compare(a << unused, b << unused, mode);
}

bool is_packed(Type type) { return type == Type::f16x2 || type == Type::bf16x2; }

// With no Boolean operation the mode says .xor, so a false `c` changes nothing.
template <typename T>
std::pair<bool, bool> setp_pair_with(T a, T b, bool c, Mode mode) {
  const bool first = compare_as(mode.type(), a, b, mode);
  const bool second =
      is_packed(mode.type()) ? compare_as(mode.type(), a >> 16, b >> 16, mode) : !first;
  return {mode.combine(first, c), mode.combine(second, c)};
}
template <typename T>
std::pair<bool, bool> setp_pair(T a, T b, Mode mode) {
  return setp_pair_with(a, b, false, mode);
}
template <typename T>
bool setp_with(T a, T b, bool c, Mode mode) {
  return mode.combine(compare_as(mode.type(), a, b, mode), c);
}
bool setp_any(U32 a, U32 b, Mode mode) { return compare_as(mode.type(), a, b, mode); }

U32 truth_of(Type type) {
  if (type == Type::f32) return to_bits(1.0F);
  if (type == Type::f16 || type == Type::f16x2) return float_to_f16(1);
  return is_float(type) ? float_to_bf16(1) : ~0U;
}

template <typename T>
U32 set_with(T a, T b, bool c, Mode mode) {
  const auto part = [&](unsigned shift) {
    const bool holds = compare_as(mode.type(1), a >> shift, b >> shift, mode);
    return mode.combine(holds, c) ? truth_of(mode.type(0)) : 0;
  };
  return is_packed(mode.type(1)) ? (part(0) & 0xFFFF) | part(16) << 16 : part(0);
}
template <typename T>
U32 set(T a, T b, Mode mode) {
  return set_with(a, b, false, mode);
}

// Not every comparison suits every type.
template <unsigned SourceType>
Mode check(const Site& site, Mode mode) {
  const Type type = mode.type(SourceType);
  if (!is_float(type)) {
    const bool equality = mode.has(Mode::kLess) == mode.has(Mode::kGreater);
    if (mode.has(Mode::kUnordered) || site.has("num")) site.fail("needs a floating-point type");
    if (!equality && !is_signed(type) && !is_unsigned(type)) site.fail("cannot order untyped bits");
  }
  if (!is_unsigned(type) &&
      (site.has("lo") || site.has("ls") || site.has("hi") || site.has("hs"))) {
    site.fail("needs an unsigned type");
  }
  const bool flushes = type == Type::f32 || type == Type::f16 || type == Type::f16x2;
  if (mode.has(Mode::kFtz) && (!flushes || mode.type(0) == Type::bf16))
    site.fail("cannot have .ftz");
  return mode;
}

Mode check_set(const Site& site, Mode mode) {
  const Type to = mode.type(0), from = mode.type(1);
  const bool from_half = from == Type::f16 || from == Type::bf16;
  bool allowed = !is_packed(from) && !is_packed(to);
  if (to == from || to == Type::u32 || to == Type::s32) allowed = true;
  if (to == Type::u16 || to == Type::s16) allowed = from_half;
  if ((to == Type::f32 && from_half) || (to == Type::f16 && from == Type::bf16)) allowed = false;
  if (!allowed) site.fail("has no form for these two types");
  return check<1>(site, mode);
}

// The classes that testp asks about. Zero counts as normal.
constexpr unsigned kNormal = 1, kSubnormal = 2, kInfinite = 4, kNan = 8;

template <typename T>
bool is_in_class(T a, Mode classes) {
  if (!std::isfinite(a)) return classes.has(std::isnan(a) ? kNan : kInfinite);
  return classes.has(a == 0 || std::isnormal(a) ? kNormal : kSubnormal);
}

Mode classes_of(const Site& site, Mode) {
  constexpr std::pair<std::string_view, U32> kClasses[] = {
      {"finite", kNormal | kSubnormal},
      {"infinite", kInfinite},
      {"number", kNormal | kSubnormal | kInfinite},
      {"notanumber", kNan},
      {"normal", kNormal},
      {"subnormal", kSubnormal}};
  Mode classes;
  for (const auto& [name, members] : kClasses) classes.bits |= site.has(name) ? members : 0;
  return classes;
}

constexpr std::string_view kOne = "pred = T T", kOneWith = "pred = T T pred";
constexpr std::string_view kPair = "pred|pred = T T", kPairWith = "pred|pred = T T pred";

// clang-format off
constexpr Form kForms[] = {
    {"setp.eq.b32|$i32", kOne, simd<equal<U32>>,    "int"},
    {"setp.ne.b32|$i32", kOne, simd<unequal<U32>>,  "int"},
    {"setp.lt.s32",      kOne, simd<less<S32>>,     "int"},
    {"setp.le.s32",      kOne, simd<at_most<S32>>,  "int"},
    {"setp.gt.s32",      kOne, simd<greater<S32>>,  "int"},
    {"setp.ge.s32",      kOne, simd<at_least<S32>>, "int"},
    {"setp.lt|lo.u32",   kOne, simd<less<U32>>,     "int"},
    {"setp.le|ls.u32",   kOne, simd<at_most<U32>>,  "int"},
    {"setp.gt|hi.u32",   kOne, simd<greater<U32>>,  "int"},
    {"setp.ge|hs.u32",   kOne, simd<at_least<U32>>, "int"},

    {"setp.$cmp.b16|u16",             kOne, simd<compare<U16>>,    "int",   check<0>},
    {"setp.$cmp.s16",                 kOne, simd<compare<S16>>,    "int",   check<0>},
    {"setp.$cmp.b64|u64",             kOne, simd<compare<U64>>,    "int*2", check<0>},
    {"setp.$cmp.s64",                 kOne, simd<compare<S64>>,    "int*2", check<0>},
    {"setp.$cmp.f32",                 kOne, simd<compare<float>>,  "fp32",  check<0>},
    {"setp.$cmp.ftz.f32",             kOne, simd<compare_flushed>, "fp32",  check<0>},
    {"setp.$cmp.f64",                 kOne, simd<compare<double>>, "fp64",  check<0>},
    {"setp.$cmp{.ftz}.$any16|$any32", kOne, scalar<setp_any>,      "int",   check<0>},
    {"setp.$cmp{.ftz}.f16|bf16",      kOne, scalar<setp_any>,      "half",  check<0>},

    {"setp.$cmp.$bool{.ftz}.$any16|$any32", kOneWith,
     scalar<setp_with<U32>>, "int", check<0>},
    {"setp.$cmp.$bool{.ftz}.f16|bf16", kOneWith,
     scalar<setp_with<U32>>, "half", check<0>},
    {"setp.$cmp.$bool.$any64", kOneWith,
     scalar<setp_with<U64>>, "int*2", check<0>},
    {"setp.$cmp{.ftz}.$any16|$any32", kPair,
     scalar<setp_pair<U32>>, "int &int", check<0>},
    {"setp.$cmp{.ftz}.f16x2|bf16x2", kPair,
     scalar<setp_pair<U32>>, "half", check<0>},
    {"setp.$cmp.$any64", kPair,
     scalar<setp_pair<U64>>, "int*3", check<0>},
    {"setp.$cmp.$bool{.ftz}.$any16|$any32", kPairWith,
     scalar<setp_pair_with<U32>>, "int &int", check<0>},
    {"setp.$cmp.$bool{.ftz}.f16x2|bf16x2", kPairWith,
     scalar<setp_pair_with<U32>>, "half", check<0>},
    {"setp.$cmp.$bool.$any64", kPairWith,
     scalar<setp_pair_with<U64>>, "int*3", check<0>},

    {"set.$cmp{.ftz}.$i32|f32|f16|bf16.$any16|$any32", "T = S S",
     scalar<set<U32>>, "int*2", check_set},
    {"set.$cmp{.ftz}.$i32|f32|f16|bf16.$any64", "T = S S",
     scalar<set<U64>>, "int*3", check_set},
    {"set.$cmp{.ftz}.$i16|$i32|$half.$half", "T = S S",
     scalar<set<U32>>, "half", check_set},
    {"set.$cmp.$bool{.ftz}.$i32|f32|f16|bf16.$any16|$any32", "T = S S pred",
     scalar<set_with<U32>>, "int*2", check_set},
    {"set.$cmp.$bool{.ftz}.$i32|f32|f16|bf16.$any64", "T = S S pred",
     scalar<set_with<U64>>, "int*3", check_set},
    {"set.$cmp.$bool{.ftz}.$i16|$i32|$half.$half", "T = S S pred",
     scalar<set_with<U32>>, "half", check_set},

    {"testp.$class.f32", "pred = T", scalar<is_in_class<float>>,  "fp32", classes_of},
    {"testp.$class.f64", "pred = T", scalar<is_in_class<double>>, "fp64", classes_of},
};
// clang-format on

}  // namespace

Family comparison_forms() { return Family(kForms); }

}  // namespace simtlm::isa::arithmetic
