// From coordinates to texels and their weights. The CUDA C++ Programming Guide's appendix "Texture
// Fetching" gives the outline; the precisions and roundings are those of an H100.
#include <algorithm>
#include <cmath>
#include <limits>

#include "simtlm/isa/floats.hpp"
#include "texture/footprint.hpp"
#include "texture/gradients.hpp"
#include "texture/objects.hpp"

namespace simtlm::isa {
namespace {

using Point = std::array<double, 3>;

constexpr int kOne = 1 << kWeightBits;
constexpr std::int64_t kBorder = -1;

std::int64_t floor_of(double value) {
  const auto truncated = std::int64_t(value);
  return truncated - (double(truncated) > value ? 1 : 0);
}

// NaNs and subnormals are 0, and what lies far outside any image stays there.
double tamed(float value) {
  constexpr float kFar = 0x1p30F;
  return std::abs(value) >= std::numeric_limits<float>::min() ? std::clamp(value, -kFar, kFar) : 0;
}

// In 256ths, towards zero.
int fixed_level(float level) { return int(std::clamp(tamed(level), -1024.0, 1024.0) * kOne); }

int part_of(int weight, int fraction) { return (weight * fraction + kOne / 2) >> kWeightBits; }

// A share is split along x and then along y, so that the parts add up to it exactly.
std::array<int, 4> split(int share, int x, int y) {
  const int right = part_of(share, x), left = share - right;
  const int nearest = part_of(left, kOne - y), farthest = part_of(right, y);
  return {nearest, right - farthest, left - nearest, farthest};
}

// How many bits of a normalised coordinate's fraction count. It is the same along every axis.
int coordinate_bits(const Image& image, unsigned axes) {
  const std::uint32_t across = std::max(image.size[0], image.size[1]);
  const std::uint32_t depth = axes == 3 ? image.size[2] : 1;
  return across > 65536 || depth > 16384 ? 23 : across > 8192 || depth > 2300 ? 22 : 21;
}

// In 512ths of a texel, rounded down.
std::int64_t position_of_normalised(double coordinate, std::int64_t size, int bits) {
  constexpr double kBeyondOffsets = 64;
  if (std::abs(coordinate) > kBeyondOffsets) {  // whole periods go, lest the product overflow
    coordinate = std::fmod(coordinate, 2) + std::copysign(kBeyondOffsets, coordinate);
  }
  return floor_of(coordinate * (1 << bits)) * size >> (bits - kWeightBits - 1);
}

std::int64_t resolve(std::int64_t index, std::int64_t size, AddressMode mode) {
  if (index >= 0 && index < size) return index;
  if (mode == AddressMode::border) return kBorder;
  if (mode == AddressMode::clamp) return index < 0 ? 0 : size - 1;
  const std::int64_t period = mode == AddressMode::wrap ? size : 2 * size;
  const std::int64_t phase = (index % period + period) % period;
  return phase < size ? phase : period - 1 - phase;
}

// The face of a cube that a direction points at. The direction is first scaled by a reciprocal.
class Face {
 public:
  explicit Face(const Vector& direction) : direction_(direction) {
    const auto size = [](float side) { return std::isnan(side) ? -1 : std::abs(side); };
    auto [x, y, z] = direction;
    const float inverse = 1 / std::max({size(x), size(y), size(z)});
    const Vector scaled = {x * inverse, y * inverse, z * inverse};
    x = size(scaled[0]), y = size(scaled[1]), z = size(scaled[2]);
    const unsigned axis = x > y && x > z ? 0 : y > z ? 1 : 2;
    number_ = 2 * axis + (scaled[axis] < 0 ? 1 : 0);
    turned_ = turn(scaled);
  }

  unsigned number() const { return number_; }
  Point point() const { return {(tamed(turned_[0]) + 1) / 2, (tamed(turned_[1]) + 1) / 2, 0}; }
  // How far the point moves in the face's plane when the direction does.
  Vector moved_by(const Vector& step) const {
    const auto [x, y, z] = direction_;
    const auto [s, t, m] = turn({x + step[0], y + step[1], z + step[2]});
    return {(s * (1 / m) - turned_[0]) / 2, (t * (1 / m) - turned_[1]) / 2, 0};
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
  Vector turned_;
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
    if (is_linear_memory()) return;
    const int base = base_level();
    if (!sampler_.linear && !mode_.gathers && !mode_.cube && mode_.detail == TextureMode::base &&
        base == 0) {
      lanes &= ~add_nearest_inside<kAxes>(lanes);
    }
    for (unsigned lane : SetBits(lanes)) {
      add_sampled<kAxes>(lane, mode_.detail == TextureMode::base ? base : level_of_detail(lane));
    }
  }

 private:
  // No sampler applies. What lies outside the texture reads as 0, unless `.level` clamps it.
  void add_exact(unsigned lane) {
    const std::uint32_t level = sources_[place::kDetail][lane];
    if (level >= texture_.levels.size()) return;
    const Image& image = texture_.levels[level];
    if (is_row_of_plane() && !is_linear_memory()) return;
    std::array<std::uint32_t, 3> at = {0, 0, sources_[place::kLayer][lane]};
    for (unsigned axis = 0; axis < mode_.axes; ++axis) {
      at[axis] = sources_[place::kPoint + axis][lane] + offset(axis, lane);
    }
    if (mode_.detail == TextureMode::level) {
      for (unsigned axis = 0; axis < mode_.axes; ++axis) {
        at[axis] = resolve(std::int32_t(at[axis]), image.size[axis], AddressMode::clamp);
      }
      at[2] = std::min(at[2], image.size[2] - 1);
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
      const float size = float(image.size[axis]), end = is_normalised() ? 1 : size;
      const float steps = is_normalised() ? float(1 << coordinate_bits(image, kAxes)) : 1;
      const double step = is_normalised() ? size / steps : 1;
      for (unsigned lane = 0; lane < kWarpSize; ++lane) {
        const auto coordinate = bit_cast<float>(sources_[place::kPoint + axis][lane]);
        const bool inside = (coordinate >= 0) & (coordinate < end);
        const auto texel = std::int32_t(std::int32_t(inside ? coordinate * steps : 0) * step);
        address[lane] += std::uint32_t(texel) * pitches[axis];
        outside[lane] |= sources_[place::kOffset + axis][lane] | (inside ? 0 : 1);
      }
    }
    LaneMask served = 0;
    for (unsigned lane : SetBits(lanes)) {
      taps_[0].address[lane] = address[lane];
      taps_[0].weight[lane] = kOne;
      served |= LaneMask(outside[lane] == 0) << lane;
    }
    taps_[0].fetched |= served;
    return served;
  }

  template <unsigned kAxes>
  void add_sampled(unsigned lane, int detail) {
    const Vector given = vector_at(place::kPoint, lane);
    Point point{};
    for (unsigned axis = 0; axis < kAxes; ++axis) point[axis] = tamed(given[axis]);
    const std::uint32_t slices = texture_.levels[0].size[2];
    std::uint32_t slice = sources_[place::kLayer][lane];
    if (mode_.cube) {
      const Face face(given);
      point = face.point();
      slice = 6 * std::min(slice, (slices - 1) / 6) + face.number();
    }
    const Image* level = &texture_.levels[detail / kOne];
    const int second = detail % kOne;
    add_level<kAxes>(lane, level[0], point, slice, kOne - second, taps_);
    if (second != 0) add_level<kAxes>(lane, level[1], point, slice, second, taps_ + bit(kAxes));
  }

  // The two texels round a coordinate, and how far it is towards the second.
  struct Span {
    std::array<std::int64_t, 2> index;
    int fraction;
  };

  Vector vector_at(unsigned first, unsigned lane) const {
    return {bit_cast<float>(sources_[first][lane]), bit_cast<float>(sources_[first + 1][lane]),
            bit_cast<float>(sources_[first + 2][lane])};
  }

  // It has a sign, and four bits, or six in a gather.
  int offset(unsigned axis, unsigned lane) const {
    const unsigned half = mode_.gathers ? 32 : 8;
    return int((sources_[place::kOffset + axis][lane] + half) & (2 * half - 1)) - int(half);
  }

  bool is_normalised() const { return sampler_.normalised_coordinates || mode_.cube; }
  // Only integer coordinates find its texels.
  bool is_linear_memory() const { return texture_.levels[0].row_pitch == 0; }
  // A card has no arrays of one dimension, but for layered ones. It samples a plane at y = 0.
  bool is_row_of_plane() const { return mode_.axes == 1 && texture_.layers == 0; }

  // Levels are in 256ths.
  int clamp_level(int level) const {
    level = std::min(level, fixed_level(sampler_.greatest_level));
    level = std::max(level, fixed_level(sampler_.least_level));
    return std::clamp<int>(level, 0, (texture_.levels.size() - 1) * kOne);
  }
  static int nearest_level(int level) { return (level + kOne / 2) / kOne * kOne; }

  // No bias applies. A card would blend two levels, but such a fetch has taps for only one.
  int base_level() const {
    return sampler_.least_level > 0 && !mode_.gathers ? nearest_level(clamp_level(0)) : 0;
  }

  int level_of_detail(unsigned lane) const {
    constexpr float kMostBias = 15;
    const int asked = mode_.detail == TextureMode::gradients
                          ? level_from_gradients(lane)
                          : fixed_level(bit_cast<float>(sources_[place::kDetail][lane]));
    const int level =
        clamp_level(asked + fixed_level(std::clamp(sampler_.level_bias, -kMostBias, kMostBias)));
    return sampler_.linear_between_levels ? level : nearest_level(level);
  }

  int level_from_gradients(unsigned lane) const {
    Vector along_x = vector_at(place::kDetail, lane), along_y = vector_at(place::kGradientY, lane);
    // In three dimensions a card steps to the neighbouring points, and subtracts.
    const Vector point = vector_at(place::kPoint, lane);
    for (Vector* step : {&along_x, &along_y}) {
      if (mode_.cube) *step = Face(point).moved_by(*step);
      for (unsigned axis = 0; axis < 3 && mode_.axes == 3; ++axis) {
        (*step)[axis] = (point[axis] + (*step)[axis]) - point[axis];
      }
    }
    return level_of_gradients(along_x, along_y,
                              is_normalised() ? texture_.levels[0].size : Image{}.size);
  }

  Span span_along(unsigned axis, unsigned lane, const Image& image, double coordinate) const {
    const std::int64_t size = image.size[axis];
    const AddressMode mode = sampler_.modes[axis];
    const std::int64_t position =
        2 * kOne * offset(axis, lane) +
        (is_normalised()
             ? position_of_normalised(coordinate, size, coordinate_bits(image, mode_.axes))
             : floor_of(coordinate * 2 * kOne));
    if (!sampler_.linear && !mode_.gathers) {
      return {{resolve(position >> (kWeightBits + 1), size, mode), 0}, 0};
    }
    std::int64_t fixed = ((position + 1) >> 1) - kOne / 2;
    if (mode == AddressMode::clamp && !mode_.gathers) {
      fixed = std::clamp<std::int64_t>(fixed, 0, (size - 1) * kOne);
    }
    const std::int64_t index = fixed >> kWeightBits;
    return {{resolve(index, size, mode), resolve(index + 1, size, mode)}, int(fixed & (kOne - 1))};
  }

  template <unsigned kAxes>
  void add_level(unsigned lane, const Image& image, const Point& point, std::uint32_t slice,
                 int share, Footprint::Tap* taps) const {
    std::array<Span, 3> spans{};
    spans[2].index[0] = std::min(slice, image.size[2] - 1);
    for (unsigned axis = 0; axis < kAxes; ++axis) {
      spans[axis] = span_along(axis, lane, image, point[axis]);
    }
    const auto& [x, y, z] = spans;
    const int near = part_of(share, kOne - z.fraction);
    if (near != 0) add_quad(lane, image, x, y, z.index[0], near, taps);
    if (near != share) add_quad(lane, image, x, y, z.index[1], share - near, taps + 4);
  }

  void add_quad(unsigned lane, const Image& image, const Span& x, const Span& y, std::int64_t slice,
                int share, Footprint::Tap* taps) const {
    const unsigned columns = x.fraction != 0 || mode_.gathers ? 2 : 1;
    const unsigned rows = y.fraction != 0 || mode_.gathers ? 2 : 1;
    const std::array<int, 4> weights =
        mode_.gathers ? std::array{kOne, kOne, kOne, kOne} : split(share, x.fraction, y.fraction);
    for (unsigned row = 0; row < rows; ++row) {
      for (unsigned column = 0; column < columns; ++column) {
        Footprint::Tap& tap = taps[2 * row + column];
        if ((x.index[column] | y.index[row] | slice) == kBorder) {
          tap.border |= bit(lane);
          tap.border_weight[lane] = weights[2 * row + column];
        } else {
          tap.fetched |= bit(lane);
          tap.weight[lane] = weights[2 * row + column];
          tap.address[lane] =
              start_of_row(image, y.index[row], slice) + x.index[column] * texture_.format.bytes();
        }
      }
    }
    if (is_row_of_plane() && sampler_.linear && sampler_.modes[1] == AddressMode::border) {
      const std::array<int, 4> halves = split(share, x.fraction, kOne / 2);
      for (unsigned n = 0; n < columns; ++n) {
        if (x.index[n] == kBorder) continue;
        taps[n].border |= bit(lane);
        taps[n].border_weight[lane] = halves[n];
        taps[n].weight[lane] = halves[n + 2];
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
