#include "core/arrays.hpp"

#include <algorithm>

#include "core/process.hpp"

namespace simtlm::cuda {
namespace {

using Kind = isa::TexelFormat::Kind;

constexpr std::uint64_t kRowAlignment = 32;

// The levels, with their addresses counted from 0. Returns the bytes that they need.
std::uint64_t lay_out(ArrayShape shape, std::vector<Array>& levels) {
  const isa::TexelFormat format = format_of(shape.channels);
  const auto at_least_one = [](std::size_t size) { return std::max<std::uint32_t>(size, 1); };
  const auto halve = [](std::size_t& size) { size = size > 1 ? size / 2 : size; };
  auto& [width, height, depth] = shape.extent;
  std::uint64_t bytes = 0;
  for (Array& level : levels) {
    level.shape = shape;
    level.format = format;
    level.image = {bytes,
                   round_up(width * format.bytes(), kRowAlignment),
                   {at_least_one(width), at_least_one(height), at_least_one(depth)}};
    bytes += round_up(level.image.slice_pitch() * level.image.size[2], device::Memory::kAlignment);
    halve(width);
    halve(height);
    if ((shape.flags & (cudaArrayLayered | cudaArrayCubemap)) == 0) halve(depth);
  }
  return bytes;
}

std::vector<Array*> allocate_levels(Context& context, const ArrayShape& shape, unsigned count) {
  std::vector<Array> levels(count);
  const std::uint64_t address =
      allocate(context, lay_out(shape, levels), device::MemoryKind::device);
  std::vector<Array*> added;
  for (Array& level : levels) {
    level.image.address += address;
    added.push_back(&context.images.arrays.add(level));
  }
  return added;
}

// Moves on by whole rows, or within one.
void advance(Run& run, std::uint64_t bytes) {
  run.column += bytes;
  if (run.row_bytes == 0) return;
  run.address += run.column / run.row_bytes * run.row_pitch;
  run.column %= run.row_bytes;
}

}  // namespace

isa::TexelFormat format_of(const cudaChannelFormatDesc& channels) {
  const int kind = channels.f;
  if (kind == cudaChannelFormatKindNV12) unsupported("the NV12 format");
  if (kind > cudaChannelFormatKindSignedNormalized16X4) {
    unsupported("a block-compressed or packed texel format");
  }
  const std::array bits = {channels.x, channels.y, channels.z, channels.w};
  const int count = channels.w != 0 ? 4 : channels.y != 0 ? 2 : 1;
  bool valid =
      kind >= 0 && kind != cudaChannelFormatKindNone &&
      (bits[0] == 16 || bits[0] == 32 || (bits[0] == 8 && kind != cudaChannelFormatKindFloat));
  for (int n = 0; n < 4; ++n) valid &= bits[n] == (n < count ? bits[0] : 0);
  require(valid, cudaErrorInvalidChannelDescriptor);
  isa::TexelFormat format{Kind::floating, std::uint8_t(bits[0] / 8), std::uint8_t(count)};
  if (kind < cudaChannelFormatKindNone) {
    format.kind = static_cast<Kind>(kind);
    return format;
  }
  // Unsigned and then signed; of each, 8 and then 16 bits; of each, 1, 2 and 4 channels.
  const int place = kind - cudaChannelFormatKindUnsignedNormalized8X1;
  require(count == 1 << place % 3 && format.channel_bytes == 1 + place / 3 % 2,
          cudaErrorInvalidChannelDescriptor);
  format.kind = place < 6 ? Kind::unsigned_integer : Kind::signed_integer;
  format.normalised = true;
  return format;
}

// A copy may name an array of any device.
Array& array_at(Context& context, const void* handle) {
  for (unsigned gpu = 0; gpu < context.device.limits().gpus; ++gpu) {
    if (Array* array = context_of(gpu).images.arrays.find(handle)) return *array;
  }
  fail(cudaErrorInvalidResourceHandle);
}

Array& create_array(Context& context, const ArrayShape& shape) {
  check_shape(shape, false);
  return *allocate_levels(context, shape, 1)[0];
}

MipmappedArray& create_mipmapped_array(Context& context, const ArrayShape& shape, unsigned levels) {
  check_shape(shape, true);
  const auto [width, height, depth] = shape.extent;
  const unsigned most = 1 + highest_bit(std::max({width, height, depth}));
  const MipmappedArray array{allocate_levels(context, shape, std::clamp(levels, 1U, most))};
  for (Array* level : array.levels) level->is_level = true;
  return context.images.mipmapped_arrays.add(array);
}

Array& level_of(Context& context, const void* mipmapped_array, unsigned level) {
  const std::vector<Array*>& levels = context.images.mipmapped_arrays.at(mipmapped_array).levels;
  require(level < levels.size());
  return *levels[level];
}

void destroy_array(Context& context, const void* handle) {
  const Array& array = array_at(context, handle);
  require(!array.is_level);
  Context& owner = context_of(given(context.device.memory().find(array.image.address)).gpu);
  free_device(context, array.image.address);
  owner.images.arrays.remove(handle);
}

void destroy_mipmapped_array(Context& context, const void* handle) {
  const MipmappedArray& array = context.images.mipmapped_arrays.at(handle);
  free_device(context, array.levels[0]->image.address);
  for (const Array* level : array.levels) context.images.arrays.remove(level);
  context.images.mipmapped_arrays.remove(handle);
}

device::Strided box_in(const Array& array, const cudaPos& corner, const device::Extent& extent) {
  const isa::Image& image = array.image;
  const auto fits = [](std::uint64_t first, std::uint64_t count, std::uint64_t size) {
    return first <= size && count <= size - first;
  };
  require(fits(corner.x, extent.row_bytes, array.row_bytes()) &&
          fits(corner.y, extent.rows, image.size[1]) &&
          fits(corner.z, extent.slices, image.size[2]));
  return {image.address + corner.z * image.slice_pitch() + corner.y * image.row_pitch + corner.x,
          image.row_pitch, image.slice_pitch()};
}

Run run_in(const Array& array, std::uint64_t column, std::uint64_t row, std::uint64_t bytes) {
  const isa::Image& image = array.image;
  require(column < array.row_bytes() && row < image.size[1] &&
          bytes <= (image.size[1] - row) * array.row_bytes() - column);
  return {image.address + row * image.row_pitch, column, array.row_bytes(), image.row_pitch};
}

std::vector<device::Copy> copies_of(Run to, Run from, std::uint64_t bytes) {
  std::vector<device::Copy> copies;
  while (bytes != 0) {
    const auto room = [&](const Run& run) {
      return run.row_bytes != 0 ? run.row_bytes - run.column : bytes;
    };
    const std::uint64_t piece = std::min({bytes, room(to), room(from)});
    const auto repeats = [&](const Run& run) {
      return run.row_bytes == 0 || run.row_bytes == piece;
    };
    const auto end_of = [&](const Run& run) {
      return device::Strided{run.address + run.column, run.row_bytes != 0 ? run.row_pitch : piece};
    };
    const device::Extent extent{piece, repeats(to) && repeats(from) ? bytes / piece : 1};
    copies.push_back({end_of(to), end_of(from), extent});
    advance(to, extent.bytes());
    advance(from, extent.bytes());
    bytes -= extent.bytes();
  }
  return copies;
}

}  // namespace simtlm::cuda
