// From coordinates to texels and their weights, as the CUDA C++ Programming Guide's appendix
// "Texture Fetching" lays down.
#include <algorithm>
#include <cmath>

#include "simtlm/isa/floats.hpp"
#include "texture/footprint.hpp"
#include "texture/objects.hpp"

namespace simtlm::isa {
namespace {

using Vector = std::array<float, 3>;

constexpr int kFractionBits = 8;
constexpr int kOne = 1 << kFractionBits;
constexpr std::int64_t kBorder = -1;

// Rounds down. What lies far outside any image stays there, and a NaN is 0.
std::int64_t floor_of(double value) {
  constexpr double kFar = 0x1p52;
  const double bounded = std::isnan(value) ? 0 : std::clamp(value, -kFar, kFar);
  const auto truncated = std::int64_t(bounded);
  return truncated - (double(truncated) > bounded ? 1 : 0);
}

std::int64_t fixed_point(float value) { return floor_of(double(value) * kOne + 0.5); }

std::int64_t resolve(std::int64_t index, std::int64_t size, AddressMode mode) {
  if (index >= 0 && index < size) return index;
  if (mode == AddressMode::border) return kBorder;
  if (mode == AddressMode::clamp) return index < 0 ? 0 : size - 1;
  const std::int64_t period = mode == AddressMode::wrap ? size : 2 * size;
  const std::int64_t phase = (index % period + period) % period;
  return phase < size ? phase : period - 1 - phase;
}

// The face of a cube that a direction points at.
class Face {
 public:
  explicit Face(const Vector& direction) : direction_(direction) {
    const float x = std::abs(direction[0]), y = std::abs(direction[1]), z = std::abs(direction[2]);
    const unsigned axis = x > y && x > z ? 0 : y > z ? 1 : 2;
    number_ = 2 * axis + (direction[axis] < 0 ? 1 : 0);
  }

  unsigned number() const { return number_; }
  Vector point() const {
    const auto [s, t, m] = turn(direction_);
    return {(s / m + 1) / 2, (t / m + 1) / 2, 0};
  }
  Vector derivative(const Vector& of_direction) const {
    const auto [s, t, m] = turn(direction_);
    const auto [ds, dt, dm] = turn(of_direction);
    return {(ds * m - s * dm) / (2 * m * m), (dt * m - t * dm) / (2 * m * m), 0};
  }

 private:
  // Along the face's two axes, and towards it.
  Vector turn(const Vector& vector) const {
    const auto [x, y, z] = vector;
    const std::array<Vector, 6> faces = {
        {{-z, -y, x}, {z, -y, -x}, {x, z, y}, {x, -z, -y}, {x, -y, z}, {-x, -y, -z}}};
    return faces[number_];
  }

  Vector direction_;
  unsigned number_;
};

class Planner {
 public:
  Planner(const Frame& frame, const Operand* sources, TextureMode mode, const Texture& texture,
          Footprint& footprint)
      : mode_(mode), texture_(texture), sampler_(texture.sampler), taps_(footprint.taps.data()) {
    for (unsigned i = place::kLayer; i < place::kCount; ++i) {
      sources_[i] = frame.in<std::uint32_t>(sources[i]);
    }
  }

  template <unsigned kAxes>
  void add(LaneMask lanes) {
    if (mode_.integers) {
      for (unsigned lane : SetBits(lanes)) add_exact(lane);
      return;
    }
    if (!sampler_.linear && !mode_.gathers && !mode_.cube && mode_.detail == TextureMode::base) {
      lanes &= ~add_nearest_inside<kAxes>(lanes);
    }
    for (unsigned lane : SetBits(lanes)) add_sampled<kAxes>(lane);
  }

 private:
  // No sampler applies, and what lies outside the texture reads as 0.
  void add_exact(unsigned lane) {
    const std::uint32_t level = sources_[place::kDetail][lane];
    if (level >= texture_.levels.size()) return;
    const Image& image = texture_.levels[level];
    std::array<std::uint32_t, 3> at = {0, 0, sources_[place::kLayer][lane]};
    for (unsigned axis = 0; axis < mode_.axes; ++axis) {
      at[axis] = sources_[place::kPoint + axis][lane] + offset(axis, lane);
    }
    if (at[0] >= image.size[0] || at[1] >= image.size[1] || at[2] >= image.size[2]) return;
    taps_[0].fetched |= bit(lane);
    taps_[0].address[lane] =
        start_of_row(image, at[1], at[2]) + std::uint64_t{at[0]} * texture_.format.bytes();
  }

  // The commonest fetch, in loops without branches. Returns the lanes that it could serve.
  template <unsigned kAxes>
  LaneMask add_nearest_inside(LaneMask lanes) {
    const Image& image = texture_.levels[0];
    const std::array<std::uint64_t, 3> pitches = {texture_.format.bytes(), image.row_pitch,
                                                  image.slice_pitch()};
    Lanes<std::uint64_t> address;
    Lanes<std::uint32_t> outside;
    for (unsigned lane = 0; lane < kWarpSize; ++lane) {
      const std::uint32_t layer = sources_[place::kLayer][lane];
      address[lane] = image.address + layer * pitches[2];
      outside[lane] = layer >= image.size[2];
    }
    for (unsigned axis = 0; axis < kAxes; ++axis) {
      const float factor = scale(image, axis), size = float(image.size[axis]);
      for (unsigned lane = 0; lane < kWarpSize; ++lane) {
        const float texels = bit_cast<float>(sources_[place::kPoint + axis][lane]) * factor;
        const bool inside = (texels >= 0) & (texels < size);
        address[lane] += std::uint32_t(std::int32_t(inside ? texels : 0)) * pitches[axis];
        outside[lane] |= sources_[place::kOffset + axis][lane] | (inside ? 0 : 1);
      }
    }
    LaneMask served = 0;
    for (unsigned lane : SetBits(lanes)) {
      taps_[0].address[lane] = address[lane];
      taps_[0].weight[lane] = 1;
      served |= LaneMask(outside[lane] == 0) << lane;
    }
    taps_[0].fetched |= served;
    return served;
  }

  template <unsigned kAxes>
  void add_sampled(unsigned lane) {
    Vector point = vector_at(place::kPoint, lane);
    const std::uint32_t slices = texture_.levels[0].size[2];
    std::uint32_t slice = sources_[place::kLayer][lane];
    if (mode_.cube) {
      const Face face(point);
      point = face.point();
      slice = 6 * std::min(slice, (slices - 1) / 6) + face.number();
    }
    const std::int64_t detail = mode_.detail == TextureMode::base ? 0 : level_of_detail(lane);
    const Image* level = &texture_.levels[detail >> kFractionBits];
    const float second = float(detail % kOne) / kOne;
    add_level<kAxes>(lane, level[0], point, slice, 1 - second, taps_);
    if (second != 0) add_level<kAxes>(lane, level[1], point, slice, second, taps_ + bit(kAxes));
  }

  // The two texels round a coordinate, and the weight of each.
  struct Span {
    std::array<std::int64_t, 2> index;
    std::array<float, 2> weight;
  };

  Vector vector_at(unsigned first, unsigned lane) const {
    return {bit_cast<float>(sources_[first][lane]), bit_cast<float>(sources_[first + 1][lane]),
            bit_cast<float>(sources_[first + 2][lane])};
  }

  // It has four bits, with a sign.
  int offset(unsigned axis, unsigned lane) const {
    return int((sources_[place::kOffset + axis][lane] + 8) % 16) - 8;
  }

  float scale(const Image& image, unsigned axis) const {
    return sampler_.normalised_coordinates || mode_.cube ? float(image.size[axis]) : 1;
  }

  float squared_texels(unsigned first, unsigned lane) const {
    Vector step = vector_at(first, lane);
    if (mode_.cube) step = Face(vector_at(place::kPoint, lane)).derivative(step);
    float sum = 0;
    for (unsigned axis = 0; axis < mode_.axes; ++axis) {
      const float texels = step[axis] * scale(texture_.levels[0], axis);
      sum += texels * texels;
    }
    return sum;
  }

  // In fixed point.
  std::int64_t level_of_detail(unsigned lane) const {
    float level = bit_cast<float>(sources_[place::kDetail][lane]);
    if (mode_.detail == TextureMode::gradients) {
      level = float(std::log2(double(std::max(squared_texels(place::kDetail, lane),
                                              squared_texels(place::kGradientY, lane)))) /
                    2);
    }
    level = std::max(std::min(level + sampler_.level_bias, sampler_.greatest_level),
                     sampler_.least_level);
    const std::int64_t fixed =
        std::clamp<std::int64_t>(fixed_point(level), 0, (texture_.levels.size() - 1) * kOne);
    return sampler_.linear_between_levels ? fixed : (fixed + kOne / 2) / kOne * kOne;
  }

  Span span_along(unsigned axis, unsigned lane, const Image& image, float coordinate) const {
    const float texels = coordinate * scale(image, axis);
    const auto find = [&](std::int64_t index) {
      return resolve(index + offset(axis, lane), image.size[axis], sampler_.modes[axis]);
    };
    if (!sampler_.linear && !mode_.gathers) return {{find(floor_of(texels)), 0}, {1, 0}};
    const std::int64_t fixed = fixed_point(texels) - kOne / 2;
    const std::int64_t index = fixed >> kFractionBits;
    const float fraction = float(fixed & (kOne - 1)) / kOne;
    return {{find(index), find(index + 1)}, {1 - fraction, fraction}};
  }

  template <unsigned kAxes>
  void add_level(unsigned lane, const Image& image, const Vector& point, std::uint32_t slice,
                 float share, Footprint::Tap* taps) const {
    std::array<Span, kAxes> spans;
    for (unsigned axis = 0; axis < kAxes; ++axis) {
      spans[axis] = span_along(axis, lane, image, point[axis]);
    }
    const unsigned count = sampler_.linear || mode_.gathers ? bit(kAxes) : 1;
    for (unsigned n = 0; n < count; ++n) {
      std::array<std::int64_t, 3> at = {0, 0, std::min(slice, image.size[2] - 1)};
      float weight = share;
      for (unsigned axis = 0; axis < kAxes; ++axis) {
        at[axis] = spans[axis].index[(n >> axis) & 1];
        weight *= spans[axis].weight[(n >> axis) & 1];
      }
      if (weight == 0 && !mode_.gathers) continue;
      Footprint::Tap& tap = taps[n];
      tap.weight[lane] = weight;
      if ((at[0] | at[1] | at[2]) == kBorder) {
        tap.border |= bit(lane);
      } else {
        tap.fetched |= bit(lane);
        tap.address[lane] = start_of_row(image, at[1], at[2]) + at[0] * texture_.format.bytes();
      }
    }
  }

  TextureMode mode_;
  const Texture& texture_;
  const Sampler& sampler_;
  Footprint::Tap* taps_;
  std::array<const std::uint32_t*, place::kCount> sources_{};
};

}  // namespace

void plan_group(const Frame& frame, const Operand* sources, TextureMode mode,
                const Footprint::Group& group, Footprint& footprint) {
  Planner planner(frame, sources, mode, *group.texture, footprint);
  constexpr std::array kByAxes = {&Planner::add<1>, &Planner::add<2>, &Planner::add<3>};
  (planner.*kByAxes[mode.axes - 1])(group.lanes);
}

}  // namespace simtlm::isa
