// Every context is a name for the one that the runtime uses on its device, so those of one device
// share memory and modules. Making one current makes its device the thread's current one.
#include <algorithm>
#include <array>

#include "driver/api.hpp"

using gpu::Limits;

namespace {

struct Name {
  CUdevice device;
};

struct Primary {
  CUcontext context = nullptr;
  unsigned users = 0;
};

// Reached only under the process's lock.
struct Names {
  Handles<Name> all;
  std::array<Primary, gpu::kMaxGpus> primaries;
};

Names& names() {
  static auto* const instance = new Names;
  return *instance;
}

Primary& primary_of(CUdevice device) {
  check_ordinal(device);
  Primary& primary = names().primaries[device];
  if (primary.context == nullptr) primary.context = handle_of<CUcontext>(names().all.add({device}));
  return primary;
}

struct Pushed {
  CUcontext context;
  CUdevice device;
  CUdevice device_before;
};

thread_local std::array<Pushed, 64> stack;
thread_local std::size_t depth = 0;

void push(CUcontext context) {
  const CUdevice device = device_of(context);
  require(depth < stack.size(), cudaErrorMemoryAllocation);
  stack[depth++] = {context, device, current_device()};
  set_current_device(device);
}

// With none of its own, or after cudaSetDevice has chosen another device, a thread has the primary
// one, as it would after any call of the runtime.
CUcontext current_context() {
  const bool is_pushed = depth > 0 && stack[depth - 1].device == current_device();
  return is_pushed ? stack[depth - 1].context : primary_of(current_device()).context;
}

void pop() { set_current_device(stack[--depth].device_before); }

CUresult create(CUcontext* context, CUdevice device) {
  return ask([&](const Limits&) {
    check_ordinal(device);
    require(context != nullptr);
    *context = handle_of<CUcontext>(names().all.add({device}));
    push(*context);
  });
}

// Null stands for the current one.
CUdevice device_of_or_current(CUcontext context) {
  return context != nullptr ? device_of(context) : current_device();
}

CUresult synchronize(CUcontext context) {
  return ask([&](const Limits&) {
    Context& chosen = context_of(device_of_or_current(context));
    chosen.streams.synchronize_device();
    require_sound(chosen.device);
  });
}

CUresult get_device(CUdevice* device, CUcontext context) {
  return ask([&](const Limits&) { given(device) = device_of_or_current(context); });
}

}  // namespace

CUdevice simtlm::cuda::device_of(CUcontext context) {
  return names().all.at(context, cudaErrorDeviceUninitialized).device;
}

CUresult cuDevicePrimaryCtxRetain(CUcontext* context, CUdevice device) {
  return ask([&](const Limits&) {
    given(context) = primary_of(device).context;
    ++primary_of(device).users;
  });
}

CUresult cuDevicePrimaryCtxRelease(CUdevice device) {
  return ask([&](const Limits&) {
    require(primary_of(device).users > 0, cudaErrorDeviceUninitialized);
    --primary_of(device).users;
  });
}

CUresult cuDevicePrimaryCtxReset(CUdevice device) { return result_of(reset_device(device)); }

CUresult cuDevicePrimaryCtxSetFlags(CUdevice device, unsigned flags) {
  return ask([&](const Limits&) { context_of(device).preferences.device_flags = flags; });
}

CUresult cuDevicePrimaryCtxGetState(CUdevice device, unsigned* flags, int* active) {
  return ask([&](const Limits&) {
    given(flags) = context_of(device).preferences.device_flags;
    given(active) = primary_of(device).users > 0;
  });
}

#if CUDA_VERSION >= 13000
CUresult cuCtxCreate(CUcontext* context, CUctxCreateParams* /*parameters*/, unsigned /*flags*/,
                     CUdevice device) {
  return create(context, device);
}

CUresult cuCtxSynchronize_v2(CUcontext context) { return synchronize(context); }
CUresult cuCtxGetDevice_v2(CUdevice* device, CUcontext context) {
  return get_device(device, context);
}
#else
CUresult cuCtxCreate(CUcontext* context, unsigned /*flags*/, CUdevice device) {
  return create(context, device);
}
#endif

CUresult cuCtxDestroy(CUcontext context) {
  synchronize(context);
  return ask([&](const Limits&) {
    require(context != primary_of(device_of(context)).context, cudaErrorDeviceUninitialized);
    names().all.remove(context);
    const auto is_it = [&](const Pushed& pushed) { return pushed.context == context; };
    while (depth > 0 && is_it(stack[depth - 1])) pop();
    depth = std::remove_if(stack.begin(), stack.begin() + depth, is_it) - stack.begin();
  });
}

CUresult cuCtxPushCurrent(CUcontext context) {
  return ask([&](const Limits&) { push(context); });
}

CUresult cuCtxPopCurrent(CUcontext* context) {
  return ask([&](const Limits&) {
    require(depth > 0, cudaErrorDeviceUninitialized);
    set_if_wanted(context, current_context());
    pop();
  });
}

CUresult cuCtxSetCurrent(CUcontext context) {
  return ask([&](const Limits&) {
    if (context != nullptr) device_of(context);
    if (depth > 0) pop();
    if (context != nullptr) push(context);
  });
}

CUresult cuCtxGetCurrent(CUcontext* context) {
  return ask([&](const Limits&) { given(context) = current_context(); });
}

CUresult cuCtxGetDevice(CUdevice* device) { return get_device(device, nullptr); }
CUresult cuCtxSynchronize() { return synchronize(nullptr); }

CUresult cuCtxEnablePeerAccess(CUcontext peer, unsigned /*flags*/) {
  return ask([&](const Limits&) {
    device_of(peer);
    fail(cudaErrorPeerAccessUnsupported);
  });
}

CUresult cuCtxDisablePeerAccess(CUcontext peer) {
  return ask([&](const Limits&) {
    device_of(peer);
    fail(cudaErrorPeerAccessNotEnabled);
  });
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
