#include "core/default_stream.hpp"
#include "runtime/api.hpp"

using device::address_of;

namespace {

// `describe` takes the context and these arguments, and returns the copy.
template <typename Describe, typename... Arguments>
cudaError_t copy_with(When when, Describe describe, Arguments... arguments) {
  return call([&](Context& context) { copy(context, describe(context, arguments...), when); });
}

device::Copy copy_2d(Context& context, void* to, size_t to_pitch, const void* from,
                     size_t from_pitch, size_t row_bytes, size_t rows, cudaMemcpyKind kind) {
  return copy_of(context,
                 {{address_of(to), to_pitch}, {address_of(from), from_pitch}, {row_bytes, rows}},
                 kind);
}

device::Copy copy_3d(Context& context, const cudaMemcpy3DParms* parameters) {
  return copy_of(context, given(parameters));
}

cudaError_t fill_box(When when, cudaPitchedPtr box, int value, cudaExtent extent) {
  return call([&](Context& context) {
    const device::Fill work{{address_of(box.ptr), box.pitch, box.pitch * box.ysize},
                            {extent.width, extent.height, extent.depth},
                            static_cast<std::uint8_t>(value)};
    fill(context, work, when);
  });
}

}  // namespace

cudaError_t cudaMemcpy(void* to, const void* from, size_t bytes, cudaMemcpyKind kind) {
  return copy_with(now(), plain_copy, to, from, bytes, kind);
}

cudaError_t cudaMemcpyAsync(void* to, const void* from, size_t bytes, cudaMemcpyKind kind,
                            cudaStream_t stream) {
  return copy_with(in(stream), plain_copy, to, from, bytes, kind);
}

cudaError_t cudaMemcpy2D(void* to, size_t to_pitch, const void* from, size_t from_pitch,
                         size_t row_bytes, size_t rows, cudaMemcpyKind kind) {
  return copy_with(now(), copy_2d, to, to_pitch, from, from_pitch, row_bytes, rows, kind);
}

cudaError_t cudaMemcpy2DAsync(void* to, size_t to_pitch, const void* from, size_t from_pitch,
                              size_t row_bytes, size_t rows, cudaMemcpyKind kind,
                              cudaStream_t stream) {
  return copy_with(in(stream), copy_2d, to, to_pitch, from, from_pitch, row_bytes, rows, kind);
}

cudaError_t cudaMemcpy3D(const cudaMemcpy3DParms* parameters) {
  return copy_with(now(), copy_3d, parameters);
}

cudaError_t cudaMemcpy3DAsync(const cudaMemcpy3DParms* parameters, cudaStream_t stream) {
  return copy_with(in(stream), copy_3d, parameters);
}

cudaError_t cudaMemcpyToSymbol(const void* symbol, const void* from, size_t bytes, size_t offset,
                               cudaMemcpyKind kind) {
  return copy_with(now(), copy_to_symbol, symbol, from, bytes, offset, kind);
}

cudaError_t cudaMemcpyToSymbolAsync(const void* symbol, const void* from, size_t bytes,
                                    size_t offset, cudaMemcpyKind kind, cudaStream_t stream) {
  return copy_with(in(stream), copy_to_symbol, symbol, from, bytes, offset, kind);
}

cudaError_t cudaMemcpyFromSymbol(void* to, const void* symbol, size_t bytes, size_t offset,
                                 cudaMemcpyKind kind) {
  return copy_with(now(), copy_from_symbol, to, symbol, bytes, offset, kind);
}

cudaError_t cudaMemcpyFromSymbolAsync(void* to, const void* symbol, size_t bytes, size_t offset,
                                      cudaMemcpyKind kind, cudaStream_t stream) {
  return copy_with(in(stream), copy_from_symbol, to, symbol, bytes, offset, kind);
}

cudaError_t cudaMemset(void* to, int value, size_t bytes) {
  return fill_box(now(), {to, 0, 0, 0}, value, {bytes, 1, 1});
}

cudaError_t cudaMemsetAsync(void* to, int value, size_t bytes, cudaStream_t stream) {
  return fill_box(in(stream), {to, 0, 0, 0}, value, {bytes, 1, 1});
}

cudaError_t cudaMemset2D(void* to, size_t pitch, int value, size_t row_bytes, size_t rows) {
  return fill_box(now(), {to, pitch, 0, 0}, value, {row_bytes, rows, 1});
}

cudaError_t cudaMemset2DAsync(void* to, size_t pitch, int value, size_t row_bytes, size_t rows,
                              cudaStream_t stream) {
  return fill_box(in(stream), {to, pitch, 0, 0}, value, {row_bytes, rows, 1});
}

cudaError_t cudaMemset3D(cudaPitchedPtr box, int value, cudaExtent extent) {
  return fill_box(now(), box, value, extent);
}

cudaError_t cudaMemset3DAsync(cudaPitchedPtr box, int value, cudaExtent extent,
                              cudaStream_t stream) {
  return fill_box(in(stream), box, value, extent);
}

cudaError_t cudaMallocAsync(void** pointer, size_t bytes, cudaStream_t stream) {
  return call([&](Context& context) {
    require(pointer != nullptr);
    *pointer = pointer_to(allocate_in_stream(context, bytes, actual(stream)));
  });
}

cudaError_t cudaMallocFromPoolAsync(void** pointer, size_t bytes, cudaMemPool_t pool,
                                    cudaStream_t stream) {
  const cudaError_t status = call([&](Context& context) {
    if (context.pools.at(pool, cudaErrorInvalidValue).gpu ==
        context.streams.at(actual(stream)).device->gpu())
      return;
    unsupported("allocating from a pool in another device's stream");
  });
  return status != cudaSuccess ? status : cudaMallocAsync(pointer, bytes, stream);
}

cudaError_t cudaFreeAsync(void* pointer, cudaStream_t stream) {
  return call(
      [&](Context& context) { free_in_stream(context, address_of(pointer), actual(stream)); });
}

// Managed memory never migrates and is open to every stream, so nothing moves.
#if CUDART_VERSION >= 13000
cudaError_t cudaMemPrefetchAsync(const void* pointer, size_t bytes, Location /*location*/,
                                 unsigned /*flags*/, cudaStream_t stream) {
#else
cudaError_t cudaMemPrefetchAsync(const void* pointer, size_t bytes, Location /*location*/,
                                 cudaStream_t stream) {
#endif
  return cudaStreamAttachMemAsync(stream, const_cast<void*>(pointer), bytes, cudaMemAttachGlobal);
}

cudaError_t cudaStreamAttachMemAsync(cudaStream_t stream, void* pointer, size_t bytes,
                                     unsigned /*flags*/) {
  return call([&](Context& context) {
    context.streams.at(actual(stream));
    check_managed(context, address_of(pointer), bytes);
  });
}
