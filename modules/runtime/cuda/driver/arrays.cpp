// Arrays, and texture and surface objects: the driver's descriptions in the runtime's terms.
#include <algorithm>

#include "driver/api.hpp"

namespace {

struct Format {
  CUarray_format name;
  cudaChannelFormatKind kind;
  int bits;
};

constexpr std::array<Format, 8> kFormats = {{
    {CU_AD_FORMAT_UNSIGNED_INT8, cudaChannelFormatKindUnsigned, 8},
    {CU_AD_FORMAT_UNSIGNED_INT16, cudaChannelFormatKindUnsigned, 16},
    {CU_AD_FORMAT_UNSIGNED_INT32, cudaChannelFormatKindUnsigned, 32},
    {CU_AD_FORMAT_SIGNED_INT8, cudaChannelFormatKindSigned, 8},
    {CU_AD_FORMAT_SIGNED_INT16, cudaChannelFormatKindSigned, 16},
    {CU_AD_FORMAT_SIGNED_INT32, cudaChannelFormatKindSigned, 32},
    {CU_AD_FORMAT_HALF, cudaChannelFormatKindFloat, 16},
    {CU_AD_FORMAT_FLOAT, cudaChannelFormatKindFloat, 32},
}};

// Both APIs list the normalised formats in one order.
constexpr int kNormalisedShift =
    int{CU_AD_FORMAT_UNORM_INT8X1} - int{cudaChannelFormatKindUnsignedNormalized8X1};

Format format_named(CUarray_format name) {
  for (const Format& format : kFormats) {
    if (format.name == name) return format;
  }
  require(name > CU_AD_FORMAT_FLOAT);
  if (name < CU_AD_FORMAT_UNORM_INT8X1 || name > CU_AD_FORMAT_SNORM_INT16X4) {
    unsupported("a block-compressed, packed or video texel format");
  }
  const bool has_bytes = (name - CU_AD_FORMAT_UNORM_INT8X1) / 3 % 2 == 0;
  return {name, cudaChannelFormatKind(name - kNormalisedShift), has_bytes ? 8 : 16};
}

cudaChannelFormatDesc channels_of(CUarray_format name, unsigned count) {
  require(count == 1 || count == 2 || count == 4);
  const Format format = format_named(name);
  const auto bits = [&](unsigned n) { return n < count ? format.bits : 0; };
  return {bits(0), bits(1), bits(2), bits(3), format.kind};
}

void describe(const cudaChannelFormatDesc& channels, CUarray_format& name, unsigned& count) {
  const auto* plain = std::find_if(kFormats.begin(), kFormats.end(), [&](const Format& format) {
    return format.kind == channels.f && format.bits == channels.x;
  });
  name = plain != kFormats.end() ? plain->name : CUarray_format(channels.f + kNormalisedShift);
  count = format_of(channels).channels;
}

ArrayShape shape_of(const CUDA_ARRAY3D_DESCRIPTOR& array) {
  return {channels_of(array.Format, array.NumChannels),
          {array.Width, array.Height, array.Depth},
          array.Flags};
}

cudaResourceDesc resource_of(const CUDA_RESOURCE_DESC& from) {
  require(from.flags == 0 && unsigned(from.resType) <= CU_RESOURCE_TYPE_PITCH2D);
  cudaResourceDesc to{};
  to.resType = static_cast<cudaResourceType>(from.resType);
  if (to.resType == cudaResourceTypeArray) {
    to.res.array.array = reinterpret_cast<cudaArray_t>(from.res.array.hArray);
  } else if (to.resType == cudaResourceTypeMipmappedArray) {
    to.res.mipmap.mipmap = reinterpret_cast<cudaMipmappedArray_t>(from.res.mipmap.hMipmappedArray);
  } else if (to.resType == cudaResourceTypeLinear) {
    const auto& [address, format, channels, bytes] = from.res.linear;
    to.res.linear = {pointer_to(address), channels_of(format, channels), bytes};
  } else {
    const auto& [address, format, channels, width, height, pitch] = from.res.pitch2D;
    to.res.pitch2D = {pointer_to(address), channels_of(format, channels), width, height, pitch};
  }
  return to;
}

CUDA_RESOURCE_DESC resource_of(const cudaResourceDesc& from) {
  CUDA_RESOURCE_DESC to{};
  to.resType = static_cast<CUresourcetype>(from.resType);
  if (from.resType == cudaResourceTypeArray) {
    to.res.array.hArray = reinterpret_cast<CUarray>(from.res.array.array);
  } else if (from.resType == cudaResourceTypeMipmappedArray) {
    to.res.mipmap.hMipmappedArray = reinterpret_cast<CUmipmappedArray>(from.res.mipmap.mipmap);
  } else if (from.resType == cudaResourceTypeLinear) {
    const auto& [pointer, channels, bytes] = from.res.linear;
    to.res.linear = {device::address_of(pointer), {}, 0, bytes};
    describe(channels, to.res.linear.format, to.res.linear.numChannels);
  } else {
    const auto& [pointer, channels, width, height, pitch] = from.res.pitch2D;
    to.res.pitch2D = {device::address_of(pointer), {}, 0, width, height, pitch};
    describe(channels, to.res.pitch2D.format, to.res.pitch2D.numChannels);
  }
  return to;
}

// The fields of a sampler that the two APIs name and number alike.
template <typename To, typename From>
To common_sampling(const From& from) {
  const auto assign = [](auto& field, unsigned value, unsigned most) {
    require(value <= most);
    field = static_cast<std::remove_reference_t<decltype(field)>>(value);
  };
  To to{};
  for (unsigned axis = 0; axis < 3; ++axis) {
    assign(to.addressMode[axis], from.addressMode[axis], cudaAddressModeBorder);
  }
  assign(to.filterMode, from.filterMode, cudaFilterModeLinear);
  assign(to.mipmapFilterMode, from.mipmapFilterMode, cudaFilterModeLinear);
  to.maxAnisotropy = from.maxAnisotropy;
  to.mipmapLevelBias = from.mipmapLevelBias;
  to.minMipmapLevelClamp = from.minMipmapLevelClamp;
  to.maxMipmapLevelClamp = from.maxMipmapLevelClamp;
  std::copy_n(from.borderColor, 4, to.borderColor);
  return to;
}

constexpr std::array<std::pair<unsigned, int cudaTextureDesc::*>, 4> kSamplingFlags = {{
    {CU_TRSF_NORMALIZED_COORDINATES, &cudaTextureDesc::normalizedCoords},
    {CU_TRSF_SRGB, &cudaTextureDesc::sRGB},
    {CU_TRSF_DISABLE_TRILINEAR_OPTIMIZATION, &cudaTextureDesc::disableTrilinearOptimization},
    {CU_TRSF_SEAMLESS_CUBEMAP, &cudaTextureDesc::seamlessCubemap},
}};

cudaTextureDesc sampling_of(const CUDA_TEXTURE_DESC& from) {
  auto to = common_sampling<cudaTextureDesc>(from);
  for (const auto& [flag, field] : kSamplingFlags) to.*field = (from.flags & flag) != 0 ? 1 : 0;
  if ((from.flags & CU_TRSF_READ_AS_INTEGER) == 0) to.readMode = cudaReadModeNormalizedFloat;
  return to;
}

CUDA_TEXTURE_DESC sampling_of(const cudaTextureDesc& from) {
  auto to = common_sampling<CUDA_TEXTURE_DESC>(from);
  for (const auto& [flag, field] : kSamplingFlags) to.flags |= from.*field != 0 ? flag : 0;
  if (from.readMode == cudaReadModeElementType) to.flags |= CU_TRSF_READ_AS_INTEGER;
  return to;
}

template <typename To, typename From>
To view_of(const From& from) {
  To to{};
  to.format = static_cast<decltype(to.format)>(from.format);
  to.width = from.width;
  to.height = from.height;
  to.depth = from.depth;
  to.firstMipmapLevel = from.firstMipmapLevel;
  to.lastMipmapLevel = from.lastMipmapLevel;
  to.firstLayer = from.firstLayer;
  to.lastLayer = from.lastLayer;
  return to;
}

}  // namespace

CUresult cuArray3DCreate(CUarray* array, const CUDA_ARRAY3D_DESCRIPTOR* description) {
  return call([&](Context& context) {
    require(array != nullptr);
    *array = handle_of<CUarray>(create_array(context, shape_of(given(description))));
  });
}

CUresult cuArrayCreate(CUarray* array, const CUDA_ARRAY_DESCRIPTOR* description) {
  if (description == nullptr) return CUDA_ERROR_INVALID_VALUE;
  const auto& [width, height, format, channels] = *description;
  const CUDA_ARRAY3D_DESCRIPTOR whole{width, height, 0, format, channels, 0};
  return cuArray3DCreate(array, &whole);
}

CUresult cuArray3DGetDescriptor(CUDA_ARRAY3D_DESCRIPTOR* description, CUarray array) {
  return call([&](Context& context) {
    const auto& [channels, extent, flags] = array_at(context, array).shape;
    given(description) = {extent.width, extent.height, extent.depth, {}, 0, flags};
    describe(channels, description->Format, description->NumChannels);
  });
}

CUresult cuArrayGetDescriptor(CUDA_ARRAY_DESCRIPTOR* description, CUarray array) {
  return call([&](Context& context) {
    const ArrayShape& shape = array_at(context, array).shape;
    require(shape.extent.depth == 0);
    given(description) = {shape.extent.width, shape.extent.height, {}, 0};
    describe(shape.channels, description->Format, description->NumChannels);
  });
}

CUresult cuArrayDestroy(CUarray array) {
  return call([&](Context& context) { destroy_array(context, array); });
}

CUresult cuMipmappedArrayCreate(CUmipmappedArray* array, const CUDA_ARRAY3D_DESCRIPTOR* description,
                                unsigned levels) {
  return call([&](Context& context) {
    require(array != nullptr);
    *array = handle_of<CUmipmappedArray>(
        create_mipmapped_array(context, shape_of(given(description)), levels));
  });
}

CUresult cuMipmappedArrayGetLevel(CUarray* array, CUmipmappedArray mipmapped, unsigned level) {
  return call([&](Context& context) {
    given(array) = handle_of<CUarray>(level_of(context, mipmapped, level));
  });
}

CUresult cuMipmappedArrayDestroy(CUmipmappedArray array) {
  return call([&](Context& context) { destroy_mipmapped_array(context, array); });
}

CUresult cuDeviceGetTexture1DLinearMaxWidth(size_t* width, CUarray_format format, unsigned channels,
                                            CUdevice device) {
  return ask([&](const gpu::Limits&) {
    check_ordinal(device);
    channels_of(format, channels);
    given(width) = image_limit(cudaDevAttrMaxTexture1DLinearWidth);
  });
}

CUresult cuTexObjectCreate(CUtexObject* texture, const CUDA_RESOURCE_DESC* resource,
                           const CUDA_TEXTURE_DESC* sampling, const CUDA_RESOURCE_VIEW_DESC* view) {
  return call([&](Context& context) {
    require(texture != nullptr);
    ImageObject object{resource_of(given(resource)), sampling_of(given(sampling)), {}};
    if (view != nullptr) object.view = view_of<cudaResourceViewDesc>(*view);
    *texture = create_object(context, object);
  });
}

CUresult cuSurfObjectCreate(CUsurfObject* surface, const CUDA_RESOURCE_DESC* resource) {
  return call([&](Context& context) {
    require(surface != nullptr);
    *surface = create_object(context, {resource_of(given(resource)), {}, {}});
  });
}

CUresult cuTexObjectDestroy(CUtexObject texture) {
  return call([&](Context& context) { destroy_object(context, texture, false); });
}

CUresult cuSurfObjectDestroy(CUsurfObject surface) {
  return call([&](Context& context) { destroy_object(context, surface, true); });
}

CUresult cuTexObjectGetResourceDesc(CUDA_RESOURCE_DESC* resource, CUtexObject texture) {
  return call([&](Context& context) {
    given(resource) = resource_of(object_at(context, texture, false).resource);
  });
}

CUresult cuSurfObjectGetResourceDesc(CUDA_RESOURCE_DESC* resource, CUsurfObject surface) {
  return call([&](Context& context) {
    given(resource) = resource_of(object_at(context, surface, true).resource);
  });
}

CUresult cuTexObjectGetTextureDesc(CUDA_TEXTURE_DESC* sampling, CUtexObject texture) {
  return call([&](Context& context) {
    given(sampling) = sampling_of(given_value(object_at(context, texture, false).sampling));
  });
}

CUresult cuTexObjectGetResourceViewDesc(CUDA_RESOURCE_VIEW_DESC* view, CUtexObject texture) {
  return call([&](Context& context) {
    given(view) =
        view_of<CUDA_RESOURCE_VIEW_DESC>(given_value(object_at(context, texture, false).view));
  });
}
