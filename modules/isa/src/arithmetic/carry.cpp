// Extended-precision arithmetic, through the carry flag.
#include "arithmetic/lanewise.hpp"

namespace simtlm::isa::arithmetic {
namespace {

template <typename T>
using Carried = std::pair<T, bool>;

template <typename T>
Carried<T> add(T a, T b, bool carry) {
  const U128 sum = U128{a} + b + U128{carry};
  return {T(sum), sum != T(sum)};
}

// As in the hardware, the flag of a subtraction is set when there is no borrow. Only a chain that
// mixes additions with subtractions can tell.
template <typename T>
Carried<T> subtract(T a, T b, bool carry) {
  return add<T>(a, ~b, carry);
}
template <typename T>
Carried<T> first_subtract(T a, T b) {
  return subtract(a, b, true);
}

template <typename T>
Carried<T> mad_low(T a, T b, T c, bool carry) {
  return add<T>(a * b, c, carry);
}

template <typename T>
Carried<Stored<T>> mad_high(T a, T b, Stored<T> c, bool carry) {
  return add(Stored<T>((U128(a) * U128(b)) >> (8 * sizeof(T))), c, carry);
}

// A chain's first link reads no carry, and its last writes none.
template <auto Link, typename... Sources>
auto first(Sources... sources) {
  return Link(sources..., false);
}
template <auto Link, typename... Sources>
auto last(Sources... sources) {
  return Link(sources...).first;
}

template <auto Link, typename T>
constexpr Handlers kFirstSum = scalar<first<Link, T, T>>;
template <auto Link, typename T>
constexpr Handlers kLastSum = scalar<last<Link, T, T, bool>>;
template <auto Link, typename T>
constexpr Handlers kFirstMad = scalar<first<Link, T, T, Stored<T>>>;
template <auto Link, typename T>
constexpr Handlers kLastMad = scalar<last<Link, T, T, Stored<T>, bool>>;

constexpr std::string_view kHigh64 = "int*2 &int*2 int*5";

// clang-format off
constexpr Form kForms[] = {
    {"add.cc.$i32",  "T carry = T T",       kFirstSum<add<U32>, U32>, "int"},
    {"add.cc.$i64",  "T carry = T T",       kFirstSum<add<U64>, U64>, "int*2"},
    {"addc.cc.$i32", "T carry = T T carry", scalar<add<U32>>,         "int"},
    {"addc.cc.$i64", "T carry = T T carry", scalar<add<U64>>,         "int*2"},
    {"addc.$i32",    "T = T T carry",       kLastSum<add<U32>, U32>,  "int"},
    {"addc.$i64",    "T = T T carry",       kLastSum<add<U64>, U64>,  "int*2"},

    {"sub.cc.$i32",  "T carry = T T",       scalar<first_subtract<U32>>,  "int"},
    {"sub.cc.$i64",  "T carry = T T",       scalar<first_subtract<U64>>,  "int*2"},
    {"subc.cc.$i32", "T carry = T T carry", scalar<subtract<U32>>,        "int"},
    {"subc.cc.$i64", "T carry = T T carry", scalar<subtract<U64>>,        "int*2"},
    {"subc.$i32",    "T = T T carry",       kLastSum<subtract<U32>, U32>, "int"},
    {"subc.$i64",    "T = T T carry",       kLastSum<subtract<U64>, U64>, "int*2"},

    {"mad.lo.cc.$i32",  "T carry = T T T",       kFirstMad<mad_low<U32>, U32>,  "int*2"},
    {"mad.lo.cc.$i64",  "T carry = T T T",       kFirstMad<mad_low<U64>, U64>,  "int*5"},
    {"mad.hi.cc.u32",   "T carry = T T T",       kFirstMad<mad_high<U32>, U32>, "int*2"},
    {"mad.hi.cc.s32",   "T carry = T T T",       kFirstMad<mad_high<S32>, S32>, "int*2"},
    {"mad.hi.cc.u64",   "T carry = T T T",       kFirstMad<mad_high<U64>, U64>, kHigh64},
    {"mad.hi.cc.s64",   "T carry = T T T",       kFirstMad<mad_high<S64>, S64>, kHigh64},
    {"madc.lo.cc.$i32", "T carry = T T T carry", scalar<mad_low<U32>>,          "int*2"},
    {"madc.lo.cc.$i64", "T carry = T T T carry", scalar<mad_low<U64>>,          "int*5"},
    {"madc.hi.cc.u32",  "T carry = T T T carry", scalar<mad_high<U32>>,         "int*2"},
    {"madc.hi.cc.s32",  "T carry = T T T carry", scalar<mad_high<S32>>,         "int*2"},
    {"madc.hi.cc.u64",  "T carry = T T T carry", scalar<mad_high<U64>>,         kHigh64},
    {"madc.hi.cc.s64",  "T carry = T T T carry", scalar<mad_high<S64>>,         kHigh64},
    {"madc.lo.$i32",    "T = T T T carry",       kLastMad<mad_low<U32>, U32>,   "int*2"},
    {"madc.lo.$i64",    "T = T T T carry",       kLastMad<mad_low<U64>, U64>,   "int*5"},
    {"madc.hi.u32",     "T = T T T carry",       kLastMad<mad_high<U32>, U32>,  "int*2"},
    {"madc.hi.s32",     "T = T T T carry",       kLastMad<mad_high<S32>, S32>,  "int*2"},
    {"madc.hi.u64",     "T = T T T carry",       kLastMad<mad_high<U64>, U64>,  kHigh64},
    {"madc.hi.s64",     "T = T T T carry",       kLastMad<mad_high<S64>, S64>,  kHigh64},
};
// clang-format on

}  // namespace

Family carry_forms() { return Family(kForms); }

}  // namespace simtlm::isa::arithmetic
