#include "core/default_stream.hpp"
#include "driver/api.hpp"

using device::address_of;

namespace {

CUresult copy_bytes(When when, CUdeviceptr to, CUdeviceptr from, size_t bytes) {
  return call([&](Context& context) { copy(context, {{to}, {from}, {bytes}}, when); });
}

CUresult copy_peer(When when, CUdeviceptr to, CUcontext to_context, CUdeviceptr from,
                   CUcontext from_context, size_t bytes) {
  return call([&](Context& context) {
    copy_between_peers(context, {{to}, {from}, {bytes}}, device_of(to_context),
                       device_of(from_context), when);
  });
}

// One end of a CUDA_MEMCPY2D or a CUDA_MEMCPY3D.
struct End {
  CUmemorytype type;
  const void* host;
  CUdeviceptr address;
  CUarray array;
  cudaPos corner;
  size_t pitch;
  size_t height = 0;
};

device::Strided box_of(Context& context, const End& end, const device::Extent& extent) {
  if (end.type == CU_MEMORYTYPE_ARRAY) {
    return box_in(array_at(context, end.array), end.corner, extent);
  }
  const std::uint64_t base = end.type == CU_MEMORYTYPE_HOST ? address_of(end.host) : end.address;
  const std::uint64_t slice = end.pitch * end.height;
  const auto [x, y, z] = end.corner;
  return {base + z * slice + y * end.pitch + x, end.pitch, slice};
}

template <typename Parameters>
CUresult copy_box(When when, const Parameters* parameters) {
  return call([&](Context& context) {
    const Parameters& p = given(parameters);
    End to{p.dstMemoryType, p.dstHost, p.dstDevice, p.dstArray, {p.dstXInBytes, p.dstY, 0},
           p.dstPitch};
    End from{p.srcMemoryType, p.srcHost, p.srcDevice, p.srcArray, {p.srcXInBytes, p.srcY, 0},
             p.srcPitch};
    device::Extent extent{p.WidthInBytes, p.Height};
    if constexpr (std::is_same_v<Parameters, CUDA_MEMCPY3D>) {
      extent.slices = p.Depth;
      to.corner.z = p.dstZ;
      to.height = p.dstHeight;
      from.corner.z = p.srcZ;
      from.height = p.srcHeight;
    }
    copy(context, {box_of(context, to, extent), box_of(context, from, extent), extent}, when);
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

CUresult cuMemcpyPeer(CUdeviceptr to, CUcontext to_context, CUdeviceptr from,
                      CUcontext from_context, size_t bytes) {
  return copy_peer(now(), to, to_context, from, from_context, bytes);
}
CUresult cuMemcpyPeerAsync(CUdeviceptr to, CUcontext to_context, CUdeviceptr from,
                           CUcontext from_context, size_t bytes, CUstream stream) {
  return copy_peer(in(stream), to, to_context, from, from_context, bytes);
}

CUresult cuMemcpy2D(const CUDA_MEMCPY2D* parameters) { return copy_box(now(), parameters); }
CUresult cuMemcpy2DUnaligned(const CUDA_MEMCPY2D* parameters) {
  return copy_box(now(), parameters);
}
CUresult cuMemcpy3D(const CUDA_MEMCPY3D* parameters) { return copy_box(now(), parameters); }

CUresult cuMemcpy2DAsync(const CUDA_MEMCPY2D* parameters, CUstream stream) {
  return copy_box(in(stream), parameters);
}
CUresult cuMemcpy3DAsync(const CUDA_MEMCPY3D* parameters, CUstream stream) {
  return copy_box(in(stream), parameters);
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
