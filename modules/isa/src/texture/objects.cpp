// The table of objects, and what kernels can ask about them.
#include "texture/objects.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace simtlm::isa {
namespace {

// PTX leaves these two numberings to the source language. Only OpenCL can ask.
std::uint32_t channel_data_type(const Texture& texture, const Image& /*level*/) {
  // By TexelFormat::Kind, for channels of one byte. Wider ones follow.
  constexpr std::array<std::uint32_t, 3> kPlain = {0x10D7, 0x10DA, 0x10DC};
  constexpr std::array<std::uint32_t, 3> kNormalised = {0x10D0, 0x10D2};
  const TexelFormat& format = texture.format;
  return (format.normalised ? kNormalised : kPlain)[static_cast<unsigned>(format.kind)] +
         lowest_bit(format.channel_bytes);
}

std::uint32_t channel_order(const Texture& texture, const Image& /*level*/) {
  constexpr std::array<std::uint32_t, 3> kOrders = {0x10B0, 0x10B2, 0x10B5};  // R, RG, RGBA
  return kOrders[lowest_bit(texture.format.channels)];
}

template <unsigned kAxis>
std::uint32_t size_along(const Texture& /*texture*/, const Image& level) {
  return level.size[kAxis];
}

// PTX numbers them wrap, mirror, clamp_ogl, clamp_to_edge, clamp_to_border.
template <unsigned kAxis>
std::uint32_t address_mode(const Texture& texture, const Image& /*level*/) {
  constexpr std::array<std::uint32_t, 4> kNumbers = {0, 3, 1, 4};
  return kNumbers[static_cast<unsigned>(texture.sampler.modes[kAxis])];
}

std::uint32_t never(const Texture& /*texture*/, const Image& /*level*/) { return 0; }

}  // namespace

std::uint64_t TextureTable::add(Texture texture) {
  if (free_handles_.empty()) {
    entries_.emplace_back();
    free_handles_.push_back(entries_.size());
  }
  const std::uint64_t handle = free_handles_.back();
  free_handles_.pop_back();
  entries_[handle - 1] = std::make_shared<const Texture>(std::move(texture));
  return handle;
}

void TextureTable::remove(std::uint64_t handle) {
  if (find(handle) == nullptr) return;
  entries_[handle - 1].reset();
  free_handles_.push_back(handle);
}

const Texture* find_object(Warp& warp, unsigned lane, std::uint64_t handle, bool is_surface) {
  const Texture* texture = warp.block().launch().memory().textures().find(handle);
  if (texture != nullptr && texture->is_surface == is_surface) return texture;
  warp.fail(Fault::Kind::illegal_address, lane,
            fmt::format("uses {:#x}, which is not a {} object", handle,
                        is_surface ? "surface" : "texture"));
  return nullptr;
}

const std::vector<ImageQuery>& image_queries() {
  using T = const Texture&;
  using L = const Image&;
  using Answer = std::uint32_t;
  static const std::vector<ImageQuery> table = {
      {"width", true, true, size_along<0>},
      {"height", true, true, size_along<1>},
      {"depth", true, true, size_along<2>},
      {"channel_data_type", true, true, channel_data_type},
      {"channel_order", true, true, channel_order},
      {"array_size", true, true, [](T t, L) { return t.layers; }},
      {"normalized_coords", true, false,
       [](T t, L) { return Answer{t.sampler.normalised_coordinates}; }},
      {"num_mipmap_levels", true, false, [](T t, L) { return Answer(t.levels.size()); }},
      {"num_samples", true, false, never},
      {"force_unnormalized_coords", true, false, never},
      {"filter_mode", true, false, [](T t, L) { return Answer{t.sampler.linear}; }},
      {"addr_mode_0", true, false, address_mode<0>},
      {"addr_mode_1", true, false, address_mode<1>},
      {"addr_mode_2", true, false, address_mode<2>},
      {"memory_layout", false, true, never},  // surfaces lie in arrays, never in linear memory
  };
  return table;
}

Effects query_image(Warp& warp, const MicroOp& op, Step& /*step*/, LaneMask lanes) {
  const auto mode = unpack<QueryMode>(op.mode);
  auto* answers = warp.frame().out<std::uint32_t>(op.operands[0]);
  const auto* levels = warp.frame().in<std::int32_t>(op.operands[2]);
  const auto answer = [&](const Texture& texture, LaneMask group) {
    for (unsigned lane : SetBits(group)) {
      const int level = std::clamp<int>(levels[lane], 0, texture.levels.size() - 1);
      answers[lane] = image_queries()[mode.query].answer(texture, texture.levels[level]);
    }
  };
  if (for_each_object(warp, op.operands[1], mode.of_surface, lanes, answer)) warp.paths().advance();
  return 0;
}

}  // namespace simtlm::isa
