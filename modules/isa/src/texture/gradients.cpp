// From derivatives to a level of detail. A card estimates lengths without a square root, in
// floating point with ten significant bits.
#include "texture/gradients.hpp"

#include <algorithm>
#include <cmath>
#include <functional>

#include "simtlm/base/bits.hpp"
#include "simtlm/isa/floats.hpp"

namespace simtlm::isa {
namespace {

using Step = std::array<double, 3>;  // in texels

constexpr int kBits = 10;
// What a product gains before it is cut, in eighths of its last place.
enum Rounding { nearest = 4, up = 7 };

double cut(double value) {
  return bit_cast<double>(bit_cast<std::uint64_t>(value) & ~std::uint64_t{0} << (53 - kBits));
}

// Each partial product keeps three bits below the last place.
double times(double value, std::uint32_t factor, Rounding rounding) {
  int exponent = 0;
  const int significand = int(std::abs(std::frexp(value, &exponent)) * (1 << kBits));
  const int top = std::ilogb(factor);
  int eighths = rounding;
  for (unsigned place : SetBits(factor)) eighths += 8 * significand >> (top - place);
  return std::copysign(cut(std::ldexp(eighths >> 3, exponent - kBits + top)), value);
}

// The lesser keeps one bit below the last place of the greater.
double plus(double a, double b) {
  if (a == 0 || b == 0) return a + b;
  const double unit = std::ldexp(1, std::max(std::ilogb(a), std::ilogb(b)) - kBits);
  return cut((std::trunc(a / unit) + std::trunc(b / unit)) * unit);
}

// The longest side, 11/32 of the next and 1/4 of the last; then `sixteenths` of all that.
double length(Step step, std::uint32_t sixteenths) {
  for (double& side : step) side = std::abs(side);
  std::sort(step.begin(), step.end(), std::greater<>());
  return times(step[0], sixteenths, nearest) / 16 + times(step[1], 11 * sixteenths, nearest) / 512 +
         times(step[2], sixteenths, nearest) / 64;
}

// In 256ths, from eight bits of the fraction. Each stands for about the middle of its interval.
int logarithm(double value) {
  int exponent = 0;
  const int fraction = int(std::frexp(value, &exponent) * 512) - 256;
  const auto part = int(std::lround(256 * std::log2(1 + (fraction + 15.0 / 32) / 256)));
  return 256 * (exponent - 1) + (fraction == 0 ? 0 : std::min(part, 255));
}

double in_texels(float derivative, std::uint32_t scale) {
  constexpr float kHuge = 0x1p60F;
  if (std::isnan(derivative)) return 0;
  return times(std::clamp(derivative, -kHuge, kHuge), std::uint32_t(cut(scale)), up);
}

}  // namespace

int level_of_gradients(const Vector& along_x, const Vector& along_y,
                       const std::array<std::uint32_t, 3>& scale) {
  constexpr std::uint32_t kWhole = 16, kHalfRootTwo = 11;
  constexpr double kTiny = 0x1p-60;
  Step x{}, y{}, sum{}, difference{};
  for (unsigned axis = 0; axis < x.size(); ++axis) {
    x[axis] = in_texels(along_x[axis], scale[axis]);
    y[axis] = in_texels(along_y[axis], scale[axis]);
    sum[axis] = plus(x[axis], y[axis]);
    difference[axis] = plus(x[axis], -y[axis]);
  }
  return logarithm(std::max({length(x, kWhole), length(y, kWhole), length(sum, kHalfRootTwo),
                             length(difference, kHalfRootTwo), kTiny}));
}

}  // namespace simtlm::isa
