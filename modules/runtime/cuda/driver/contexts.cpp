// Every context is a name for the one that the runtime uses, so they share memory and modules.
#include <algorithm>
#include <array>

#include "driver/api.hpp"

using gpu::Limits;

namespace {

struct Name {};

// Reached only under the process's lock.
struct Names {
  Handles<Name> all;
  CUcontext primary = handle_of<CUcontext>(all.add({}));
  unsigned primary_users = 0;
};

Names& names() {
  static auto* const instance = new Names;
  return *instance;
}

thread_local std::array<CUcontext, 64> stack;
thread_local std::size_t depth = 0;

void push(CUcontext context) {
  names().all.at(context, cudaErrorDeviceUninitialized);
  require(depth < stack.size(), cudaErrorMemoryAllocation);
  stack[depth++] = context;
}

CUresult create(CUcontext* context, CUdevice device) {
  return ask([&](const Limits&) {
    check_ordinal(device);
    require(context != nullptr);
    *context = handle_of<CUcontext>(names().all.add({}));
    push(*context);
  });
}

}  // namespace

CUresult cuDevicePrimaryCtxRetain(CUcontext* context, CUdevice device) {
  return ask([&](const Limits&) {
    check_ordinal(device);
    given(context) = names().primary;
    ++names().primary_users;
  });
}

CUresult cuDevicePrimaryCtxRelease(CUdevice device) {
  return ask([&](const Limits&) {
    check_ordinal(device);
    require(names().primary_users > 0, cudaErrorDeviceUninitialized);
    --names().primary_users;
  });
}

CUresult cuDevicePrimaryCtxReset(CUdevice device) {
  return device == 0 ? result_of(reset_device()) : CUDA_ERROR_INVALID_DEVICE;
}

CUresult cuDevicePrimaryCtxSetFlags(CUdevice device, unsigned flags) {
  return call([&](Context& context) {
    check_ordinal(device);
    context.preferences.device_flags = flags;
  });
}

CUresult cuDevicePrimaryCtxGetState(CUdevice device, unsigned* flags, int* active) {
  return call([&](Context& context) {
    check_ordinal(device);
    given(flags) = context.preferences.device_flags;
    given(active) = names().primary_users > 0;
  });
}

#if CUDA_VERSION >= 13000
CUresult cuCtxCreate(CUcontext* context, CUctxCreateParams* /*parameters*/, unsigned /*flags*/,
                     CUdevice device) {
  return create(context, device);
}

CUresult cuCtxSynchronize_v2(CUcontext /*context*/) { return cuCtxSynchronize(); }
CUresult cuCtxGetDevice_v2(CUdevice* device, CUcontext /*context*/) {
  return cuCtxGetDevice(device);
}
#else
CUresult cuCtxCreate(CUcontext* context, unsigned /*flags*/, CUdevice device) {
  return create(context, device);
}
#endif

CUresult cuCtxDestroy(CUcontext context) {
  cuCtxSynchronize();
  return ask([&](const Limits&) {
    require(context != names().primary, cudaErrorDeviceUninitialized);
    names().all.remove(context, cudaErrorDeviceUninitialized);
    depth = std::remove(stack.begin(), stack.begin() + depth, context) - stack.begin();
  });
}

CUresult cuCtxPushCurrent(CUcontext context) {
  return ask([&](const Limits&) { push(context); });
}

CUresult cuCtxPopCurrent(CUcontext* context) {
  if (depth == 0) return CUDA_ERROR_INVALID_CONTEXT;
  set_if_wanted(context, stack[--depth]);
  return CUDA_SUCCESS;
}

CUresult cuCtxSetCurrent(CUcontext context) {
  return ask([&](const Limits&) {
    if (context != nullptr) names().all.at(context, cudaErrorDeviceUninitialized);
    if (depth > 0) --depth;
    if (context != nullptr) push(context);
  });
}

// With none of its own, a thread has the primary one, as it would after any call of the runtime.
CUresult cuCtxGetCurrent(CUcontext* context) {
  return ask(
      [&](const Limits&) { given(context) = depth > 0 ? stack[depth - 1] : names().primary; });
}

CUresult cuCtxGetDevice(CUdevice* device) { return cuDeviceGet(device, 0); }

CUresult cuCtxSynchronize() {
  return call([](Context& context) { context.streams.synchronize_device(); });
}

CUresult cuCtxGetLimit(size_t* value, CUlimit limit) {
  return call([&](Context& context) { given(value) = get_limit(context, limit); });
}

CUresult cuCtxSetLimit(CUlimit limit, size_t value) {
  return call([&](Context& context) { set_limit(context, limit, value); });
}

CUresult cuCtxGetStreamPriorityRange(int* least, int* greatest) {
  set_if_wanted(least, Streams::kLeastPriority);
  set_if_wanted(greatest, Streams::kGreatestPriority);
  return CUDA_SUCCESS;
}
