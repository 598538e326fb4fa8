#include "runtime/api.hpp"

namespace {

// The attributes that a program may set are the reuse policies, each an int, and this one.
bool is_threshold(cudaMemPoolAttr attribute) {
  if (attribute > cudaMemPoolAttrReleaseThreshold) unsupported("a memory pool's usage statistics");
  return attribute == cudaMemPoolAttrReleaseThreshold;
}

}  // namespace

cudaError_t cudaDeviceGetDefaultMemPool(cudaMemPool_t* pool, int device) {
  return call([&](Context& context) {
    check_ordinal(device);
    given(pool) = handle_of<cudaMemPool_t>(*context.default_pool);
  });
}

cudaError_t cudaDeviceGetMemPool(cudaMemPool_t* pool, int device) {
  return call([&](Context& context) {
    check_ordinal(device);
    given(pool) = handle_of<cudaMemPool_t>(*context.current_pool);
  });
}

cudaError_t cudaDeviceSetMemPool(int device, cudaMemPool_t pool) {
  return call([&](Context& context) {
    check_ordinal(device);
    context.current_pool = &context.pools.at(pool, cudaErrorInvalidValue);
  });
}

cudaError_t cudaMemPoolCreate(cudaMemPool_t* pool, const cudaMemPoolProps* properties) {
  return call([&](Context& context) {
    const cudaMemLocation& location = given(properties).location;
    if (location.type != cudaMemLocationTypeDevice) unsupported("a pool of host memory");
    check_ordinal(location.id);
    require(pool != nullptr);
    *pool = handle_of<cudaMemPool_t>(context.pools.add({}));
  });
}

cudaError_t cudaMemPoolDestroy(cudaMemPool_t pool) {
  return call([&](Context& context) {
    const MemoryPool* destroyed = &context.pools.at(pool, cudaErrorInvalidValue);
    require(destroyed != context.default_pool);
    if (destroyed == context.current_pool) context.current_pool = context.default_pool;
    context.pools.remove(pool);
  });
}

cudaError_t cudaMemPoolTrimTo(cudaMemPool_t pool, size_t /*bytes_to_keep*/) {
  return call([&](Context& context) { context.pools.at(pool, cudaErrorInvalidValue); });
}

cudaError_t cudaMemPoolSetAttribute(cudaMemPool_t pool, cudaMemPoolAttr attribute, void* value) {
  return call([&](Context& context) {
    context.pools.at(pool, cudaErrorInvalidValue).attributes[attribute] =
        is_threshold(attribute) ? given(static_cast<std::uint64_t*>(value))
                                : given(static_cast<int*>(value));
  });
}

cudaError_t cudaMemPoolGetAttribute(cudaMemPool_t pool, cudaMemPoolAttr attribute, void* value) {
  return call([&](Context& context) {
    auto& attributes = context.pools.at(pool, cudaErrorInvalidValue).attributes;
    if (is_threshold(attribute)) {
      given(static_cast<std::uint64_t*>(value)) = attributes[attribute];
    } else {
      given(static_cast<int*>(value)) = attributes.emplace(attribute, 1).first->second;
    }
  });
}
