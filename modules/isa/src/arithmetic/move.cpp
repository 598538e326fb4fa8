// Copying, selecting, packing and unpacking registers.
#include "arithmetic/float_rules.hpp"
#include "arithmetic/lanewise.hpp"

namespace simtlm::isa::arithmetic {
namespace {

template <typename T>
T copy(T a) {
  return a;
}
template <typename T>
std::pair<T, T> copy2(T a, T b) {
  return {a, b};
}
template <typename T>
std::array<T, 4> copy4(T a, T b, T c, T d) {
  return {a, b, c, d};
}

template <typename Whole, unsigned Width>
Whole pack2(U32 low, U32 high) {
  return Whole{high} << Width | (low & U32(bit(Width) - 1));
}
template <typename Whole, unsigned Width>
Whole pack4(U32 a, U32 b, U32 c, U32 d) {
  return pack2<Whole, 2 * Width>(pack2<U32, Width>(a, b), pack2<U32, Width>(c, d));
}
template <typename Whole, unsigned Width>
std::pair<U32, U32> unpack2(Whole a) {
  return {U32(a), U32(a >> Width)};
}
template <typename Whole, unsigned Width>
std::array<U32, 4> unpack4(Whole a) {
  return {U32(a), U32(a >> Width), U32(a >> 2 * Width), U32(a >> 3 * Width)};
}

template <typename T>
T choose(T a, T b, bool first) {
  return first ? a : b;
}
template <typename T>
T choose_by_integer(T a, T b, S32 c) {
  return c >= 0 ? a : b;
}
template <typename T>
T choose_by_float(T a, T b, float c, Mode mode) {
  return flush(c, mode) >= 0 ? a : b;
}

// clang-format off
constexpr Form kForms[] = {
    {"mov.$any16|$any32|$half", "T = T",                 simd<copy<U32>>,          "int"},
    {"mov.b16|b32",             "T = {T}",               simd<copy<U32>>,          "int"},
    {"mov.b16|b32",             "{T} = T",               simd<copy<U32>>,          "int"},
    {"mov.$any64",              "T = T",                 simd<copy<U64>>,          "int &int"},
    {"mov.b16",                 "T = {b8,b8}",           scalar<pack2<U32, 8>>,    "int"},
    {"mov.b32",                 "T = {b16,b16}",         simd<pack2<U32, 16>>,     "int"},
    {"mov.b32",                 "T = {b8,b8,b8,b8}",     scalar<pack4<U32, 8>>,    "int*3"},
    {"mov.b64",                 "T = {b32,b32}",         simd<pack2<U64, 32>>,     "int"},
    {"mov.b64",                 "T = {b16,b16,b16,b16}", scalar<pack4<U64, 16>>,   "int &int"},
    {"mov.b16",                 "{b8,b8} = T",           scalar<unpack2<U32, 8>>,  "int"},
    {"mov.b32",                 "{b16,b16} = T",         simd<unpack2<U32, 16>>,   "int"},
    {"mov.b32",                 "{b8,b8,b8,b8} = T",     scalar<unpack4<U32, 8>>,  "int &int*2"},
    {"mov.b64",                 "{b32,b32} = T",         simd<unpack2<U64, 32>>,   "int"},
    {"mov.b64",                 "{b16,b16,b16,b16} = T", scalar<unpack4<U64, 16>>, "int &int"},
    {"mov.v2.$any16|$any32",    "{T,T} = {T,T}",         scalar<copy2<U32>>,       "int &int"},
    {"mov.v2.$any64",           "{T,T} = {T,T}",         scalar<copy2<U64>>,       "int &int*3"},
    {"mov.v4.$any16|$any32",    "{T,T,T,T} = {T,T,T,T}", scalar<copy4<U32>>,       "int &int*3"},

    {"selp.$any16|$any32", "T = T T pred", simd<choose<U32>>, "int"},
    {"selp.$any64", "T = T T pred", simd<choose<U64>>, "int &int"},
    {"slct.$any16|$any32.s32", "T = T T S", scalar<choose_by_integer<U32>>, "int*2"},
    {"slct.$any64.s32", "T = T T S", scalar<choose_by_integer<U64>>, "int*2 &int"},
    {"slct{.ftz}.$any16|$any32.f32", "T = T T S", scalar<choose_by_float<U32>>, "fp32 int"},
    {"slct{.ftz}.$any64.f32", "T = T T S", scalar<choose_by_float<U64>>, "fp32 int &int"},
};
// clang-format on

}  // namespace

Family move_forms() { return Family(kForms); }

}  // namespace simtlm::isa::arithmetic
