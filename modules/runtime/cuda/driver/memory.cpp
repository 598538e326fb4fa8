#include "driver/api.hpp"

using device::MemoryKind;

namespace {

CUresult allocate_address(CUdeviceptr* address, size_t bytes, MemoryKind kind) {
  return call([&](Context& context) {
    require(address != nullptr && bytes != 0);
    *address = allocate(context, bytes, kind);
  });
}

template <typename T>
void store(void* data, T value) {
  given(static_cast<T*>(data)) = value;
}

}  // namespace

CUresult cuMemAlloc(CUdeviceptr* address, size_t bytes) {
  return allocate_address(address, bytes, MemoryKind::device);
}

CUresult cuMemAllocManaged(CUdeviceptr* address, size_t bytes, unsigned /*flags*/) {
  return allocate_address(address, bytes, MemoryKind::managed);
}

CUresult cuMemAllocPitch(CUdeviceptr* address, size_t* pitch, size_t row_bytes, size_t rows,
                         unsigned /*element_bytes*/) {
  return call([&](Context& context) {
    require(address != nullptr);
    *address = allocate(context, pitched_bytes(row_bytes, rows, given(pitch)), MemoryKind::device);
  });
}

CUresult cuMemFree(CUdeviceptr address) {
  return call([&](Context& context) { free_device(context, address); });
}

CUresult cuMemHostAlloc(void** pointer, size_t bytes, unsigned flags) {
  return call(
      [&](Context& context) { allocate_into(context, pointer, bytes, MemoryKind::pinned, flags); });
}

CUresult cuMemAllocHost(void** pointer, size_t bytes) { return cuMemHostAlloc(pointer, bytes, 0); }

CUresult cuMemFreeHost(void* pointer) {
  return call([&](Context& context) { free_pinned(context, pointer); });
}

CUresult cuMemHostRegister(void* pointer, size_t bytes, unsigned flags) {
  return call([&](Context& context) { register_host(context, pointer, bytes, flags); });
}

CUresult cuMemHostUnregister(void* pointer) {
  return call([&](Context& context) { unregister_host(context, pointer); });
}

CUresult cuMemHostGetDevicePointer(CUdeviceptr* address, void* pointer, unsigned /*flags*/) {
  return call([&](Context& context) {
    host_region(context, pointer);
    given(address) = device::address_of(pointer);
  });
}

CUresult cuMemGetInfo(size_t* free, size_t* total) {
  return call([&](Context& context) { memory_info(context, free, total); });
}

CUresult cuMemGetAddressRange(CUdeviceptr* base, size_t* bytes, CUdeviceptr address) {
  return call([&](Context& context) {
    const device::Region* region = context.device.memory().find(address);
    if (region == nullptr) fail(cudaErrorSymbolNotFound);
    set_if_wanted(base, region->address);
    set_if_wanted(bytes, region->bytes);
  });
}

CUresult cuPointerGetAttribute(void* data, CUpointer_attribute attribute, CUdeviceptr address) {
  return call([&](Context& context) {
    const device::Region& region = given(context.device.memory().find(address));
    switch (attribute) {
      case CU_POINTER_ATTRIBUTE_MEMORY_TYPE:
        return store<unsigned>(data,
                               region.is_page_locked() ? CU_MEMORYTYPE_HOST : CU_MEMORYTYPE_DEVICE);
      case CU_POINTER_ATTRIBUTE_HOST_POINTER:
        require(region.kind != MemoryKind::device);
        return store(data, pointer_to(address));
      case CU_POINTER_ATTRIBUTE_DEVICE_POINTER:
        return store(data, address);
      case CU_POINTER_ATTRIBUTE_IS_MANAGED:
        return store<unsigned>(data, region.kind == MemoryKind::managed);
      case CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL:
        return store<int>(data, region.gpu);
      case CU_POINTER_ATTRIBUTE_RANGE_START_ADDR:
        return store<CUdeviceptr>(data, region.address);
      case CU_POINTER_ATTRIBUTE_RANGE_SIZE:
        return store<size_t>(data, region.bytes);
      default:
        unsupported("pointer attribute " + std::to_string(attribute));
    }
  });
}
