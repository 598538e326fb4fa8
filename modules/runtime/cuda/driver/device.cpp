#include <dlfcn.h>

#include <cstdio>
#include <cstring>

#include "driver/api.hpp"

using gpu::Limits;

namespace {

CUresult hand_out(const char* text, const char** result) {
  set_if_wanted(result, text);
  return text != nullptr && result != nullptr ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}

// The library exports only what its cuda.h declares, so the first match is what the name means
// there.
void* find_function(const std::string& name, bool per_thread) {
  void* self = dlopen("libcuda.so.1", RTLD_LAZY | RTLD_NOLOAD);
  for (const char* version : {"", "_v2", "_v3", "_v4"}) {
    for (const char* stream : {"_ptsz", "_ptds", ""}) {
      if (!per_thread && *stream != '\0') continue;
      if (void* function = dlsym(self, (name + version + stream).c_str())) return function;
    }
  }
  return nullptr;
}

// NVRTC looks for the driver's private interfaces too, but works without them.
bool is_in_nvrtc(const void* code) {
  Dl_info library{};
  return dladdr(code, &library) != 0 && std::strstr(library.dli_fname, "libnvrtc") != nullptr;
}

}  // namespace

CUresult cuInit(unsigned flags) {
  return ask([&](const Limits&) { require(flags == 0); });
}

CUresult cuDriverGetVersion(int* version) {
  return result_of(with_code([&](Code&) { given(version) = CUDA_VERSION; }));
}

CUresult cuGetErrorName(CUresult status, const char** name) {
  return hand_out(driver_name_of(status), name);
}

CUresult cuGetErrorString(CUresult status, const char** description) {
  return hand_out(description_of(status), description);
}

CUresult cuGetProcAddress(const char* name, void** function, int version, cuuint64_t flags,
                          CUdriverProcAddressQueryResult* outcome) {
  if (name == nullptr || function == nullptr || version > CUDA_VERSION) {
    return CUDA_ERROR_INVALID_VALUE;
  }
  const bool per_thread = (flags & CU_GET_PROC_ADDRESS_PER_THREAD_DEFAULT_STREAM) != 0;
  *function = std::strncmp(name, "cu", 2) == 0 ? find_function(name, per_thread) : nullptr;
  set_if_wanted(outcome, *function != nullptr ? CU_GET_PROC_ADDRESS_SUCCESS
                                              : CU_GET_PROC_ADDRESS_SYMBOL_NOT_FOUND);
  return CUDA_SUCCESS;
}

// NVIDIA's own libraries start with this call, for interfaces that are not documented.
CUresult cuGetExportTable(const void** /*table*/, const CUuuid* /*id*/) {
  if (is_in_nvrtc(__builtin_return_address(0))) return CUDA_ERROR_NOT_SUPPORTED;
  report(gpu::Observer::Problem::unsupported,
         "the program uses NVIDIA's own CUDA runtime, or a library such as cuBLAS or cuDNN that "
         "contains it; simtlm runs only kernels with PTX that are linked with `-cudart shared`");
  return CUDA_ERROR_NOT_SUPPORTED;
}

CUresult cuDeviceGetCount(int* count) {
  return ask([&](const Limits& limits) { given(count) = limits.gpus; });
}

CUresult cuDeviceGet(CUdevice* device, int ordinal) {
  return ask([&](const Limits&) {
    check_ordinal(ordinal);
    given(device) = ordinal;
  });
}

CUresult cuDeviceGetName(char* name, int size, CUdevice device) {
  return ask([&](const Limits& limits) {
    check_ordinal(device);
    require(size > 0);
    std::snprintf(&given(name), size, "%s", limits.device_name.c_str());
  });
}

CUresult cuDeviceGetUuid(CUuuid* uuid, CUdevice device) {
  return ask([&](const Limits& limits) {
    check_ordinal(device);
    given(uuid) = device_properties(limits, device).uuid;
  });
}

CUresult cuDeviceTotalMem(size_t* bytes, CUdevice device) {
  return ask([&](const Limits& limits) {
    check_ordinal(device);
    given(bytes) = limits.memory_bytes;
  });
}

CUresult cuDeviceGetAttribute(int* value, CUdevice_attribute attribute, CUdevice device) {
  return ask([&](const Limits& limits) {
    check_ordinal(device);
    given(value) = device_attribute(limits, attribute, device);
  });
}

CUresult cuDeviceCanAccessPeer(int* can_access, CUdevice device, CUdevice peer) {
  return ask([&](const Limits&) {
    check_ordinal(device);
    check_ordinal(peer);
    given(can_access) = 0;
  });
}

CUresult cuDeviceComputeCapability(int* major, int* minor, CUdevice device) {
  const CUresult status =
      cuDeviceGetAttribute(major, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, device);
  if (status != CUDA_SUCCESS) return status;
  return cuDeviceGetAttribute(minor, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, device);
}
