// A module and a library are the same thing here, and so are a function and a kernel.
#include "driver/api.hpp"

CUresult cuModuleLoadData(CUmodule* module, const void* image) {
  return call([&](Context& context) {
    require(module != nullptr);
    *module = handle_of<CUmodule>(context.code.load_image(context.device, image, "module"));
  });
}

// The options steer a compiler to machine code, and ask for its logs, which stay empty.
CUresult cuModuleLoadDataEx(CUmodule* module, const void* image, unsigned count,
                            CUjit_option* options, void** values) {
  if (count != 0 && (options == nullptr || values == nullptr)) return CUDA_ERROR_INVALID_VALUE;
  const auto value_of = [&](CUjit_option option) -> void* {
    for (unsigned n = 0; n < count; ++n) {
      if (options[n] == option) return values[n];
    }
    return nullptr;
  };
  if (value_of(CU_JIT_INFO_LOG_BUFFER_SIZE_BYTES) != nullptr) {
    set_if_wanted(static_cast<char*>(value_of(CU_JIT_INFO_LOG_BUFFER)), '\0');
  }
  if (value_of(CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES) != nullptr) {
    set_if_wanted(static_cast<char*>(value_of(CU_JIT_ERROR_LOG_BUFFER)), '\0');
  }
  return cuModuleLoadData(module, image);
}

CUresult cuModuleLoadFatBinary(CUmodule* module, const void* fatbin) {
  return cuModuleLoadData(module, fatbin);
}

CUresult cuModuleLoad(CUmodule* module, const char* path) {
  return call([&](Context& context) {
    require(module != nullptr);
    *module = handle_of<CUmodule>(context.code.load_file(context.device, &given(path)));
  });
}

CUresult cuModuleUnload(CUmodule module) {
  return call([&](Context& context) { context.code.remove(context.code.library(module)); });
}

CUresult cuModuleGetFunction(CUfunction* function, CUmodule module, const char* name) {
  return call([&](Context& context) {
    given(function) =
        handle_of<CUfunction>(context.code.function_named(context.device, module, &given(name)));
  });
}

CUresult cuModuleGetGlobal(CUdeviceptr* address, size_t* bytes, CUmodule module, const char* name) {
  return call([&](Context& context) {
    const auto& variable = context.code.variable_named(context.device, module, &given(name));
    set_if_wanted(address, variable.address);
    set_if_wanted(bytes, variable.bytes);
  });
}

CUresult cuLibraryLoadData(CUlibrary* library, const void* image, CUjit_option* options,
                           void** values, unsigned count, CUlibraryOption* /*library_options*/,
                           void** /*library_values*/, unsigned /*library_count*/) {
  return cuModuleLoadDataEx(reinterpret_cast<CUmodule*>(library), image, count, options, values);
}

CUresult cuLibraryUnload(CUlibrary library) {
  return cuModuleUnload(reinterpret_cast<CUmodule>(library));
}

CUresult cuLibraryGetModule(CUmodule* module, CUlibrary library) {
  return call([&](Context& context) {
    given(module) = handle_of<CUmodule>(context.code.library(library));
  });
}

CUresult cuLibraryGetKernel(CUkernel* kernel, CUlibrary library, const char* name) {
  return cuModuleGetFunction(reinterpret_cast<CUfunction*>(kernel),
                             reinterpret_cast<CUmodule>(library), name);
}

CUresult cuLibraryGetGlobal(CUdeviceptr* address, size_t* bytes, CUlibrary library,
                            const char* name) {
  return cuModuleGetGlobal(address, bytes, reinterpret_cast<CUmodule>(library), name);
}

CUresult cuKernelGetFunction(CUfunction* function, CUkernel kernel) {
  return call([&](Context& context) {
    given(function) = handle_of<CUfunction>(context.code.function(kernel));
  });
}

CUresult cuFuncGetAttribute(int* value, CUfunction_attribute attribute, CUfunction function) {
  return call([&](Context& context) {
    const cudaFuncAttributes all = function_attributes(context, function);
    // In the order of CUfunction_attribute. The rest concern clusters.
    const std::int64_t values[] = {all.maxThreadsPerBlock,
                                   static_cast<std::int64_t>(all.sharedSizeBytes),
                                   static_cast<std::int64_t>(all.constSizeBytes),
                                   static_cast<std::int64_t>(all.localSizeBytes),
                                   all.numRegs,
                                   all.ptxVersion,
                                   all.binaryVersion,
                                   all.cacheModeCA,
                                   all.maxDynamicSharedSizeBytes,
                                   all.preferredShmemCarveout};
    require(attribute < CU_FUNC_ATTRIBUTE_MAX);
    given(value) = attribute < std::size(values) ? values[attribute] : 0;
  });
}

CUresult cuFuncSetAttribute(CUfunction function, CUfunction_attribute attribute, int value) {
  return call(
      [&](Context& context) { set_function_attribute(context, function, attribute, value); });
}

CUresult cuFuncSetCacheConfig(CUfunction function, CUfunc_cache preference) {
  return call([&](Context& context) {
    context.code.function(function).cache_config = checked_cache_config(preference);
  });
}

CUresult cuOccupancyMaxActiveBlocksPerMultiprocessor(int* blocks, CUfunction function, int threads,
                                                     size_t shared_bytes) {
  return call([&](Context& context) {
    given(blocks) = blocks_per_sm(context, function, threads, shared_bytes);
  });
}

CUresult cuOccupancyMaxPotentialBlockSize(int* grid, int* block, CUfunction function,
                                          CUoccupancyB2DSize shared_bytes_for, size_t shared_bytes,
                                          int limit) {
  return call([&](Context& context) {
    const int most = function_attributes(context, function).maxThreadsPerBlock;
    given(grid) = given(block) = 0;
    for (int threads = limit > 0 ? std::min(limit, most) : most; threads > 0;
         threads = round_up(threads, isa::kWarpSize) - isa::kWarpSize) {
      const size_t bytes = shared_bytes_for != nullptr ? shared_bytes_for(threads) : shared_bytes;
      const int blocks =
          blocks_per_sm(context, function, threads, bytes) * context.device.limits().sm_count;
      if (blocks * threads <= *grid * *block) continue;
      *grid = blocks;
      *block = threads;
    }
  });
}
