// nvcc: -arch=sm_80
// Converts to half and bfloat16 and computes in both, as scalars and as packed pairs.
// Stresses correctly rounded 16-bit arithmetic, including ties, denormals and overflow.
#include <cuda_bf16.h>
#include <cuda_fp16.h>

#include "../check.cuh"

struct Format {
  const char* name;
  int precision, min_exponent, max_exponent;

  // Rounds to the nearest value of the format, ties to even.
  long double round(long double value) const {
    if (value == 0 || !std::isfinite(value)) return value;
    const int last_place = std::max(std::ilogb(value), min_exponent) - precision + 1;
    const long double rounded =
        std::ldexp(std::nearbyint(std::ldexp(value, -last_place)), last_place);
    return std::fabs(rounded) >= std::ldexp(2.0L, max_exponent) ? rounded * INFINITY : rounded;
  }
};

// X(device expression, exact host expression); the pairs are p = (a, b), q = (b, c), r = (c, a).
#define CASES(X)                        \
  X(a, a)                               \
  X(__hneg(a), -a)                      \
  X(__habs(a), std::fabs(a))            \
  X(__hadd_rn(a, b), a + b)             \
  X(__hsub_rn(a, b), a - b)             \
  X(__hmul_rn(a, b), a* b)              \
  X(__hfma(a, b, c), a* b + c)          \
  X(__hmax(a, b), std::fmax(a, b))      \
  X(__hlt(a, b) ? a : c, a < b ? a : c) \
  X(__hadd2_rn(p, q).x, a + b)          \
  X(__hadd2_rn(p, q).y, b + c)          \
  X(__hmul2_rn(p, q).y, b* c)           \
  X(__hfma2(p, q, r).x, a* b + c)       \
  X(__hfma2(p, q, r).y, b* c + a)       \
  X(__lowhigh2highlow(p).x, b)

#define COUNT(device, host) +1
constexpr int kCases = CASES(COUNT);

template <typename Scalar, typename Pair>
__global__ void evaluate(const float* in, float* out) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  const Scalar a = in[3 * i], b = in[3 * i + 1], c = in[3 * i + 2];
  const Pair p(a, b), q(b, c), r(c, a);
  out += i * kCases;
#define STORE(device, host) *out++ = float(device);
  CASES(STORE)
}

template <typename Scalar, typename Pair>
static void check(const Format& format) {
  const int n = 512, block = 128;
  const float half_ulp = std::ldexp(1.0f, -format.precision);
  const float tiny = std::ldexp(3 * half_ulp, format.min_exponent);  // a tie between denormals
  const float huge = std::ldexp(1.5f, format.max_exponent);
  const float edges[] = {0, -1, 1 + half_ulp, 1 + 3 * half_ulp, tiny, huge, -INFINITY, NAN};
  std::vector<float> in;
  for (float a : edges)
    for (float b : edges) in.insert(in.end(), {a, b, 0.75f});
  // Within this range of exponents, a long double holds a * b + c exactly.
  for (Rng rng; in.size() < 3 * n;) {
    const float mantissa = rng.uniform(1, 2);
    const float magnitude = std::ldexp(mantissa, rng.between(-10, 8));
    in.push_back(rng.between(0, 1) ? magnitude : -magnitude);
  }

  DeviceArray<float> d_in(in), d_out(n * kCases);
  evaluate<Scalar, Pair><<<n / block, block>>>(d_in, d_out);
  CUDA_SYNC();

  std::vector<float> want;
  for (int i = 0; i < n; ++i) {
    const long double a = format.round(in[3 * i]), b = format.round(in[3 * i + 1]),
                      c = format.round(in[3 * i + 2]);
#define APPEND(device, host) want.push_back(float(format.round(host)));
    CASES(APPEND)
  }
  expect_close(format.name, d_out.to_host(), want, 0);
}

int main() {
  check<__half, __half2>({"half", 11, -14, 15});
  check<__nv_bfloat16, __nv_bfloat162>({"bfloat16", 8, -126, 127});
  return pass();
}
