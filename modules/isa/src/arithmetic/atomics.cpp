#include "simtlm/isa/atomics.hpp"

#include "arithmetic/halves.hpp"
#include "unaligned.hpp"

namespace simtlm::isa {
namespace arithmetic {
namespace {

using ptx::Type;

template <typename T>
void replace(std::byte* target, std::byte* value, T old, T updated) {
  write_as(target, updated);
  write_as(value, old);
}

template <typename T, T (*Update)(T old, T operand)>
void modify(std::byte* target, std::byte* value) {
  const T old = read_as<T>(target);
  replace(target, value, old, Update(old, read_as<T>(value)));
}

template <typename T>
void compare_and_swap(std::byte* target, std::byte* value) {
  const T old = read_as<T>(target);
  replace(target, value, old, old == read_as<T>(value) ? read_as<T>(value + sizeof(T)) : old);
}

template <typename T>
T sum(T old, T operand) {
  return old + operand;
}
template <typename T>
T lesser(T old, T operand) {
  return operand < old ? operand : old;
}
template <typename T>
T greater(T old, T operand) {
  return operand > old ? operand : old;
}
template <typename T>
T both(T old, T operand) {
  return old & operand;
}
template <typename T>
T either(T old, T operand) {
  return old | operand;
}
template <typename T>
T differing(T old, T operand) {
  return old ^ operand;
}
template <typename T>
T exchange(T, T operand) {
  return operand;
}
U32 increment(U32 old, U32 limit) { return old >= limit ? 0 : old + 1; }
U32 decrement(U32 old, U32 limit) { return old == 0 || old > limit ? limit : old - 1; }

template <U32 Flags>
float sum32(float old, float operand) {
  constexpr Mode kMode{Flags};
  return finish(flush(old, kMode) + flush(operand, kMode), kMode);
}
// The L2 cache's adder passes a NaN on as it is, even a signalling one.
double sum64(double old, double operand) {
  return std::isnan(operand) ? operand : std::isnan(old) ? old : propagate(old + operand, 0);
}
double shared_sum64(double old, double operand) { return propagate(old + operand, old, operand); }
U16 sum_f16(U16 old, U16 operand) {
  return float_to_f16(f16_to_float(old) + f16_to_float(operand));
}
U16 sum_bf16(U16 old, U16 operand) {
  return float_to_bf16(bf16_to_float(old) + bf16_to_float(operand));
}
template <typename Format, bool Max>
U16 extreme_half(U16 old, U16 operand) {
  return Format::write(extreme<Max>(Format::read(old, {}), Format::read(operand, {})), {});
}
template <auto Update>
U32 on_pairs(U32 old, U32 operand) {
  return U32{Update(old >> 16, operand >> 16)} << 16 | Update(U16(old), U16(operand));
}

struct Atomic {
  std::string_view operation;
  Type type;
  AtomicFunction function;
};

constexpr Atomic kAtomics[] = {
    {"add", Type::u32, modify<U32, sum>},
    {"add", Type::s32, modify<U32, sum>},
    {"add", Type::u64, modify<U64, sum>},
    {"add", Type::s64, modify<U64, sum>},
    {"add", Type::f16, modify<U16, sum_f16>},
    {"add", Type::f16x2, modify<U32, on_pairs<sum_f16>>},
    {"add", Type::bf16, modify<U16, sum_bf16>},
    {"add", Type::bf16x2, modify<U32, on_pairs<sum_bf16>>},
    {"add", Type::f32, modify<float, sum32<Mode::kFtz>>},
    {"add", Type::f64, modify<double, sum64>},
    {"inc", Type::u32, modify<U32, increment>},
    {"dec", Type::u32, modify<U32, decrement>},
    {"min", Type::u32, modify<U32, lesser>},
    {"min", Type::s32, modify<S32, lesser>},
    {"min", Type::u64, modify<U64, lesser>},
    {"min", Type::s64, modify<S64, lesser>},
    {"max", Type::u32, modify<U32, greater>},
    {"max", Type::s32, modify<S32, greater>},
    {"max", Type::u64, modify<U64, greater>},
    {"max", Type::s64, modify<S64, greater>},
    {"min", Type::f16, modify<U16, extreme_half<F16, false>>},
    {"min", Type::f16x2, modify<U32, on_pairs<extreme_half<F16, false>>>},
    {"min", Type::bf16, modify<U16, extreme_half<Bf16, false>>},
    {"min", Type::bf16x2, modify<U32, on_pairs<extreme_half<Bf16, false>>>},
    {"max", Type::f16, modify<U16, extreme_half<F16, true>>},
    {"max", Type::f16x2, modify<U32, on_pairs<extreme_half<F16, true>>>},
    {"max", Type::bf16, modify<U16, extreme_half<Bf16, true>>},
    {"max", Type::bf16x2, modify<U32, on_pairs<extreme_half<Bf16, true>>>},
    {"and", Type::b32, modify<U32, both>},
    {"and", Type::b64, modify<U64, both>},
    {"or", Type::b32, modify<U32, either>},
    {"or", Type::b64, modify<U64, either>},
    {"xor", Type::b32, modify<U32, differing>},
    {"xor", Type::b64, modify<U64, differing>},
    {"exch", Type::b32, modify<U32, exchange>},
    {"exch", Type::b64, modify<U64, exchange>},
    {"cas", Type::b16, compare_and_swap<U16>},
    {"cas", Type::b32, compare_and_swap<U32>},
    {"cas", Type::b64, compare_and_swap<U64>},
};

}  // namespace
}  // namespace arithmetic

AtomicFunction atomic_function(std::string_view operation, ptx::Type type, ptx::Space space) {
  if (operation == "add" && space == ptx::Space::shared) {  // a loop round an ordinary addition
    if (type == ptx::Type::f32) return arithmetic::modify<float, arithmetic::sum32<0>>;
    if (type == ptx::Type::f64) return arithmetic::modify<double, arithmetic::shared_sum64>;
  }
  for (const arithmetic::Atomic& atomic : arithmetic::kAtomics) {
    if (atomic.operation == operation && atomic.type == type) return atomic.function;
  }
  return nullptr;
}

}  // namespace simtlm::isa
