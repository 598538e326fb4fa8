// From the bytes of texels to the results of a fetch.
#include <algorithm>
#include <cmath>
#include <limits>

#include "lane_ops.hpp"
#include "operations/local_memory.hpp"
#include "simtlm/isa/floats.hpp"
#include "simtlm/isa/thread_block.hpp"
#include "texture/footprint.hpp"

namespace simtlm::isa {
namespace {

using Words = Lanes<std::uint32_t>;

template <typename Stored>
std::uint32_t extend(Stored value) {
  return value;
}

template <typename Stored>
std::uint32_t normalise(Stored value) {
  return bit_cast<std::uint32_t>(
      std::max(float(value) / std::numeric_limits<Stored>::max(), -1.0F));
}

std::uint32_t widen_half(std::uint16_t value) {
  return bit_cast<std::uint32_t>(f16_to_float(value));
}

std::uint32_t decode_srgb(std::uint8_t value) {
  static const std::array<float, 256> table = [] {
    std::array<float, 256> linear{};
    for (unsigned n = 0; n < linear.size(); ++n) {
      const double encoded = n / 255.0;
      linear[n] =
          float(encoded <= 0.04045 ? encoded / 12.92 : std::pow((encoded + 0.055) / 1.055, 2.4));
    }
    return linear;
  }();
  return bit_cast<std::uint32_t>(table[value]);
}

template <typename Stored, std::uint32_t (*kConvert)(Stored)>
void decode(const Footprint::Tap& tap, unsigned stride, unsigned channel, LaneMask lanes,
            Words& out) {
  const std::byte* first = tap.data.data() + channel * sizeof(Stored);
  for (unsigned lane : SetBits(lanes)) {
    const std::size_t start = std::size_t{lane} * stride + (tap.address[lane] & (stride - 1));
    out[lane] = kConvert(read_as<Stored>(first + start));
  }
}

using Decoder = void (*)(const Footprint::Tap&, unsigned, unsigned, LaneMask, Words&);

template <typename Stored>
constexpr Decoder kExtend = decode<Stored, extend<Stored>>;
template <typename Stored>
constexpr Decoder kNormalise = decode<Stored, normalise<Stored>>;

Decoder decoder_of(const Texture& texture, unsigned channel) {
  // By TexelFormat::Kind, for channels of one and of two bytes.
  using Table = std::array<std::array<Decoder, 2>, 3>;
  static constexpr Table kPlain = {{{kExtend<std::int8_t>, kExtend<std::int16_t>},
                                    {kExtend<std::uint8_t>, kExtend<std::uint16_t>},
                                    {nullptr, decode<std::uint16_t, widen_half>}}};
  static constexpr Table kNormalised = {{{kNormalise<std::int8_t>, kNormalise<std::int16_t>},
                                         {kNormalise<std::uint8_t>, kNormalise<std::uint16_t>}}};
  constexpr unsigned kAlpha = 3;
  const TexelFormat& format = texture.format;
  if (format.channel_bytes == 4) return kExtend<std::uint32_t>;
  if (texture.sampler.srgb && channel != kAlpha) return decode<std::uint8_t, decode_srgb>;
  return (format.normalised ? kNormalised
                            : kPlain)[static_cast<unsigned>(format.kind)][format.channel_bytes - 1];
}

// Sets `out` for the group's lanes that use the tap, and returns those.
LaneMask read_tap(const Footprint& footprint, const Footprint::Group& group, unsigned number,
                  unsigned channel, Words& out) {
  const Footprint::Tap& tap = footprint.taps[number];
  const LaneMask lanes = (tap.fetched | tap.border) & group.lanes;
  if (lanes == 0) return 0;
  decoder_of(*group.texture, channel)(tap, footprint.stride, channel, lanes & tap.fetched, out);
  for (unsigned lane : SetBits(lanes & tap.border)) {
    out[lane] = group.texture->sampler.border[channel];
  }
  return lanes;
}

// Taps are added in the order of their numbers, whatever the order in which they arrived.
void blend(const Footprint& footprint, const Footprint::Group& group, unsigned taps,
           unsigned channel, Words& out) {
  Words texels{};
  for (unsigned n = 0; n < taps; ++n) {
    for (unsigned lane : SetBits(read_tap(footprint, group, n, channel, texels))) {
      const float sum = bit_cast<float>(out[lane]) +
                        footprint.taps[n].weight[lane] * bit_cast<float>(texels[lane]);
      out[lane] = std::isnan(sum) ? kNan32 : bit_cast<std::uint32_t>(sum);
    }
  }
}

void filter_group(const Footprint& footprint, const Footprint::Group& group, TextureMode mode,
                  std::array<Words, 4>& values) {
  // Counter-clockwise, from the lower left.
  constexpr std::array<unsigned, 4> kGathered = {2, 3, 1, 0};
  const Sampler& sampler = group.texture->sampler;
  const bool blends = !mode.integers && (sampler.linear || sampler.linear_between_levels);
  for (unsigned n = 0; n < values.size(); ++n) {
    const unsigned channel = mode.gathers ? mode.component : n;
    if (channel >= group.texture->format.channels) continue;
    if (blends && !mode.gathers) {
      blend(footprint, group, mode.taps(), channel, values[n]);
    } else {
      read_tap(footprint, group, mode.gathers ? kGathered[n] : 0, channel, values[n]);
    }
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
