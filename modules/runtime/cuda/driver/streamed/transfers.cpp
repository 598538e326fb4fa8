#include "core/default_stream.hpp"
#include "driver/api.hpp"

using device::address_of;

namespace {

CUresult copy_bytes(When when, CUdeviceptr to, CUdeviceptr from, size_t bytes) {
  return call([&](Context& context) { copy(context, {{to}, {from}, {bytes}}, when); });
}

std::uint64_t base_of(CUmemorytype type, const void* host, CUdeviceptr address) {
  if (type == CU_MEMORYTYPE_ARRAY) unsupported("copying a CUDA array");
  return type == CU_MEMORYTYPE_HOST ? address_of(host) : address;
}

// CUDA_MEMCPY2D and CUDA_MEMCPY3D name these fields alike.
template <typename Parameters>
device::Copy rows_of(const Parameters& p) {
  return {{base_of(p.dstMemoryType, p.dstHost, p.dstDevice) + p.dstY * p.dstPitch + p.dstXInBytes,
           p.dstPitch},
          {base_of(p.srcMemoryType, p.srcHost, p.srcDevice) + p.srcY * p.srcPitch + p.srcXInBytes,
           p.srcPitch},
          {p.WidthInBytes, p.Height}};
}

CUresult copy_2d(When when, const CUDA_MEMCPY2D* parameters) {
  return call([&](Context& context) { copy(context, rows_of(given(parameters)), when); });
}

CUresult copy_3d(When when, const CUDA_MEMCPY3D* parameters) {
  return call([&](Context& context) {
    device::Copy work = rows_of(given(parameters));
    work.extent.slices = parameters->Depth;
    work.to.slice_pitch = parameters->dstPitch * parameters->dstHeight;
    work.to.address += parameters->dstZ * work.to.slice_pitch;
    work.from.slice_pitch = parameters->srcPitch * parameters->srcHeight;
    work.from.address += parameters->srcZ * work.from.slice_pitch;
    copy(context, work, when);
  });
}

template <typename Value>
CUresult fill_with(When when, CUdeviceptr to, Value value, size_t count, size_t pitch = 0,
                   size_t rows = 1) {
  return call([&](Context& context) {
    require(count <= SIZE_MAX / sizeof value);
    fill(context, {{to, pitch}, {count * sizeof value, rows}, value, sizeof value}, when);
  });
}

}  // namespace

CUresult cuMemcpy(CUdeviceptr to, CUdeviceptr from, size_t bytes) {
  return copy_bytes(now(), to, from, bytes);
}
CUresult cuMemcpyDtoD(CUdeviceptr to, CUdeviceptr from, size_t bytes) {
  return copy_bytes(now(), to, from, bytes);
}
CUresult cuMemcpyHtoD(CUdeviceptr to, const void* from, size_t bytes) {
  return copy_bytes(now(), to, address_of(from), bytes);
}
CUresult cuMemcpyDtoH(void* to, CUdeviceptr from, size_t bytes) {
  return copy_bytes(now(), address_of(to), from, bytes);
}

CUresult cuMemcpyAsync(CUdeviceptr to, CUdeviceptr from, size_t bytes, CUstream stream) {
  return copy_bytes(in(stream), to, from, bytes);
}
CUresult cuMemcpyDtoDAsync(CUdeviceptr to, CUdeviceptr from, size_t bytes, CUstream stream) {
  return copy_bytes(in(stream), to, from, bytes);
}
CUresult cuMemcpyHtoDAsync(CUdeviceptr to, const void* from, size_t bytes, CUstream stream) {
  return copy_bytes(in(stream), to, address_of(from), bytes);
}
CUresult cuMemcpyDtoHAsync(void* to, CUdeviceptr from, size_t bytes, CUstream stream) {
  return copy_bytes(in(stream), address_of(to), from, bytes);
}

CUresult cuMemcpy2D(const CUDA_MEMCPY2D* parameters) { return copy_2d(now(), parameters); }
CUresult cuMemcpy2DUnaligned(const CUDA_MEMCPY2D* parameters) { return copy_2d(now(), parameters); }
CUresult cuMemcpy3D(const CUDA_MEMCPY3D* parameters) { return copy_3d(now(), parameters); }

CUresult cuMemcpy2DAsync(const CUDA_MEMCPY2D* parameters, CUstream stream) {
  return copy_2d(in(stream), parameters);
}
CUresult cuMemcpy3DAsync(const CUDA_MEMCPY3D* parameters, CUstream stream) {
  return copy_3d(in(stream), parameters);
}

CUresult cuMemsetD8(CUdeviceptr to, unsigned char value, size_t count) {
  return fill_with(now(), to, value, count);
}
CUresult cuMemsetD16(CUdeviceptr to, unsigned short value, size_t count) {
  return fill_with(now(), to, value, count);
}
CUresult cuMemsetD32(CUdeviceptr to, unsigned value, size_t count) {
  return fill_with(now(), to, value, count);
}

CUresult cuMemsetD8Async(CUdeviceptr to, unsigned char value, size_t count, CUstream stream) {
  return fill_with(in(stream), to, value, count);
}
CUresult cuMemsetD16Async(CUdeviceptr to, unsigned short value, size_t count, CUstream stream) {
  return fill_with(in(stream), to, value, count);
}
CUresult cuMemsetD32Async(CUdeviceptr to, unsigned value, size_t count, CUstream stream) {
  return fill_with(in(stream), to, value, count);
}

CUresult cuMemsetD2D8(CUdeviceptr to, size_t pitch, unsigned char value, size_t count,
                      size_t rows) {
  return fill_with(now(), to, value, count, pitch, rows);
}
CUresult cuMemsetD2D16(CUdeviceptr to, size_t pitch, unsigned short value, size_t count,
                       size_t rows) {
  return fill_with(now(), to, value, count, pitch, rows);
}
CUresult cuMemsetD2D32(CUdeviceptr to, size_t pitch, unsigned value, size_t count, size_t rows) {
  return fill_with(now(), to, value, count, pitch, rows);
}

CUresult cuMemAllocAsync(CUdeviceptr* address, size_t bytes, CUstream stream) {
  return call([&](Context& context) {
    given(address) = allocate_in_stream(context, bytes, actual(stream));
  });
}

CUresult cuMemFreeAsync(CUdeviceptr address, CUstream stream) {
  return call([&](Context& context) { free_in_stream(context, address, actual(stream)); });
}
