// The sizes that arrays may have: those of compute capability 6.0 and later, on every platform.
#include <algorithm>
#include <cstddef>
#include <cstring>

#include "core/arrays.hpp"

namespace simtlm::cuda {
namespace {

// The attributes of one kind of array are numbered in a row.
struct Limit {
  cudaDeviceAttr first;
  std::array<int, 3> sizes;
  std::size_t field = 0;  // in cudaDeviceProp; 0 for none

  unsigned count() const { return std::find(sizes.begin(), sizes.end(), 0) - sizes.begin(); }
};

#define FIELD(name) offsetof(cudaDeviceProp, name)
constexpr Limit kLimits[] = {
    {cudaDevAttrMaxTexture1DWidth, {131072}, FIELD(maxTexture1D)},
    {cudaDevAttrMaxTexture1DLinearWidth, {1 << 28}},
    {cudaDevAttrMaxTexture1DMipmappedWidth, {32768}, FIELD(maxTexture1DMipmap)},
    {cudaDevAttrMaxTexture1DLayeredWidth, {32768, 2048}, FIELD(maxTexture1DLayered)},
    {cudaDevAttrMaxTexture2DWidth, {131072, 65536}, FIELD(maxTexture2D)},
    {cudaDevAttrMaxTexture2DLinearWidth, {131072, 65000, 2097120}, FIELD(maxTexture2DLinear)},
    {cudaDevAttrMaxTexture2DMipmappedWidth, {32768, 32768}, FIELD(maxTexture2DMipmap)},
    {cudaDevAttrMaxTexture2DGatherWidth, {32768, 32768}, FIELD(maxTexture2DGather)},
    {cudaDevAttrMaxTexture2DLayeredWidth, {32768, 32768, 2048}, FIELD(maxTexture2DLayered)},
    {cudaDevAttrMaxTexture3DWidth, {16384, 16384, 16384}, FIELD(maxTexture3D)},
    {cudaDevAttrMaxTexture3DWidthAlt, {8192, 8192, 32768}, FIELD(maxTexture3DAlt)},
    {cudaDevAttrMaxTextureCubemapWidth, {32768}, FIELD(maxTextureCubemap)},
    {cudaDevAttrMaxTextureCubemapLayeredWidth, {32768, 2046}, FIELD(maxTextureCubemapLayered)},
    {cudaDevAttrMaxSurface1DWidth, {32768}, FIELD(maxSurface1D)},
    {cudaDevAttrMaxSurface1DLayeredWidth, {32768, 2048}, FIELD(maxSurface1DLayered)},
    {cudaDevAttrMaxSurface2DWidth, {131072, 65536}, FIELD(maxSurface2D)},
    {cudaDevAttrMaxSurface2DLayeredWidth, {32768, 32768, 2048}, FIELD(maxSurface2DLayered)},
    {cudaDevAttrMaxSurface3DWidth, {16384, 16384, 16384}, FIELD(maxSurface3D)},
    {cudaDevAttrMaxSurfaceCubemapWidth, {32768}, FIELD(maxSurfaceCubemap)},
    {cudaDevAttrMaxSurfaceCubemapLayeredWidth, {32768, 2046}, FIELD(maxSurfaceCubemapLayered)},
};
#undef FIELD

bool fits(int attribute, std::initializer_list<std::size_t> sizes) {
  return std::all_of(sizes.begin(), sizes.end(), [&](std::size_t size) {
    return size != 0 && size <= std::size_t(image_limit(attribute++));
  });
}

bool is_valid(const ArrayShape& shape, bool mipmapped) {
  const auto [width, height, depth] = shape.extent;
  const bool layered = (shape.flags & cudaArrayLayered) != 0;
  if ((shape.flags & cudaArrayTextureGather) != 0) {
    return depth == 0 && (shape.flags & (cudaArrayLayered | cudaArrayCubemap)) == 0 &&
           fits(cudaDevAttrMaxTexture2DGatherWidth, {width, height});
  }
  if ((shape.flags & cudaArrayCubemap) != 0) {
    return width == height && (layered ? depth % 6 == 0 : depth == 6) &&
           fits(cudaDevAttrMaxTextureCubemapLayeredWidth, {width, depth});
  }
  if (layered) {
    return height == 0 ? fits(cudaDevAttrMaxTexture1DLayeredWidth, {width, depth})
                       : fits(cudaDevAttrMaxTexture2DLayeredWidth, {width, height, depth});
  }
  const bool surface = (shape.flags & cudaArraySurfaceLoadStore) != 0;
  if (depth != 0) {
    return fits(cudaDevAttrMaxTexture3DWidth, {width, height, depth}) ||
           (!surface && fits(cudaDevAttrMaxTexture3DWidthAlt, {width, height, depth}));
  }
  if (height != 0) {
    return fits(mipmapped ? cudaDevAttrMaxTexture2DMipmappedWidth : cudaDevAttrMaxTexture2DWidth,
                {width, height});
  }
  return fits(mipmapped ? cudaDevAttrMaxTexture1DMipmappedWidth
              : surface ? cudaDevAttrMaxSurface1DWidth
                        : cudaDevAttrMaxTexture1DWidth,
              {width});
}

}  // namespace

int image_limit(int attribute) {
  for (const Limit& limit : kLimits) {
    const unsigned axis = attribute - limit.first;
    if (axis < limit.count()) return limit.sizes[axis];
  }
  return 0;
}

void set_image_limits(cudaDeviceProp& properties) {
  for (const Limit& limit : kLimits) {
    if (limit.field == 0) continue;
    std::memcpy(reinterpret_cast<char*>(&properties) + limit.field, limit.sizes.data(),
                limit.count() * sizeof(int));
  }
}

void check_shape(const ArrayShape& shape, bool mipmapped) {
  constexpr unsigned kKnown = cudaArrayLayered | cudaArraySurfaceLoadStore | cudaArrayCubemap |
                              cudaArrayTextureGather | cudaArrayColorAttachment;
  constexpr unsigned kDepthTexture = 0x10;  // only the driver API has a name for it
  if ((shape.flags & (cudaArraySparse | cudaArrayDeferredMapping)) != 0) {
    unsupported("a sparse or deferred array");
  }
  if ((shape.flags & kDepthTexture) != 0) unsupported("a depth texture");
  require((shape.flags & ~kKnown) == 0 && is_valid(shape, mipmapped));
}

}  // namespace simtlm::cuda
