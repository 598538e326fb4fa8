#include "core/default_stream.hpp"
#include "runtime/api.hpp"

namespace {

// A place in linear memory, or in an array. Its x is in bytes.
struct Corner {
  const void* memory;
  bool is_array;
  size_t x;
  size_t y;
  size_t pitch;
};

Corner in_array(cudaArray_const_t array, size_t x, size_t y) { return {array, true, x, y, 0}; }
Corner in_memory(const void* pointer, size_t pitch = 0) { return {pointer, false, 0, 0, pitch}; }

void check_direction(const Corner& to, const Corner& from, cudaMemcpyKind kind) {
  const bool to_host = kind == cudaMemcpyHostToHost || kind == cudaMemcpyDeviceToHost;
  const bool from_host = kind == cudaMemcpyHostToHost || kind == cudaMemcpyHostToDevice;
  require(!(to.is_array && to_host) && !(from.is_array && from_host),
          cudaErrorInvalidMemcpyDirection);
}

cudaError_t copy_box(When when, Corner to, Corner from, device::Extent extent,
                     cudaMemcpyKind kind) {
  return call([&](Context& context) {
    const auto end_of = [&](const Corner& at) {
      return at.is_array ? box_in(array_at(context, at.memory), {at.x, at.y, 0}, extent)
                         : device::Strided{device::address_of(at.memory), at.pitch};
    };
    check_direction(to, from, kind);
    copy(context, copy_of(context, {end_of(to), end_of(from), extent}, kind), when);
  });
}

cudaError_t copy_run(When when, Corner to, Corner from, size_t bytes, cudaMemcpyKind kind) {
  return call([&](Context& context) {
    const auto end_of = [&](const Corner& at) {
      return at.is_array ? run_in(array_at(context, at.memory), at.x, at.y, bytes)
                         : Run{device::address_of(at.memory)};
    };
    check_direction(to, from, kind);
    for (const device::Copy& part : copies_of(end_of(to), end_of(from), bytes)) {
      copy(context, copy_of(context, part, kind), when);
    }
  });
}

}  // namespace

cudaError_t cudaMemcpy2DToArray(cudaArray_t to, size_t x, size_t y, const void* from, size_t pitch,
                                size_t row_bytes, size_t rows, cudaMemcpyKind kind) {
  return copy_box(now(), in_array(to, x, y), in_memory(from, pitch), {row_bytes, rows}, kind);
}

cudaError_t cudaMemcpy2DToArrayAsync(cudaArray_t to, size_t x, size_t y, const void* from,
                                     size_t pitch, size_t row_bytes, size_t rows,
                                     cudaMemcpyKind kind, cudaStream_t stream) {
  return copy_box(in(stream), in_array(to, x, y), in_memory(from, pitch), {row_bytes, rows}, kind);
}

cudaError_t cudaMemcpy2DFromArray(void* to, size_t pitch, cudaArray_const_t from, size_t x,
                                  size_t y, size_t row_bytes, size_t rows, cudaMemcpyKind kind) {
  return copy_box(now(), in_memory(to, pitch), in_array(from, x, y), {row_bytes, rows}, kind);
}

cudaError_t cudaMemcpy2DFromArrayAsync(void* to, size_t pitch, cudaArray_const_t from, size_t x,
                                       size_t y, size_t row_bytes, size_t rows, cudaMemcpyKind kind,
                                       cudaStream_t stream) {
  return copy_box(in(stream), in_memory(to, pitch), in_array(from, x, y), {row_bytes, rows}, kind);
}

cudaError_t cudaMemcpy2DArrayToArray(cudaArray_t to, size_t to_x, size_t to_y,
                                     cudaArray_const_t from, size_t from_x, size_t from_y,
                                     size_t row_bytes, size_t rows, cudaMemcpyKind kind) {
  return copy_box(now(), in_array(to, to_x, to_y), in_array(from, from_x, from_y),
                  {row_bytes, rows}, kind);
}

cudaError_t cudaMemcpyToArray(cudaArray_t to, size_t x, size_t y, const void* from, size_t bytes,
                              cudaMemcpyKind kind) {
  return copy_run(now(), in_array(to, x, y), in_memory(from), bytes, kind);
}

cudaError_t cudaMemcpyToArrayAsync(cudaArray_t to, size_t x, size_t y, const void* from,
                                   size_t bytes, cudaMemcpyKind kind, cudaStream_t stream) {
  return copy_run(in(stream), in_array(to, x, y), in_memory(from), bytes, kind);
}

cudaError_t cudaMemcpyFromArray(void* to, cudaArray_const_t from, size_t x, size_t y, size_t bytes,
                                cudaMemcpyKind kind) {
  return copy_run(now(), in_memory(to), in_array(from, x, y), bytes, kind);
}

cudaError_t cudaMemcpyFromArrayAsync(void* to, cudaArray_const_t from, size_t x, size_t y,
                                     size_t bytes, cudaMemcpyKind kind, cudaStream_t stream) {
  return copy_run(in(stream), in_memory(to), in_array(from, x, y), bytes, kind);
}

cudaError_t cudaMemcpyArrayToArray(cudaArray_t to, size_t to_x, size_t to_y, cudaArray_const_t from,
                                   size_t from_x, size_t from_y, size_t bytes,
                                   cudaMemcpyKind kind) {
  return copy_run(now(), in_array(to, to_x, to_y), in_array(from, from_x, from_y), bytes, kind);
}
