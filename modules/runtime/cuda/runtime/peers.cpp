// No GPU has access to another's memory, except by copying.
#include "runtime/api.hpp"

using gpu::Limits;

cudaError_t cudaDeviceCanAccessPeer(int* can_access, int device, int peer) {
  return ask([&](const Limits&) {
    check_ordinal(device);
    check_ordinal(peer);
    given(can_access) = 0;
  });
}

cudaError_t cudaDeviceGetP2PAttribute(int* value, cudaDeviceP2PAttr /*attribute*/, int from,
                                      int to) {
  return from == to ? remember(cudaErrorInvalidDevice) : cudaDeviceCanAccessPeer(value, from, to);
}

cudaError_t cudaDeviceEnablePeerAccess(int /*peer*/, unsigned flags) {
  return remember(flags != 0 ? cudaErrorInvalidValue : cudaErrorInvalidDevice);
}

cudaError_t cudaDeviceDisablePeerAccess(int peer) {
  return ask([&](const Limits&) {
    check_ordinal(peer);
    fail(cudaErrorPeerAccessNotEnabled);
  });
}
