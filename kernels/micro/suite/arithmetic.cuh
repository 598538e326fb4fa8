// Latency and throughput of each class of instruction.
#pragma once

#include "suite.cuh"

// An operation gives a chain's next value from its last two, `x` and `y`, and a constant `k`. Using
// each value twice keeps the compiler from merging steps. Values stay finite, and most keep
// changing, as a real program's do, which matters for power.
template <typename T, int kSteps = 128>
struct Operation {
  using Type = T;
  static constexpr int kUnroll = kSteps;
  __device__ static T seed(uint32_t n) {
    if constexpr (std::is_integral_v<T>) return n * 0x9E3779B9u >> 12 | 1;
    if constexpr (sizeof(T) == 4) return __uint_as_float(0x3F800000 | n * 0x9E3779B9u >> 10);
    return __hiloint2double(0x3FF00000 | n * 0x9E3779B9u >> 13, n * 0x85EBCA6Bu);
  }
};

#define OPERATION(Name, T, unroll, letter, instruction)                                 \
  struct Name : Operation<T, unroll> {                                                  \
    __device__ static T next(T x, T y, T k) {                                           \
      T result;                                                                         \
      asm volatile(instruction : "=" letter(result) : letter(x), letter(y), letter(k)); \
      return result;                                                                    \
    }                                                                                   \
  }

// clang-format off
OPERATION(IntAdd,     uint32_t, 128, "r", "add.u32 %0, %1, %2;");
OPERATION(IntLogic,   uint32_t, 128, "r", "lop3.b32 %0, %1, %2, %3, 0x96;");
OPERATION(IntShift,   uint32_t, 128, "r", "shf.l.wrap.b32 %0, %1, %2, %3;");
OPERATION(IntMul,     uint32_t, 128, "r", "mul.lo.u32 %0, %1, %2;");
OPERATION(IntMad,     uint32_t, 128, "r", "mad.lo.u32 %0, %1, %3, %2;");
OPERATION(IntPopc,    uint32_t, 128, "r", "popc.b32 %0, %1;");
OPERATION(IntDiv,     uint32_t,   8, "r", "div.u32 %0, 0x7654321F, %1;");
OPERATION(FloatAdd,   float,    128, "f", "sub.rn.f32 %0, %1, %2;");
OPERATION(FloatFma,   float,    128, "f", "{.reg .f32 t; neg.f32 t, %2; fma.rn.f32 %0, %1, %3, t;}");
OPERATION(FloatDiv,   float,      8, "f", "div.rn.f32 %0, %3, %1;");
OPERATION(FloatSqrt,  float,      8, "f", "sqrt.rn.f32 %0, %1;");
OPERATION(DoubleAdd,  double,   128, "d", "sub.rn.f64 %0, %1, %2;");
OPERATION(DoubleFma,  double,   128, "d", "{.reg .f64 t; neg.f64 t, %2; fma.rn.f64 %0, %1, %3, t;}");
OPERATION(DoubleDiv,  double,     8, "d", "div.rn.f64 %0, %3, %1;");
OPERATION(DoubleSqrt, double,     8, "d", "sqrt.rn.f64 %0, %1;");
OPERATION(HalfFma,    uint32_t, 128, "r", "{.reg .b32 c; mov.b32 c, 0xBF80BF33; fma.rn.f16x2 %0, %1, %1, c;}");
OPERATION(SfuRsqrt,   float,    128, "f", "rsqrt.approx.ftz.f32 %0, %1;");
OPERATION(ToInt,      uint32_t, 128, "r", "{.reg .f32 t; mov.b32 t, %1; cvt.rzi.s32.f32 %0, t;}");
OPERATION(ToFloat,    float,    128, "f", "{.reg .s32 t; mov.b32 t, %1; cvt.rn.f32.s32 %0, t;}");
OPERATION(Shuffle,    uint32_t, 128, "r", "shfl.sync.bfly.b32 %0, %1, %3, 31, 0xffffffff;");
OPERATION(LoopTrip,   uint32_t,   1, "r", "add.u32 %0, %1, %3;");
// clang-format on

template <typename Op, int kChains>
struct Chains : Body {
  using T = typename Op::Type;
  static constexpr bool kMayIdleLanes = !std::is_same_v<Op, Shuffle>;
  static constexpr int kWork = Op::kUnroll;
  T x[kChains], y[kChains], k;

  __device__ explicit Chains(const Arguments& arguments) {
    const uint32_t thread = (blockIdx.x * blockDim.x + threadIdx.x + arguments.one) * 16;
    k = Op::seed(thread);
    for (int chain = 0; chain < kChains; ++chain) {
      x[chain] = Op::seed(thread + chain + 1);
      y[chain] = Op::seed(thread + chain + 8);
    }
  }
  __device__ void iterate() {
#pragma unroll
    for (int step = 0; step < kWork; ++step) {
      const int chain = step % kChains;
      const T next = Op::next(x[chain], y[chain], k);
      y[chain] = x[chain];
      x[chain] = next;
    }
  }
  __device__ uint32_t result() const {
    uint32_t all = 0;
    for (const T& last : x) {
      uint32_t bits;
      memcpy(&bits, &last, sizeof bits);
      all ^= bits;
    }
    return all;
  }
};

// D += A x B, for 16x16 matrices of halves and sums in single precision.
template <int kChains>
struct Matrices : Body {
  static constexpr int kUnroll = 16;
  static constexpr int kWork = kUnroll;
  uint32_t a[4];
  float d[kChains][8];

  __device__ explicit Matrices(const Arguments& arguments) {
    for (int i = 0; i < 4; ++i) {
      a[i] = ((threadIdx.x * 4 + i + arguments.one) * 0x9E3779B9u & 0x87FF87FF) | 0x30003000;
    }
    for (int i = 0; i < kChains * 8; ++i) d[i / 8][i % 8] = __uint_as_float(a[i % 4] + i);
  }
  __device__ void iterate() {
#pragma unroll
    for (int step = 0; step < kUnroll; ++step) {
      float* s = d[step % kChains];
      asm volatile(
          "wmma.mma.sync.aligned.row.col.m16n16k16.f32.f32 {%0,%1,%2,%3,%4,%5,%6,%7}, "
          "{%8,%9,%10,%11,%8,%9,%10,%11}, {%8,%9,%10,%11,%8,%9,%10,%11}, "
          "{%0,%1,%2,%3,%4,%5,%6,%7};"
          : "+f"(s[0]), "+f"(s[1]), "+f"(s[2]), "+f"(s[3]), "+f"(s[4]), "+f"(s[5]), "+f"(s[6]),
            "+f"(s[7])
          : "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]));
    }
  }
  __device__ uint32_t result() const {
    uint32_t all = 0;
    for (int i = 0; i < kChains * 8; ++i) all ^= __float_as_uint(d[i / 8][i % 8]);
    return all;
  }
};

struct InstructionClass {
  std::string name;
  int least_capability;
  Loop dependent, independent;
};

template <typename Op>
InstructionClass instruction_class(const char* name, int least_capability = 10) {
  return {name, least_capability, loop_of<Chains<Op, 1>>(1),
          loop_of<Chains<Op, std::min(4, Op::kUnroll)>>(kWarp)};
}

inline std::vector<InstructionClass> instruction_classes() {
  return {
      instruction_class<IntAdd>("int.add"),
      instruction_class<IntLogic>("int.logic"),
      instruction_class<IntShift>("int.shift"),
      instruction_class<IntMul>("int.mul"),
      instruction_class<IntMad>("int.mad"),
      instruction_class<IntPopc>("int.popc"),
      instruction_class<IntDiv>("int.div"),
      instruction_class<FloatAdd>("fp32.add"),
      instruction_class<FloatFma>("fp32.fma"),
      instruction_class<FloatDiv>("fp32.div"),
      instruction_class<FloatSqrt>("fp32.sqrt"),
      instruction_class<DoubleAdd>("fp64.add", 13),
      instruction_class<DoubleFma>("fp64.fma", 13),
      instruction_class<DoubleDiv>("fp64.div", 13),
      instruction_class<DoubleSqrt>("fp64.sqrt", 13),
      instruction_class<HalfFma>("half.fma", 53),
      instruction_class<SfuRsqrt>("sfu.rsqrt"),
      instruction_class<ToInt>("convert.to_int"),
      instruction_class<ToFloat>("convert.to_float"),
      instruction_class<Shuffle>("shuffle", 30),
      instruction_class<LoopTrip>("branch.loop"),
      {"tensor.wmma", 70, loop_of<Matrices<1>>(1), loop_of<Matrices<2>>(kWarp)},
  };
}

inline void measure_arithmetic(Suite& suite) {
  for (const auto& [name, least_capability, dependent, independent] : instruction_classes()) {
    if (suite.wants(name + ".latency", least_capability)) {
      suite.latency(name + ".latency", "", dependent);
    }
    if (suite.wants(name + ".throughput", least_capability)) {
      suite.throughput_against_warps(name + ".throughput", independent, "lanes/cycle");
    }
  }
}
