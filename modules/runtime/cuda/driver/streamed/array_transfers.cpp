#include "core/default_stream.hpp"
#include "driver/api.hpp"

using device::address_of;

namespace {

// An offset into an array, or else an address.
struct Start {
  std::optional<CUarray> array;
  std::uint64_t offset;
};

CUresult copy_run(When when, Start to, Start from, size_t bytes) {
  return call([&](Context& context) {
    const auto end_of = [&](const Start& at) {
      return at.array ? run_in(array_at(context, *at.array), at.offset, 0, bytes) : Run{at.offset};
    };
    for (const device::Copy& part : copies_of(end_of(to), end_of(from), bytes)) {
      copy(context, part, when);
    }
  });
}

}  // namespace

CUresult cuMemcpyDtoA(CUarray to, size_t offset, CUdeviceptr from, size_t bytes) {
  return copy_run(now(), {to, offset}, {{}, from}, bytes);
}
CUresult cuMemcpyAtoD(CUdeviceptr to, CUarray from, size_t offset, size_t bytes) {
  return copy_run(now(), {{}, to}, {from, offset}, bytes);
}
CUresult cuMemcpyHtoA(CUarray to, size_t offset, const void* from, size_t bytes) {
  return copy_run(now(), {to, offset}, {{}, address_of(from)}, bytes);
}
CUresult cuMemcpyAtoH(void* to, CUarray from, size_t offset, size_t bytes) {
  return copy_run(now(), {{}, address_of(to)}, {from, offset}, bytes);
}
CUresult cuMemcpyAtoA(CUarray to, size_t to_offset, CUarray from, size_t from_offset,
                      size_t bytes) {
  return copy_run(now(), {to, to_offset}, {from, from_offset}, bytes);
}

CUresult cuMemcpyHtoAAsync(CUarray to, size_t offset, const void* from, size_t bytes,
                           CUstream stream) {
  return copy_run(in(stream), {to, offset}, {{}, address_of(from)}, bytes);
}
CUresult cuMemcpyAtoHAsync(void* to, CUarray from, size_t offset, size_t bytes, CUstream stream) {
  return copy_run(in(stream), {{}, address_of(to)}, {from, offset}, bytes);
}
