// Makes handlers of functions that compute one lane. A function's parameters are the sources, and
// then a Mode if it wants one; it returns the result, or a pair or array of them. A bool is a
// predicate.
#pragma once

#include <array>
#include <type_traits>
#include <utility>

#include "arithmetic/form.hpp"
#include "arithmetic/hosts.hpp"
#include "simtlm/base/bits.hpp"
#include "simtlm/isa/floats.hpp"

namespace simtlm::isa::arithmetic {

template <typename T>
using Stored = std::conditional_t<sizeof(T) == 8, U64, U32>;

template <typename T>
constexpr Signature kStorageOf = Signature(std::is_same_v<T, Mode>   ? Storage::none
                                           : std::is_same_v<T, bool> ? Storage::predicate
                                           : sizeof(T) == 8          ? Storage::wide
                                                                     : Storage::narrow);

template <typename T>
struct Source {
  const Stored<T>* values;

  Source(const MicroOp& op, const Frame& frame, unsigned results, unsigned index)
      : values(frame.in<Stored<T>>(op.operands[results + index])) {}
  T operator[](unsigned lane) const {
    if constexpr (std::is_floating_point_v<T>) {
      return bit_cast<T>(values[lane]);
    } else {
      return T(values[lane]);
    }
  }
};

template <>
struct Source<bool> {
  LaneMask mask;

  Source(const MicroOp& op, const Frame& frame, unsigned results, unsigned index)
      : mask(*frame.in<LaneMask>(op.operands[results + index]) ^
             Mode{op.mode}.mask(1U << (Mode::kInvertedShift + index))) {}
  bool operator[](unsigned lane) const { return (mask & kLaneBits<U32>[lane]) != 0; }
};

template <>
struct Source<Mode> {
  Mode mode;

  Source(const MicroOp& op, const Frame&, unsigned, unsigned) : mode{op.mode} {}
  Mode operator[](unsigned) const { return mode; }
};

inline void merge_predicate(LaneMask* out, LaneMask value, LaneMask lanes) {
  *out = (*out & ~lanes) | (value & lanes);
}

// Holds results until every source has been read, since they may share registers.
template <typename T>
struct Results {
  static constexpr unsigned kCount = 1;
  static constexpr Signature kSignature = kStorageOf<T>;
  alignas(64) Stored<T> values[kWarpSize];

  void set(unsigned lane, T value) {
    if constexpr (std::is_same_v<T, bool>) {
      values[lane] = value ? ~0U : 0;
    } else if constexpr (std::is_floating_point_v<T>) {
      values[lane] = bit_cast<Stored<T>>(value);
    } else {
      values[lane] = Stored<T>(value);
    }
  }
  template <typename Host>
  void commit(const Operand* operand, const Frame& frame, LaneMask lanes) const {
    if constexpr (std::is_same_v<T, bool>) {
      merge_predicate(frame.out<LaneMask>(*operand), Host::pack(values), lanes);
    } else {
      Host::store(frame.out<Stored<T>>(*operand), values, lanes);
    }
  }
};

template <typename A, typename B>
struct Results<std::pair<A, B>> {
  static constexpr unsigned kCount = 2;
  static constexpr Signature kSignature = kStorageOf<A> | kStorageOf<B> << 2;
  Results<A> first;
  Results<B> second;

  void set(unsigned lane, const std::pair<A, B>& value) {
    first.set(lane, value.first);
    second.set(lane, value.second);
  }
  template <typename Host>
  void commit(const Operand* operands, const Frame& frame, LaneMask lanes) const {
    first.template commit<Host>(operands, frame, lanes);
    second.template commit<Host>(operands + 1, frame, lanes);
  }
};

template <typename T>
struct Results<std::array<T, 4>> {
  static constexpr unsigned kCount = 4;
  static constexpr Signature kSignature = kStorageOf<T> * 0b01010101;
  Results<T> parts[kCount];

  void set(unsigned lane, const std::array<T, kCount>& value) {
    for (unsigned i = 0; i < kCount; ++i) parts[i].set(lane, value[i]);
  }
  template <typename Host>
  void commit(const Operand* operands, const Frame& frame, LaneMask lanes) const {
    for (unsigned i = 0; i < kCount; ++i)
      parts[i].template commit<Host>(operands + i, frame, lanes);
  }
};

template <typename R, typename... Parameters>
constexpr auto indices_of(R (*)(Parameters...)) {
  return std::index_sequence_for<Parameters...>();
}

template <auto Function, typename = decltype(Function), typename = decltype(indices_of(Function))>
struct Lanewise;

template <auto Function, typename R, typename... Parameters, std::size_t... Index>
struct Lanewise<Function, R (*)(Parameters...), std::index_sequence<Index...>> {
  static constexpr unsigned kResults = Results<R>::kCount;
  static constexpr Signature kSignature =
      (Results<R>::kSignature | ... | (kStorageOf<Parameters> << (2 * (kResults + Index))));

  template <typename Host>
  [[gnu::always_inline]] static void apply(const MicroOp& op, const Frame& frame, LaneMask lanes) {
    Results<R> results;
    compute_all(results, Source<Parameters>(op, frame, kResults, Index)...);
    results.template commit<Host>(op.operands, frame, lanes);
  }

  static void apply_to_active(const MicroOp& op, const Frame& frame, LaneMask lanes) {
    Results<R> results{};
    compute_active(results, lanes, Source<Parameters>(op, frame, kResults, Index)...);
    results.template commit<Baseline>(op.operands, frame, lanes);
  }

 private:
  [[gnu::always_inline]] static void compute_all(Results<R>& results,
                                                 Source<Parameters>... sources) {
#ifndef __clang__
#pragma GCC unroll 4  // after vectorising, so that the results stay in the host's registers
#endif
    for (unsigned lane = 0; lane < kWarpSize; ++lane) results.set(lane, Function(sources[lane]...));
  }

  static void compute_active(Results<R>& results, LaneMask lanes, Source<Parameters>... sources) {
    for (const unsigned lane : SetBits(lanes)) results.set(lane, Function(sources[lane]...));
  }
};

// For common instructions: vector code for each host. The function should not branch, and sees
// whatever the inactive lanes hold.
template <auto Function>
constexpr Handlers simd = {{Baseline::run<Lanewise<Function>>, Avx2::run<Lanewise<Function>>,
                            Avx512::run<Lanewise<Function>>},
                           Lanewise<Function>::kSignature};

constexpr Handlers on_every_host(Handler handler, Signature signature) {
  return {{handler, handler, handler}, signature};
}

// For rare instructions: one loop over the active lanes, which is quick to compile.
template <auto Function>
constexpr Handlers scalar = on_every_host(Lanewise<Function>::apply_to_active,
                                          Lanewise<Function>::kSignature);

}  // namespace simtlm::isa::arithmetic
