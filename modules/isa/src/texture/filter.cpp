// From the bytes of texels to the results of a fetch.
#include <algorithm>
#include <type_traits>

#include "lane_ops.hpp"
#include "operations/local_memory.hpp"
#include "simtlm/isa/floats.hpp"
#include "simtlm/isa/thread_block.hpp"
#include "texture/blend.hpp"

namespace simtlm::isa {
namespace {

// One channel of the texels that the lanes of a group have fetched.
template <typename Channel>
class Texels {
 public:
  Texels(const Footprint& footprint, const Footprint::Group& group, unsigned channel)
      : footprint_(footprint), group_(group), channel_(channel) {}

  void read(unsigned number, Words& out) const {
    const Footprint::Tap& tap = footprint_.taps[number];
    for (unsigned lane : SetBits(tap.fetched & group_.lanes)) {
      out[lane] = Channel::read(stored(tap, lane));
    }
    if ((tap.border & group_.lanes) == 0) return;
    const std::uint32_t colour = Channel::read(border());
    for (unsigned lane : SetBits(tap.border & group_.lanes)) out[lane] = colour;
  }

  // Sums `count` taps, a quad of `width` at a time.
  template <typename Sum>
  void blend(unsigned first, unsigned count, unsigned width, Words& out) const {
    Sum sum(quad(first, width));
    for (unsigned n = width; n < count; n += width) sum.add(Sum(quad(first + n, width)));
    Words results;
    for (unsigned lane = 0; lane < kWarpSize; ++lane) results[lane] = sum.result(lane);
    for (unsigned lane : SetBits(group_.lanes)) out[lane] = results[lane];
  }

 private:
  using Stored = typename Channel::Stored;

  Stored stored(const Footprint::Tap& tap, unsigned lane) const {
    const std::size_t stride = footprint_.stride;
    const std::size_t start = lane * stride + (tap.address[lane] & (stride - 1));
    return read_as<Stored>(tap.data.data() + start + channel_ * sizeof(Stored));
  }

  Stored border() const { return Channel::from_border(group_.texture->sampler.border[channel_]); }

  Quad<Channel> quad(unsigned first, unsigned count) const {
    Quad<Channel> quad;
    const auto add_term = [&]() -> auto& {
      auto& term = quad.terms[quad.count++];
      term.stored.fill(Channel::kZero);
      term.weight.fill(0);
      return term;
    };
    LaneMask outside = 0;
    for (unsigned n = first; n < first + count; ++n) {
      const Footprint::Tap& tap = footprint_.taps[n];
      outside |= tap.border & group_.lanes;
      if ((tap.fetched & group_.lanes) == 0) continue;
      auto& term = add_term();
      for (unsigned lane : SetBits(tap.fetched & group_.lanes)) {
        term.stored[lane] = stored(tap, lane);
        term.weight[lane] = tap.weight[lane];
      }
    }
    if (outside == 0) return quad;
    auto& term = add_term();
    const Stored colour = border();
    for (unsigned n = first; n < first + count; ++n) {
      const Footprint::Tap& tap = footprint_.taps[n];
      for (unsigned lane : SetBits(tap.border & group_.lanes)) {
        term.stored[lane] = colour;
        term.weight[lane] += tap.border_weight[lane];
      }
    }
    return quad;
  }

  const Footprint& footprint_;
  const Footprint::Group& group_;
  unsigned channel_;
};

// Finds result `n`. Channels that cannot be filtered have no `Sum`.
template <typename Channel, typename Sum = void>
void filter_as(const Footprint& footprint, const Footprint::Group& group, TextureMode mode,
               unsigned n, Words& out) {
  constexpr std::array<unsigned, 4> kGathered = {2, 3, 1, 0};  // counter-clockwise from lower left
  const Texels<Channel> texels(footprint, group, mode.gathers ? mode.component : n);
  if constexpr (!std::is_void_v<Sum>) {
    // A gathered texel passes through the filter alone, which can change it.
    if (mode.gathers) return texels.template blend<Sum>(kGathered[n], 1, 1, out);
    const Sampler& sampler = group.texture->sampler;
    if (!mode.integers && (sampler.linear || sampler.linear_between_levels)) {
      return texels.template blend<Sum>(0, mode.taps(), mode.axes == 1 ? 2 : 4, out);
    }
  }
  texels.read(mode.gathers ? kGathered[n] : 0, out);
}

using Filter = void (*)(const Footprint&, const Footprint::Group&, TextureMode, unsigned, Words&);

template <typename T>
constexpr Filter kInteger = filter_as<channel::Integer<T>>;
template <typename T>
constexpr Filter kFraction = filter_as<channel::Normalised<T>, FixedSum<channel::Normalised<T>>>;
template <typename Channel>
constexpr Filter kFloating = filter_as<Channel, FloatingSum<Channel>>;

Filter filter_of(const Texture& texture, unsigned channel) {
  // By TexelFormat::Kind, for channels of one, two and four bytes.
  using Table = std::array<std::array<Filter, 3>, 3>;
  static constexpr Table kPlain = {
      {{kInteger<std::int8_t>, kInteger<std::int16_t>, kInteger<std::uint32_t>},
       {kInteger<std::uint8_t>, kInteger<std::uint16_t>, kInteger<std::uint32_t>},
       {nullptr, kFloating<channel::Half>, kFloating<channel::Single>}}};
  static constexpr Table kNormalised = {{{kFraction<std::int8_t>, kFraction<std::int16_t>},
                                         {kFraction<std::uint8_t>, kFraction<std::uint16_t>}}};
  const TexelFormat& format = texture.format;
  const bool is_alpha = channel != 0 && channel + 1 == format.channels;
  if (texture.sampler.srgb && !is_alpha) return kFloating<channel::Srgb>;
  const Table& table = format.normalised ? kNormalised : kPlain;
  return table[static_cast<unsigned>(format.kind)][lowest_bit(format.channel_bytes)];
}

void filter_group(const Footprint& footprint, const Footprint::Group& group, TextureMode mode,
                  std::array<Words, 4>& values) {
  for (unsigned n = 0; n < values.size(); ++n) {
    const unsigned channel = mode.gathers ? mode.component : n;
    if (channel >= group.texture->format.channels) continue;
    filter_of(*group.texture, channel)(footprint, group, mode, n, values[n]);
  }
}

void narrow_to_halves(TextureMode mode, std::array<Words, 4>& values) {
  for (Words& channel : values) {
    for (std::uint32_t& value : channel) value = float_to_f16(bit_cast<float>(value));
  }
  if (mode.result != TextureMode::packed_halves) return;
  for (unsigned lane = 0; lane < kWarpSize; ++lane) {
    values[0][lane] |= values[1][lane] << 16;
    values[1][lane] = values[2][lane] | values[3][lane] << 16;
  }
}

}  // namespace

void filter(const Warp& warp, const Operand* results, TextureMode mode,
            const Footprint& footprint) {
  alignas(64) std::array<Words, 4> values{};
  LaneMask lanes = 0;
  for (const Footprint::Group& group : footprint.groups) {
    filter_group(footprint, group, mode, values);
    lanes |= group.lanes;
  }
  if (mode.result != TextureMode::words) narrow_to_halves(mode, values);
  for (unsigned n = 0; n < mode.results(); ++n) {
    warp.block().lane_ops().copy32(warp.frame().out<std::uint32_t>(results[n]), values[n].data(),
                                   lanes);
  }
}

}  // namespace simtlm::isa
