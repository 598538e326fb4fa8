// Checks the description of a texture or surface object, and turns it into what kernels see.
#include <cstring>

#include "core/context.hpp"

namespace simtlm::cuda {
namespace {

using Kind = isa::TexelFormat::Kind;

bool is_within(std::size_t size, int attribute) {
  return size != 0 && size <= std::size_t(image_limit(attribute));
}

isa::Texture over_arrays(const std::vector<Array*>& levels) {
  const ArrayShape& shape = levels[0]->shape;
  isa::Texture texture;
  texture.format = levels[0]->format;
  for (const Array* level : levels) texture.levels.push_back(level->image);
  if ((shape.flags & cudaArrayLayered) != 0) {
    texture.layers = shape.extent.depth / ((shape.flags & cudaArrayCubemap) != 0 ? 6 : 1);
  }
  return texture;
}

isa::Texture over_memory(Context& context, const cudaResourceDesc& resource) {
  isa::Texture texture;
  isa::Image& image = texture.levels.emplace_back();
  if (resource.resType == cudaResourceTypeLinear) {
    const auto& linear = resource.res.linear;
    texture.format = format_of(linear.desc);
    const std::size_t width = linear.sizeInBytes / texture.format.bytes();
    require(is_within(width, cudaDevAttrMaxTexture1DLinearWidth));
    image = {device::address_of(linear.devPtr), 0, {std::uint32_t(width), 1, 1}};
  } else {
    require(resource.resType == cudaResourceTypePitch2D);
    const auto& [pointer, channels, width, height, pitch] = resource.res.pitch2D;
    texture.format = format_of(channels);
    const int alignment = device_attribute(context.device.limits(),
                                           cudaDevAttrTexturePitchAlignment, context.device.gpu());
    require(is_within(width, cudaDevAttrMaxTexture2DLinearWidth) &&
            is_within(height, cudaDevAttrMaxTexture2DLinearHeight) &&
            is_within(pitch, cudaDevAttrMaxTexture2DLinearPitch) && pitch % alignment == 0 &&
            pitch >= width * texture.format.bytes());
    image = {device::address_of(pointer), pitch, {std::uint32_t(width), std::uint32_t(height), 1}};
  }
  require(image.address % device::Memory::kAlignment == 0 &&
          context.device.memory().find(image.address) != nullptr);
  return texture;
}

// The formats come in threes, of 1, 2 and 4 channels.
isa::TexelFormat viewed_format(unsigned format) {
  constexpr std::array<isa::TexelFormat, 8> kFormats = {{{Kind::unsigned_integer, 1},
                                                         {Kind::signed_integer, 1},
                                                         {Kind::unsigned_integer, 2},
                                                         {Kind::signed_integer, 2},
                                                         {Kind::unsigned_integer, 4},
                                                         {Kind::signed_integer, 4},
                                                         {Kind::floating, 2},
                                                         {Kind::floating, 4}}};
  if (format > cudaResViewFormatFloat4) unsupported("a block-compressed view");
  isa::TexelFormat viewed = kFormats[(format - 1) / 3];
  viewed.channels = 1 << (format - 1) % 3;
  return viewed;
}

void apply_view(const cudaResourceViewDesc& view, const ArrayShape& shape, isa::Texture& texture) {
  if (view.format != cudaResViewFormatNone) {
    const isa::TexelFormat format = viewed_format(view.format);
    require(format.bytes() == texture.format.bytes());
    texture.format = format;
  }
  const auto [width, height, depth] = shape.extent;
  require(view.width == width && view.height == height && view.depth == depth &&
          view.firstMipmapLevel <= view.lastMipmapLevel &&
          view.lastMipmapLevel < texture.levels.size() && view.firstLayer <= view.lastLayer &&
          (view.lastLayer == 0 || view.lastLayer < texture.layers));
  texture.levels.resize(view.lastMipmapLevel + 1);
  texture.levels.erase(texture.levels.begin(), texture.levels.begin() + view.firstMipmapLevel);
  if (texture.layers == 0) return;
  const std::uint32_t faces = depth / texture.layers;
  texture.layers = view.lastLayer - view.firstLayer + 1;
  for (isa::Image& level : texture.levels) {
    level.address += level.slice_pitch() * faces * view.firstLayer;
    level.size[2] = faces * texture.layers;
  }
}

void apply_sampling(const cudaTextureDesc& how, cudaResourceType type, isa::Texture& texture) {
  isa::TexelFormat& format = texture.format;
  isa::Sampler& sampler = texture.sampler;
  require(unsigned(how.readMode) <= cudaReadModeNormalizedFloat &&
          unsigned(how.filterMode) <= cudaFilterModeLinear &&
          unsigned(how.mipmapFilterMode) <= cudaFilterModeLinear);
  format.normalised |= how.readMode == cudaReadModeNormalizedFloat &&
                       format.kind != Kind::floating && format.channel_bytes < 4;
  sampler.srgb = how.sRGB != 0 && format.normalised && format.channel_bytes == 1 &&
                 format.kind == Kind::unsigned_integer;
  // A mipmap's levels differ in size, so its coordinates can only be normalised.
  sampler.normalised_coordinates =
      how.normalizedCoords != 0 || type == cudaResourceTypeMipmappedArray;
  if (type == cudaResourceTypeLinear) return;

  for (unsigned axis = 0; axis < sampler.modes.size(); ++axis) {
    const unsigned mode = how.addressMode[axis];
    require(mode <= cudaAddressModeBorder);
    const bool holds = sampler.normalised_coordinates || mode == cudaAddressModeBorder;
    if (holds && how.seamlessCubemap == 0) sampler.modes[axis] = isa::AddressMode(mode);
  }
  std::memcpy(sampler.border.data(), how.borderColor, sizeof how.borderColor);
  sampler.linear = how.filterMode == cudaFilterModeLinear;
  if (sampler.linear && how.seamlessCubemap != 0) unsupported("seamless filtering of a cubemap");
  if (type == cudaResourceTypeMipmappedArray) {
    sampler.linear_between_levels = how.mipmapFilterMode == cudaFilterModeLinear;
    sampler.level_bias = how.mipmapLevelBias;
    sampler.least_level = how.minMipmapLevelClamp;
    sampler.greatest_level = how.maxMipmapLevelClamp;
  }
  sampler.anisotropic = how.maxAnisotropy > 1;
  require(format.reads_as_float() || !(sampler.linear || sampler.linear_between_levels),
          cudaErrorInvalidFilterSetting);
}

}  // namespace

std::uint64_t create_object(Context& context, const ImageObject& object) {
  const cudaResourceDesc& resource = object.resource;
  std::vector<Array*> levels;
  if (resource.resType == cudaResourceTypeArray) {
    levels = {&array_at(context, resource.res.array.array)};
  } else if (resource.resType == cudaResourceTypeMipmappedArray) {
    levels = context.images.mipmapped_arrays.at(resource.res.mipmap.mipmap).levels;
  }
  isa::Texture texture = levels.empty() ? over_memory(context, resource) : over_arrays(levels);
  if (object.view) {
    require(!levels.empty());
    apply_view(*object.view, levels[0]->shape, texture);
  }
  texture.is_surface = !object.sampling;
  if (object.sampling) {
    apply_sampling(*object.sampling, resource.resType, texture);
  } else {
    require(resource.resType == cudaResourceTypeArray);
  }
  const std::uint64_t handle = context.device.memory().textures().add(std::move(texture));
  context.images.objects[handle] = object;
  return handle;
}

const ImageObject& object_at(Context& context, std::uint64_t handle, bool is_surface) {
  const auto found = context.images.objects.find(handle);
  require(found != context.images.objects.end() &&
          found->second.sampling.has_value() != is_surface);
  return found->second;
}

// Programs destroy objects that queued kernels still use, and expect those to finish.
void destroy_object(Context& context, std::uint64_t handle, bool is_surface) {
  if (handle == 0) return;
  object_at(context, handle, is_surface);
  context.device.synchronize();
  context.device.memory().textures().remove(handle);
  context.images.objects.erase(handle);
}

}  // namespace simtlm::cuda
