#include <cstdio>

#include "runtime/api.hpp"

using gpu::Limits;

cudaError_t cudaRuntimeGetVersion(int* version) {
  return remember(with_code([&](Code&) { given(version) = CUDART_VERSION; }));
}

cudaError_t cudaDriverGetVersion(int* version) { return cudaRuntimeGetVersion(version); }

cudaError_t cudaGetDeviceCount(int* count) {
  return ask([&](const Limits& limits) { given(count) = limits.gpus; });
}

cudaError_t cudaGetDevice(int* device) {
  return ask([&](const Limits&) { given(device) = current_device(); });
}

cudaError_t cudaSetDevice(int device) {
  return ask([&](const Limits&) { set_current_device(device); });
}

cudaError_t cudaInitDevice(int device, unsigned device_flags, unsigned flags) {
  return ask([&](const Limits&) {
    Context& context = context_of(device);
    if ((flags & cudaInitDeviceFlagsAreValid) != 0) context.preferences.device_flags = device_flags;
  });
}

cudaError_t cudaChooseDevice(int* device, const cudaDeviceProp* wanted) {
  return wanted != nullptr ? cudaGetDevice(device) : remember(cudaErrorInvalidValue);
}

cudaError_t cudaSetValidDevices(int* devices, int count) {
  return ask([&](const Limits&) {
    require(count == 0 || (count > 0 && devices != nullptr));
    for (int n = 0; n < count; ++n) check_ordinal(devices[n]);
  });
}

cudaError_t cudaGetDeviceProperties(cudaDeviceProp* properties, int device) {
  return ask([&](const Limits& limits) {
    check_ordinal(device);
    given(properties) = device_properties(limits, device);
  });
}

cudaError_t cudaDeviceGetAttribute(int* value, cudaDeviceAttr attribute, int device) {
  return ask([&](const Limits& limits) {
    check_ordinal(device);
    given(value) = device_attribute(limits, attribute, device);
  });
}

cudaError_t cudaDeviceGetPCIBusId(char* text, int size, int device) {
  return ask([&](const Limits& limits) {
    check_ordinal(device);
    require(size > 0);
    std::snprintf(&given(text), size, "0000:%02x:00.0",
                  device_attribute(limits, cudaDevAttrPciBusId, device));
  });
}

cudaError_t cudaDeviceGetStreamPriorityRange(int* least, int* greatest) {
  return ask([&](const Limits&) {
    set_if_wanted(least, Streams::kLeastPriority);
    set_if_wanted(greatest, Streams::kGreatestPriority);
  });
}

cudaError_t cudaDeviceSynchronize() {
  return call([](Context& context) { context.streams.synchronize_device(); });
}

cudaError_t cudaDeviceGetLimit(size_t* value, cudaLimit limit) {
  return call([&](Context& context) { given(value) = get_limit(context, limit); });
}

cudaError_t cudaDeviceSetLimit(cudaLimit limit, size_t value) {
  return call([&](Context& context) { set_limit(context, limit, value); });
}

cudaError_t cudaSetDeviceFlags(unsigned flags) {
  return call([&](Context& context) {
    require((flags & ~cudaDeviceMask) == 0);
    context.preferences.device_flags = flags;
  });
}

cudaError_t cudaGetDeviceFlags(unsigned* flags) {
  return call([&](Context& context) {
    given(flags) = context.preferences.device_flags | cudaDeviceMapHost;
  });
}

cudaError_t cudaDeviceSetCacheConfig(cudaFuncCache preference) {
  return call(
      [&](Context& context) { context.preferences.cache = checked_cache_config(preference); });
}

cudaError_t cudaDeviceGetCacheConfig(cudaFuncCache* preference) {
  return call([&](Context& context) { given(preference) = context.preferences.cache; });
}

// Banks have a fixed width, as on every card since Maxwell, where this call does nothing either.
cudaError_t cudaDeviceSetSharedMemConfig(cudaSharedMemConfig width) {
  return call([&](Context&) { require(width <= cudaSharedMemBankSizeEightByte); });
}

cudaError_t cudaDeviceGetSharedMemConfig(cudaSharedMemConfig* width) {
  return call([&](Context&) { given(width) = cudaSharedMemBankSizeFourByte; });
}

// Every kernel is measured, whatever range the program marks.
extern "C" cudaError_t cudaProfilerStart() { return cudaSuccess; }
extern "C" cudaError_t cudaProfilerStop() { return cudaSuccess; }
