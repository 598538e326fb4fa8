// The platform, as CUDA describes a device.
#include <cuda_runtime_api.h>

#include <algorithm>
#include <climits>

#include "core/context.hpp"

namespace simtlm::cuda {
namespace {

struct Property {
  cudaDeviceAttr attribute;
  std::uint64_t value;
  int cudaDeviceProp::*field = nullptr;
  std::size_t cudaDeviceProp::*size_field = nullptr;
};

unsigned lanes_of(const gpu::Limits& limits, isa::Unit unit) {
  return limits.unit_lanes[static_cast<unsigned>(unit)];
}

// Every attribute that is not listed is 0: a feature that is absent.
std::vector<Property> properties_of(const gpu::Limits& limits, int ordinal) {
  using P = cudaDeviceProp;
  // Programs work out the bandwidth from two transfers in each cycle of the memory clock.
  const std::uint64_t bus_bits =
      ceil_div(limits.dram_bytes_per_second * 8, std::max<std::uint64_t>(1, 2 * limits.dram_hertz));
  // clang-format off
  return {
    {cudaDevAttrComputeCapabilityMajor, limits.compute_capability / 10, &P::major},
    {cudaDevAttrComputeCapabilityMinor, limits.compute_capability % 10, &P::minor},
    {cudaDevAttrMultiProcessorCount, limits.sm_count, &P::multiProcessorCount},
    {cudaDevAttrWarpSize, isa::kWarpSize, &P::warpSize},
    {cudaDevAttrMaxThreadsPerBlock, limits.max_block_threads, &P::maxThreadsPerBlock},
    {cudaDevAttrMaxBlockDimX, limits.max_block.x},
    {cudaDevAttrMaxBlockDimY, limits.max_block.y},
    {cudaDevAttrMaxBlockDimZ, limits.max_block.z},
    {cudaDevAttrMaxGridDimX, limits.max_grid.x},
    {cudaDevAttrMaxGridDimY, limits.max_grid.y},
    {cudaDevAttrMaxGridDimZ, limits.max_grid.z},
    {cudaDevAttrMaxThreadsPerMultiProcessor, limits.sm.warps * isa::kWarpSize, &P::maxThreadsPerMultiProcessor},
    {cudaDevAttrMaxBlocksPerMultiprocessor, limits.sm.blocks, &P::maxBlocksPerMultiProcessor},
    {cudaDevAttrMaxRegistersPerBlock, limits.sm.registers, &P::regsPerBlock},
    {cudaDevAttrMaxRegistersPerMultiprocessor, limits.sm.registers, &P::regsPerMultiprocessor},
    {cudaDevAttrMaxSharedMemoryPerBlock, limits.max_block_shared_bytes, nullptr, &P::sharedMemPerBlock},
    {cudaDevAttrMaxSharedMemoryPerBlockOptin, limits.sm.most_for_a_block(), nullptr, &P::sharedMemPerBlockOptin},
    {cudaDevAttrReservedSharedMemoryPerBlock, limits.sm.shared_reserved, nullptr, &P::reservedSharedMemPerBlock},
    {cudaDevAttrMaxSharedMemoryPerMultiprocessor, limits.sm.shared_bytes, nullptr, &P::sharedMemPerMultiprocessor},
    {cudaDevAttrTotalConstantMemory, 64 << 10, nullptr, &P::totalConstMem},
    {cudaDevAttrMaxPitch, INT_MAX, nullptr, &P::memPitch},
    {cudaDevAttrTextureAlignment, device::Memory::kAlignment, nullptr, &P::textureAlignment},
    {cudaDevAttrTexturePitchAlignment, 32, nullptr, &P::texturePitchAlignment},
    {cudaDevAttrSurfaceAlignment, device::Memory::kAlignment, nullptr, &P::surfaceAlignment},
    {cudaDevAttrClockRate, limits.core_hertz / 1000},
    {cudaDevAttrMemoryClockRate, limits.dram_hertz / 1000},
    {cudaDevAttrGlobalMemoryBusWidth, bus_bits, &P::memoryBusWidth},
    {cudaDevAttrL2CacheSize, limits.l2_bytes, &P::l2CacheSize},
    {cudaDevAttrSingleToDoublePrecisionPerfRatio, lanes_of(limits, isa::Unit::fp32) / std::max(1U, lanes_of(limits, isa::Unit::fp64))},
    {cudaDevAttrPciBusId, 1U + ordinal, &P::pciBusID},
    {cudaDevAttrGpuOverlap, 1},
    {cudaDevAttrAsyncEngineCount, 2, &P::asyncEngineCount},
    {cudaDevAttrConcurrentKernels, 1, &P::concurrentKernels},
    {cudaDevAttrStreamPrioritiesSupported, 1, &P::streamPrioritiesSupported},
    {cudaDevAttrCooperativeLaunch, 1, &P::cooperativeLaunch},
    {cudaDevAttrGlobalL1CacheSupported, 1, &P::globalL1CacheSupported},
    {cudaDevAttrLocalL1CacheSupported, 1, &P::localL1CacheSupported},
    {cudaDevAttrUnifiedAddressing, 1, &P::unifiedAddressing},
    {cudaDevAttrCanMapHostMemory, 1, &P::canMapHostMemory},
    {cudaDevAttrHostRegisterSupported, 1, &P::hostRegisterSupported},
    {cudaDevAttrCanUseHostPointerForRegisteredMem, 1, &P::canUseHostPointerForRegisteredMem},
    {cudaDevAttrManagedMemory, 1, &P::managedMemory},
    {cudaDevAttrConcurrentManagedAccess, 1, &P::concurrentManagedAccess},
    {cudaDevAttrMemoryPoolsSupported, 1, &P::memoryPoolsSupported},
  };
  // clang-format on
}

}  // namespace

int device_attribute(const gpu::Limits& limits, int attribute, int device) {
  require(attribute > 0 && attribute < cudaDevAttrMax);
  for (const Property& property : properties_of(limits, device)) {
    if (property.attribute == attribute) return std::min<std::uint64_t>(property.value, INT_MAX);
  }
  return image_limit(attribute);
}

cudaDeviceProp device_properties(const gpu::Limits& limits, int device) {
  cudaDeviceProp properties{};
  for (const Property& property : properties_of(limits, device)) {
    if (property.field != nullptr) properties.*property.field = property.value;
    if (property.size_field != nullptr) properties.*property.size_field = property.value;
  }
  limits.device_name.copy(properties.name, sizeof properties.name - 1);
  limits.device_name.copy(properties.uuid.bytes, sizeof properties.uuid.bytes);
  properties.uuid.bytes[sizeof properties.uuid.bytes - 1] = static_cast<char>(device);
  set_image_limits(properties);
  properties.totalGlobalMem = limits.memory_bytes;
  for (int axis = 0; axis < 3; ++axis) {
    properties.maxThreadsDim[axis] =
        device_attribute(limits, cudaDevAttrMaxBlockDimX + axis, device);
    properties.maxGridSize[axis] = device_attribute(limits, cudaDevAttrMaxGridDimX + axis, device);
  }
#if CUDART_VERSION < 13000
  properties.clockRate = device_attribute(limits, cudaDevAttrClockRate, device);
  properties.memoryClockRate = device_attribute(limits, cudaDevAttrMemoryClockRate, device);
  properties.deviceOverlap = 1;
#endif
  return properties;
}

std::size_t get_limit(Context& context, int limit) {
  if (limit == cudaLimitStackSize) return context.device.stack_bytes();
  if (limit == cudaLimitMallocHeapSize) return context.device.heap_bytes();
  const auto found = context.preferences.limits.find(limit);
  require(found != context.preferences.limits.end(), cudaErrorUnsupportedLimit);
  return found->second;
}

void set_limit(Context& context, int limit, std::size_t value) {
  constexpr std::size_t kMaxStackBytes = 512 << 10;  // a thread's local memory
  if (limit == cudaLimitStackSize) {
    require(value <= kMaxStackBytes);
    context.device.set_stack_bytes(round_up(value, 16));
  } else if (limit == cudaLimitMallocHeapSize) {
    context.device.set_heap_bytes(value);
  } else {
    get_limit(context, limit);
    context.preferences.limits[limit] = value;
  }
}

}  // namespace simtlm::cuda
