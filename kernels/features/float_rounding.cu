// Evaluates float and double arithmetic and conversions in all four IEEE rounding modes.
// Stresses bit-exact rounding, signed zeros, denormals, infinities, NaNs and saturation;
// the reference is the host's own arithmetic under fesetround.
#include <cfenv>
#include <limits>

#include "../check.cuh"

using u64 = unsigned long long;

struct Operands {
  float a, b, c;
  double x, y, z;
  long long k;
};

// C++ leaves out-of-range conversions undefined, but PTX's cvt saturates, so it is used directly.
#define DEFINE_CONVERSIONS(mode)                                       \
  __device__ int to_s32_##mode(float value) {                          \
    int result;                                                        \
    asm("cvt." #mode "i.s32.f32 %0, %1;" : "=r"(result) : "f"(value)); \
    return result;                                                     \
  }                                                                    \
  __device__ unsigned to_u32_##mode(float value) {                     \
    unsigned result;                                                   \
    asm("cvt." #mode "i.u32.f32 %0, %1;" : "=r"(result) : "f"(value)); \
    return result;                                                     \
  }                                                                    \
  __device__ long long to_s64_##mode(double value) {                   \
    long long result;                                                  \
    asm("cvt." #mode "i.s64.f64 %0, %1;" : "=l"(result) : "d"(value)); \
    return result;                                                     \
  }
DEFINE_CONVERSIONS(rn)
DEFINE_CONVERSIONS(rz)
DEFINE_CONVERSIONS(rp)
DEFINE_CONVERSIONS(rm)

// Rounds in the current mode and clamps to the range of Int.
template <typename Int>
static Int saturate(long double value, Int if_nan) {
  using Limits = std::numeric_limits<Int>;
  if (std::isnan(value)) return if_nan;
  return Int(std::clamp<long double>(std::nearbyint(value), Limits::min(), Limits::max()));
}

// X(host rounding mode, device expression, host expression); `in` is an Operands.
#define CASES_IN_MODE(X, fe, mode, ptx_mode)                         \
  X(fe, __fadd_##mode(in.a, in.b), in.a + in.b)                      \
  X(fe, __fsub_##mode(in.a, in.b), in.a - in.b)                      \
  X(fe, __fmul_##mode(in.a, in.b), in.a* in.b)                       \
  X(fe, __fmaf_##mode(in.a, in.b, in.c), std::fma(in.a, in.b, in.c)) \
  X(fe, __fdiv_##mode(in.a, in.b), in.a / in.b)                      \
  X(fe, __frcp_##mode(in.a), 1.0f / in.a)                            \
  X(fe, __fsqrt_##mode(in.a), std::sqrt(in.a))                       \
  X(fe, __dadd_##mode(in.x, in.y), in.x + in.y)                      \
  X(fe, __dmul_##mode(in.x, in.y), in.x* in.y)                       \
  X(fe, __fma_##mode(in.x, in.y, in.z), std::fma(in.x, in.y, in.z))  \
  X(fe, __ddiv_##mode(in.x, in.y), in.x / in.y)                      \
  X(fe, __dsqrt_##mode(in.x), std::sqrt(in.x))                       \
  X(fe, __double2float_##mode(in.x), float(in.x))                    \
  X(fe, __int2float_##mode(int(in.k)), float(int(in.k)))             \
  X(fe, __uint2float_##mode(unsigned(in.k)), float(unsigned(in.k)))  \
  X(fe, __ll2float_##mode(in.k), float(in.k))                        \
  X(fe, __ll2double_##mode(in.k), double(in.k))                      \
  X(fe, to_s32_##ptx_mode(in.a), saturate<int>(in.a, 0))             \
  X(fe, to_u32_##ptx_mode(in.a), saturate<unsigned>(in.a, 0))        \
  X(fe, to_s64_##ptx_mode(in.x), saturate<long long>(in.x, INT64_MIN))

#define CASES(X)                                                                        \
  CASES_IN_MODE(X, FE_TONEAREST, rn, rn)                                                \
  CASES_IN_MODE(X, FE_TOWARDZERO, rz, rz)                                               \
  CASES_IN_MODE(X, FE_UPWARD, ru, rp)                                                   \
  CASES_IN_MODE(X, FE_DOWNWARD, rd, rm)                                                 \
  X(FE_TONEAREST, double(in.a), double(in.a))                                           \
  X(FE_TONEAREST, rintf(in.a), std::nearbyint(in.a))                                    \
  X(FE_TONEAREST, floorf(in.a), std::floor(in.a))                                       \
  X(FE_TONEAREST, __saturatef(in.a) + 1, (in.a > 0 ? std::fmin(in.a, 1.0f) : 0.0f) + 1) \
  X(FE_TONEAREST, !(in.a >= in.b), !(in.a >= in.b))

// A result's bit pattern; all NaNs count as one, as their payloads are unspecified.
template <typename T>
__host__ __device__ u64 bits(T value) {
  if constexpr (std::is_floating_point_v<T>) {
    std::conditional_t<sizeof(T) == 4, uint32_t, u64> pattern;
    memcpy(&pattern, &value, sizeof value);
    return value != value ? ~0ull : pattern;
  } else {
    return u64(value);
  }
}

#define COUNT(fe, device, host) +1
constexpr int kCases = CASES(COUNT);

__global__ void evaluate(const Operands* operands, u64* out) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  const Operands in = operands[i];
  out += i * kCases;
#define STORE(fe, device, host) *out++ = bits(device);
  CASES(STORE)
}

template <typename T>
static std::vector<T> edge_values() {
  using Limits = std::numeric_limits<T>;
  return {0,
          -T(0),
          1,
          -1,
          1 + Limits::epsilon(),
          Limits::epsilon() / 2,
          2.5,
          -3.5,
          0x1p31,
          0x1p63,
          Limits::min(),
          -3 * Limits::denorm_min(),
          Limits::max(),
          Limits::infinity(),
          -Limits::infinity(),
          Limits::quiet_NaN()};
}

int main() {
  const int n = 512, block = 64;
  const std::vector<float> f = edge_values<float>();
  const std::vector<double> d = edge_values<double>();
  Rng rng;
  std::vector<Operands> operands;
  for (size_t i = 0; i < f.size(); ++i)
    for (size_t j = 0; j < f.size(); ++j) {
      const size_t k = (i + 3 * j) % f.size();
      operands.push_back({f[i], f[j], f[k], d[i], d[j], d[k], (1ll << 4 * i) + (long long)j - 8});
    }
  const auto random = [&] {
    const double mantissa = double(int64_t(rng.next64())) * 0x1p-63;
    return std::ldexp(mantissa, rng.between(-12, 36));
  };
  while (operands.size() < n) {
    const double x = random(), y = random();
    const bool cancel = operands.size() % 2 != 0;  // leaves only what an unfused multiply loses
    const double z = cancel ? -x * y : random();
    operands.push_back({float(x), float(y), float(z), x, y, z, (long long)rng.next64()});
  }

  DeviceArray<Operands> d_operands(operands);
  DeviceArray<u64> d_out(n * kCases);
  evaluate<<<n / block, block>>>(d_operands, d_out);
  CUDA_SYNC();

  const std::vector<u64> out = d_out.to_host();
  const u64* got = out.data();
  for (int i = 0; i < n; ++i) {
    // Volatile operands and results pin each evaluation between its two mode switches.
    const volatile Operands& in = operands[i];
    volatile u64 want;
#define COMPARE(fe, device, host)                                                               \
  std::fesetround(fe);                                                                          \
  want = bits(host);                                                                            \
  std::fesetround(FE_TONEAREST);                                                                \
  if (*got != want) fail("%s on operands %d is %#llx, expected %#llx", #device, i, *got, want); \
  ++got;
    CASES(COMPARE)
  }
  return pass();
}
