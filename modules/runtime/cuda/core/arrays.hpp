// CUDA arrays, and the texture and surface objects over them, in the runtime API's terms.
#pragma once

#include <texture_types.h>

#include <map>
#include <optional>
#include <vector>

#include "core/handles.hpp"
#include "simtlm/device/work.hpp"
#include "simtlm/isa/texture.hpp"

namespace simtlm::cuda {

struct Context;

struct ArrayShape {
  cudaChannelFormatDesc channels{};
  cudaExtent extent{};  // 0 along the axes that it lacks
  unsigned flags = 0;
};

struct Array {
  ArrayShape shape;
  isa::TexelFormat format;
  isa::Image image;
  bool is_level = false;  // of a mipmapped array, which owns it

  std::uint64_t row_bytes() const { return std::uint64_t{image.size[0]} * format.bytes(); }
};

// Its levels share one allocation.
struct MipmappedArray {
  std::vector<Array*> levels;
};

// What an object was made from. A surface has no sampling.
struct ImageObject {
  cudaResourceDesc resource{};
  std::optional<cudaTextureDesc> sampling;
  std::optional<cudaResourceViewDesc> view;
};

// The part of a description that the program asks for, which it must have given.
template <typename T>
const T& given_value(const std::optional<T>& part) {
  if (!part) fail(cudaErrorInvalidValue);
  return *part;
}

struct Images {
  Handles<Array> arrays;
  Handles<MipmappedArray> mipmapped_arrays;
  std::map<std::uint64_t, ImageObject> objects;
};

// Arrays.
isa::TexelFormat format_of(const cudaChannelFormatDesc& channels);
Array& array_at(Context& context, const void* handle);
Array& create_array(Context& context, const ArrayShape& shape);
MipmappedArray& create_mipmapped_array(Context& context, const ArrayShape& shape, unsigned levels);
Array& level_of(Context& context, const void* mipmapped_array, unsigned level);
void destroy_array(Context& context, const void* handle);
void destroy_mipmapped_array(Context& context, const void* handle);

// One end of a copy: a box that must lie within the array. `corner.x` is in bytes.
device::Strided box_in(const Array& array, const cudaPos& corner, const device::Extent& extent);

// One end of a copy that runs on from each row of an array into the next.
struct Run {
  std::uint64_t address = 0;  // of the row
  std::uint64_t column = 0;
  std::uint64_t row_bytes = 0;  // 0 in linear memory
  std::uint64_t row_pitch = 0;
};
Run run_in(const Array& array, std::uint64_t column, std::uint64_t row, std::uint64_t bytes);
std::vector<device::Copy> copies_of(Run to, Run from, std::uint64_t bytes);

// Objects.
std::uint64_t create_object(Context& context, const ImageObject& object);
const ImageObject& object_at(Context& context, std::uint64_t handle, bool is_surface);
void destroy_object(Context& context, std::uint64_t handle, bool is_surface);

// The largest sizes: 0 for an attribute that is not one of them.
int image_limit(int attribute);
void set_image_limits(cudaDeviceProp& properties);
void check_shape(const ArrayShape& shape, bool mipmapped);

}  // namespace simtlm::cuda
