#include "runtime/api.hpp"

using device::address_of;
using device::MemoryKind;

cudaError_t cudaMalloc(void** pointer, size_t bytes) {
  return call(
      [&](Context& context) { allocate_into(context, pointer, bytes, MemoryKind::device); });
}

cudaError_t cudaMallocManaged(void** pointer, size_t bytes, unsigned flags) {
  return call([&](Context& context) {
    require(flags == cudaMemAttachGlobal || flags == cudaMemAttachHost);
    allocate_into(context, pointer, bytes, MemoryKind::managed);
  });
}

cudaError_t cudaHostAlloc(void** pointer, size_t bytes, unsigned flags) {
  return call(
      [&](Context& context) { allocate_into(context, pointer, bytes, MemoryKind::pinned, flags); });
}

cudaError_t cudaMallocHost(void** pointer, size_t bytes) {
  return cudaHostAlloc(pointer, bytes, cudaHostAllocDefault);
}

cudaError_t cudaMallocPitch(void** pointer, size_t* pitch, size_t row_bytes, size_t rows) {
  return call([&](Context& context) {
    allocate_into(context, pointer, pitched_bytes(row_bytes, rows, given(pitch)),
                  MemoryKind::device);
  });
}

cudaError_t cudaMalloc3D(cudaPitchedPtr* box, cudaExtent extent) {
  size_t rows = 0;
  if (box == nullptr) return remember(cudaErrorInvalidValue);
  if (__builtin_mul_overflow(extent.height, extent.depth, &rows)) {
    return remember(cudaErrorMemoryAllocation);
  }
  box->xsize = extent.width;
  box->ysize = extent.height;
  return cudaMallocPitch(&box->ptr, &box->pitch, extent.width, rows);
}

cudaError_t cudaFree(void* pointer) {
  return call([&](Context& context) { free_device(context, address_of(pointer)); });
}

cudaError_t cudaFreeHost(void* pointer) {
  return call([&](Context& context) { free_pinned(context, pointer); });
}

cudaError_t cudaHostRegister(void* pointer, size_t bytes, unsigned flags) {
  return call([&](Context& context) { register_host(context, pointer, bytes, flags); });
}

cudaError_t cudaHostUnregister(void* pointer) {
  return call([&](Context& context) { unregister_host(context, pointer); });
}

cudaError_t cudaHostGetDevicePointer(void** device_pointer, void* pointer, unsigned flags) {
  return call([&](Context& context) {
    require(flags == 0);
    host_region(context, pointer);
    given(device_pointer) = pointer;
  });
}

cudaError_t cudaHostGetFlags(unsigned* flags, void* pointer) {
  return call([&](Context& context) { given(flags) = host_region(context, pointer).flags; });
}

cudaError_t cudaMemGetInfo(size_t* free, size_t* total) {
  return call([&](Context& context) { memory_info(context, free, total); });
}

cudaError_t cudaPointerGetAttributes(cudaPointerAttributes* attributes, const void* pointer) {
  return call([&](Context& context) {
    cudaPointerAttributes& result = given(attributes) = {};
    const device::Region* region = context.device.memory().find(address_of(pointer));
    result.device = region != nullptr ? int(region->gpu) : cudaInvalidDeviceId;
    if (region == nullptr || region->kind != MemoryKind::device) {
      result.hostPointer = const_cast<void*>(pointer);
    }
    if (region == nullptr) return;
    result.devicePointer = const_cast<void*>(pointer);
    result.type = region->is_page_locked()              ? cudaMemoryTypeHost
                  : region->kind == MemoryKind::managed ? cudaMemoryTypeManaged
                                                        : cudaMemoryTypeDevice;
  });
}

cudaError_t cudaGetSymbolAddress(void** pointer, const void* symbol) {
  return call([&](Context& context) {
    given(pointer) = pointer_to(context.code.variable(context.device, symbol).address);
  });
}

cudaError_t cudaGetSymbolSize(size_t* bytes, const void* symbol) {
  return call([&](Context& context) {
    given(bytes) = context.code.variable(context.device, symbol).bytes;
  });
}

// Managed memory never migrates, so advice has nothing to change.
cudaError_t cudaMemAdvise(const void* pointer, size_t bytes, cudaMemoryAdvise /*advice*/,
                          Location /*location*/) {
  return call([&](Context& context) { check_managed(context, address_of(pointer), bytes); });
}

cudaChannelFormatDesc cudaCreateChannelDesc(int x, int y, int z, int w,
                                            cudaChannelFormatKind kind) {
  return {x, y, z, w, kind};
}
