#include "runtime/api.hpp"

namespace simtlm::cuda {
namespace {

void* part_of_symbol(Context& context, const void* symbol, std::size_t bytes, std::size_t offset) {
  const lower::DeviceVariable& variable = context.code.variable(context.device, symbol);
  require(offset <= variable.bytes && bytes <= variable.bytes - offset);
  return pointer_to(variable.address + offset);
}

device::Strided corner_of(const cudaPitchedPtr& box, const cudaPos& at) {
  const std::uint64_t slice = box.pitch * box.ysize;
  return {device::address_of(box.ptr) + at.z * slice + at.y * box.pitch + at.x, box.pitch, slice};
}

}  // namespace

device::Launch launch_of(Context& context, const cudaKernelNodeParams& parameters) {
  device::Launch launch = make_launch(context, parameters.func, dim3_of(parameters.gridDim),
                                      dim3_of(parameters.blockDim), parameters.sharedMemBytes);
  set_arguments(launch, parameters.kernelParams, parameters.extra);
  return launch;
}

// Addresses are unified, so the kind only has to be plausible.
device::Copy copy_of(Context& context, const device::Copy& copy, cudaMemcpyKind kind) {
  const unsigned direction = kind;
  require(direction <= cudaMemcpyDefault, cudaErrorInvalidMemcpyDirection);
  require(copy.extent.rows <= 1 ||
              copy.extent.row_bytes <= std::min(copy.to.row_pitch, copy.from.row_pitch),
          cudaErrorInvalidPitchValue);
  if (copy.extent.bytes() == 0) return copy;
  const device::Memory& memory = context.device.memory();
  const bool within = direction == cudaMemcpyDeviceToDevice;
  if (within || direction == cudaMemcpyHostToDevice) given(memory.find(copy.to.address));
  if (within || direction == cudaMemcpyDeviceToHost) given(memory.find(copy.from.address));
  return copy;
}

device::Copy copy_of(Context& context, const cudaMemcpy3DParms& parameters) {
  // With an array at either end, the width counts its texels.
  const cudaArray_t array = parameters.srcArray ? parameters.srcArray : parameters.dstArray;
  const std::uint64_t texel = array != nullptr ? array_at(context, array).format.bytes() : 1;
  const auto [width, height, depth] = parameters.extent;
  require(width <= SIZE_MAX / texel);
  const device::Extent extent{width * texel, height, depth};
  const auto end_of = [&](cudaArray_t handle, const cudaPitchedPtr& box, const cudaPos& at) {
    if (handle == nullptr) return corner_of(box, at);
    const Array& end = array_at(context, handle);
    require(box.ptr == nullptr && end.format.bytes() == texel && at.x <= end.image.size[0]);
    return box_in(end, {at.x * texel, at.y, at.z}, extent);
  };
  return copy_of(context,
                 {end_of(parameters.dstArray, parameters.dstPtr, parameters.dstPos),
                  end_of(parameters.srcArray, parameters.srcPtr, parameters.srcPos), extent},
                 parameters.kind);
}

device::Copy plain_copy(Context& context, void* to, const void* from, std::size_t bytes,
                        cudaMemcpyKind kind) {
  return copy_of(context, {{device::address_of(to)}, {device::address_of(from)}, {bytes}}, kind);
}

device::Copy copy_to_symbol(Context& context, const void* symbol, const void* from,
                            std::size_t bytes, std::size_t offset, cudaMemcpyKind kind) {
  require(kind != cudaMemcpyHostToHost && kind != cudaMemcpyDeviceToHost,
          cudaErrorInvalidMemcpyDirection);
  return plain_copy(context, part_of_symbol(context, symbol, bytes, offset), from, bytes, kind);
}

device::Copy copy_from_symbol(Context& context, void* to, const void* symbol, std::size_t bytes,
                              std::size_t offset, cudaMemcpyKind kind) {
  require(kind != cudaMemcpyHostToHost && kind != cudaMemcpyHostToDevice,
          cudaErrorInvalidMemcpyDirection);
  return plain_copy(context, to, part_of_symbol(context, symbol, bytes, offset), bytes, kind);
}

}  // namespace simtlm::cuda
