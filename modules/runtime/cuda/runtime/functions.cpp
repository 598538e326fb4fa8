#include "runtime/api.hpp"

cudaError_t cudaFuncGetAttributes(cudaFuncAttributes* attributes, const void* function) {
  return call(
      [&](Context& context) { given(attributes) = function_attributes(context, function); });
}

cudaError_t cudaFuncSetAttribute(const void* function, cudaFuncAttribute attribute, int value) {
  return call(
      [&](Context& context) { set_function_attribute(context, function, attribute, value); });
}

// The platform fixes the sizes of L1 and shared memory, and CUDA is free to ignore a preference.
cudaError_t cudaFuncSetCacheConfig(const void* function, cudaFuncCache preference) {
  return call([&](Context& context) {
    context.code.function(function).cache_config = checked_cache_config(preference);
  });
}

cudaError_t cudaFuncSetSharedMemConfig(const void* function, cudaSharedMemConfig /*width*/) {
  return call([&](Context& context) { context.code.function(function); });
}

cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessor(int* blocks, const void* function,
                                                          int threads, size_t shared_bytes) {
  return call([&](Context& context) {
    given(blocks) = blocks_per_sm(context, function, threads, shared_bytes);
  });
}

cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(int* blocks,
                                                                   const void* function,
                                                                   int threads, size_t shared_bytes,
                                                                   unsigned /*flags*/) {
  return cudaOccupancyMaxActiveBlocksPerMultiprocessor(blocks, function, threads, shared_bytes);
}

cudaError_t cudaOccupancyAvailableDynamicSMemPerBlock(size_t* shared_bytes, const void* function,
                                                      int blocks, int threads) {
  return call([&](Context& context) {
    require(blocks > 0 && blocks_per_sm(context, function, threads, 0) >= blocks);
    size_t fits = 0;
    for (size_t step = size_t{1} << 31; step != 0; step /= 2) {
      if (blocks_per_sm(context, function, threads, fits + step) >= blocks) fits += step;
    }
    given(shared_bytes) = fits;
  });
}

#if CUDART_VERSION >= 12080

cudaError_t cudaFuncGetName(const char** name, const void* function) {
  return call(
      [&](Context& context) { given(name) = context.code.function(function).name.c_str(); });
}

cudaError_t cudaFuncGetParamInfo(const void* function, size_t index, size_t* offset,
                                 size_t* bytes) {
  return call(
      [&](Context& context) { describe_parameter(context, function, index, offset, bytes); });
}

cudaError_t cudaLibraryLoadData(cudaLibrary_t* library, const void* image,
                                cudaJitOption* /*options*/, void** /*values*/, unsigned /*count*/,
                                cudaLibraryOption* /*library_options*/, void** /*library_values*/,
                                unsigned /*library_count*/) {
  return call([&](Context& context) {
    require(library != nullptr);
    *library = handle_of<cudaLibrary_t>(context.code.load_image(context.device, image, "library"));
  });
}

cudaError_t cudaLibraryUnload(cudaLibrary_t library) {
  return call([&](Context& context) { context.code.remove(context.code.library(library)); });
}

cudaError_t cudaLibraryGetKernel(cudaKernel_t* kernel, cudaLibrary_t library, const char* name) {
  return call([&](Context& context) {
    given(kernel) =
        handle_of<cudaKernel_t>(context.code.function_named(context.device, library, &given(name)));
  });
}

cudaError_t cudaLibraryGetGlobal(void** pointer, size_t* bytes, cudaLibrary_t library,
                                 const char* name) {
  return call([&](Context& context) {
    const auto& variable = context.code.variable_named(context.device, library, &given(name));
    set_if_wanted(pointer, pointer_to(variable.address));
    set_if_wanted(bytes, variable.bytes);
  });
}

#endif
