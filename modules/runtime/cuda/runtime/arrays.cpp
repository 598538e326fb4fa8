// Arrays, and texture and surface objects.
#include "runtime/api.hpp"

namespace {

template <typename T>
std::optional<T> if_given(const T* pointer) {
  return pointer != nullptr ? std::optional<T>(*pointer) : std::nullopt;
}

}  // namespace

cudaError_t cudaMalloc3DArray(cudaArray_t* array, const cudaChannelFormatDesc* channels,
                              cudaExtent extent, unsigned flags) {
  return call([&](Context& context) {
    given(array) = nullptr;
    *array = handle_of<cudaArray_t>(create_array(context, {given(channels), extent, flags}));
  });
}

cudaError_t cudaMallocArray(cudaArray_t* array, const cudaChannelFormatDesc* channels, size_t width,
                            size_t height, unsigned flags) {
  return cudaMalloc3DArray(array, channels, {width, height, 0}, flags);
}

cudaError_t cudaMallocMipmappedArray(cudaMipmappedArray_t* array,
                                     const cudaChannelFormatDesc* channels, cudaExtent extent,
                                     unsigned levels, unsigned flags) {
  return call([&](Context& context) {
    given(array) = nullptr;
    *array = handle_of<cudaMipmappedArray_t>(
        create_mipmapped_array(context, {given(channels), extent, flags}, levels));
  });
}

cudaError_t cudaGetMipmappedArrayLevel(cudaArray_t* array, cudaMipmappedArray_const_t mipmapped,
                                       unsigned level) {
  return call([&](Context& context) {
    given(array) = handle_of<cudaArray_t>(level_of(context, mipmapped, level));
  });
}

cudaError_t cudaFreeArray(cudaArray_t array) {
  return call([&](Context& context) {
    if (array != nullptr) destroy_array(context, array);
  });
}

cudaError_t cudaFreeMipmappedArray(cudaMipmappedArray_t array) {
  return call([&](Context& context) {
    if (array != nullptr) destroy_mipmapped_array(context, array);
  });
}

cudaError_t cudaArrayGetInfo(cudaChannelFormatDesc* channels, cudaExtent* extent, unsigned* flags,
                             cudaArray_t array) {
  return call([&](Context& context) {
    const ArrayShape& shape = array_at(context, array).shape;
    set_if_wanted(channels, shape.channels);
    set_if_wanted(extent, shape.extent);
    set_if_wanted(flags, shape.flags);
  });
}

cudaError_t cudaGetChannelDesc(cudaChannelFormatDesc* channels, cudaArray_const_t array) {
  return call([&](Context& context) { given(channels) = array_at(context, array).shape.channels; });
}

cudaError_t cudaDeviceGetTexture1DLinearMaxWidth(size_t* width,
                                                 const cudaChannelFormatDesc* channels,
                                                 int device) {
  return ask([&](const gpu::Limits&) {
    check_ordinal(device);
    format_of(given(channels));
    given(width) = image_limit(cudaDevAttrMaxTexture1DLinearWidth);
  });
}

cudaError_t cudaCreateTextureObject(cudaTextureObject_t* texture, const cudaResourceDesc* resource,
                                    const cudaTextureDesc* sampling,
                                    const cudaResourceViewDesc* view) {
  return call([&](Context& context) {
    require(texture != nullptr);
    *texture = create_object(context, {given(resource), given(sampling), if_given(view)});
  });
}

cudaError_t cudaCreateSurfaceObject(cudaSurfaceObject_t* surface,
                                    const cudaResourceDesc* resource) {
  return call([&](Context& context) {
    require(surface != nullptr);
    *surface = create_object(context, {given(resource), {}, {}});
  });
}

cudaError_t cudaDestroyTextureObject(cudaTextureObject_t texture) {
  return call([&](Context& context) { destroy_object(context, texture, false); });
}

cudaError_t cudaDestroySurfaceObject(cudaSurfaceObject_t surface) {
  return call([&](Context& context) { destroy_object(context, surface, true); });
}

cudaError_t cudaGetTextureObjectResourceDesc(cudaResourceDesc* resource,
                                             cudaTextureObject_t texture) {
  return call(
      [&](Context& context) { given(resource) = object_at(context, texture, false).resource; });
}

cudaError_t cudaGetSurfaceObjectResourceDesc(cudaResourceDesc* resource,
                                             cudaSurfaceObject_t surface) {
  return call(
      [&](Context& context) { given(resource) = object_at(context, surface, true).resource; });
}

cudaError_t cudaGetTextureObjectTextureDesc(cudaTextureDesc* sampling,
                                            cudaTextureObject_t texture) {
  return call([&](Context& context) {
    given(sampling) = given_value(object_at(context, texture, false).sampling);
  });
}

cudaError_t cudaGetTextureObjectResourceViewDesc(cudaResourceViewDesc* view,
                                                 cudaTextureObject_t texture) {
  return call([&](Context& context) {
    given(view) = given_value(object_at(context, texture, false).view);
  });
}
