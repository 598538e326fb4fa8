// Evaluates double-precision math functions on ordinary, huge, tiny and non-finite arguments.
// Stresses libdevice's slow paths: table-driven argument reduction, calls and local memory.
#include <cfloat>

#include "../check.cuh"

// X(expression, the largest error in ulps that the CUDA programming guide lists)
// clang-format off
#define CASES(X)                                                                       \
  X(sin(x), 2) X(cos(x), 2) X(tan(x), 2) X(atan2(x, y), 2) X(exp(x), 1) X(expm1(x), 1) \
  X(log(x), 1) X(pow(x, y), 2) X(cbrt(x), 1) X(erf(x), 2) X(lgamma(fabs(x)), 4) X(fmod(y, x), 0)
// clang-format on

#define COUNT(expression, ulps) +1
constexpr int kCases = CASES(COUNT);

__global__ void evaluate(int n, const double* xs, const double* ys, double* out) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  const double x = xs[i], y = ys[i];
#define STORE(expression, ulps) out[i] = expression, out += n;
  CASES(STORE)
}

int main() {
  const int n = 256, block = 64;
  std::vector<double> xs = {0,      -0.0,    1,      -1,       0.5,       M_PI,  M_PI / 2,
                            709.5,  710,     -740,   1e15,     -1e22,     1e100, 1e300,
                            1e-300, DBL_MAX, 1e-310, INFINITY, -INFINITY, NAN};
  std::vector<double> ys;
  Rng rng;
  while (xs.size() < n) {
    const double mantissa = double(int64_t(rng.next64())) * 0x1p-63;
    xs.push_back(
        std::ldexp(mantissa, xs.size() < 3 * n / 4 ? rng.between(-4, 6) : rng.between(20, 900)));
  }
  // Whole exponents give negative bases a real power.
  for (int i = 0; i < n; ++i) ys.push_back(i % 2 != 0 ? rng.between(-5, 5) : rng.uniform(-8, 8));

  DeviceArray<double> d_xs(xs), d_ys(ys), d_out(n * kCases);
  evaluate<<<n / block, block>>>(n, d_xs, d_ys, d_out);
  CUDA_SYNC();

  // The reference is computed in long double; one more ulp covers rounding it to double.
  const std::vector<double> out = d_out.to_host();
  auto got = out.begin();
  std::vector<double> want(n);
#define COMPARE(expression, ulps)                                                               \
  for (int i = 0; i < n; ++i) {                                                                 \
    using namespace std;                                                                        \
    [[maybe_unused]] const long double x = xs[i], y = ys[i];                                    \
    want[i] = double(expression);                                                               \
  }                                                                                             \
  expect_close(#expression, std::vector<double>(got, got + n), want, (ulps + 1) * DBL_TRUE_MIN, \
               (ulps + 1) * DBL_EPSILON);                                                       \
  got += n;
  CASES(COMPARE)
  return pass();
}
