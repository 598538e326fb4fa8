#include "core/default_stream.hpp"
#include "runtime/api.hpp"

namespace {

cudaError_t copy_box(When when, const cudaMemcpy3DPeerParms* parameters) {
  return call([&](Context& context) {
    const cudaMemcpy3DPeerParms& p = given(parameters);
    const cudaMemcpy3DParms box{p.srcArray, p.srcPos, p.srcPtr, p.dstArray,
                                p.dstPos,   p.dstPtr, p.extent, cudaMemcpyDefault};
    copy_between_peers(context, copy_of(context, box), p.dstDevice, p.srcDevice, when);
  });
}

}  // namespace

// These have no versions for per-thread default streams.
#ifndef CUDA_API_PER_THREAD_DEFAULT_STREAM
static cudaError_t copy_bytes(When when, void* to, int to_device, const void* from, int from_device,
                              size_t bytes) {
  return call([&](Context& context) {
    copy_between_peers(context, plain_copy(context, to, from, bytes, cudaMemcpyDefault), to_device,
                       from_device, when);
  });
}

cudaError_t cudaMemcpyPeer(void* to, int to_device, const void* from, int from_device,
                           size_t bytes) {
  return copy_bytes(now(), to, to_device, from, from_device, bytes);
}

cudaError_t cudaMemcpyPeerAsync(void* to, int to_device, const void* from, int from_device,
                                size_t bytes, cudaStream_t stream) {
  return copy_bytes(in(stream), to, to_device, from, from_device, bytes);
}
#endif

cudaError_t cudaMemcpy3DPeer(const cudaMemcpy3DPeerParms* parameters) {
  return copy_box(now(), parameters);
}

cudaError_t cudaMemcpy3DPeerAsync(const cudaMemcpy3DPeerParms* parameters, cudaStream_t stream) {
  return copy_box(in(stream), parameters);
}
