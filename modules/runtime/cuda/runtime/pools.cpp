#include "runtime/api.hpp"

namespace {

// The attributes that a program may set are the reuse policies, each an int, and this one.
bool is_threshold(cudaMemPoolAttr attribute) {
  if (attribute > cudaMemPoolAttrReleaseThreshold) unsupported("a memory pool's usage statistics");
  return attribute == cudaMemPoolAttrReleaseThreshold;
}

}  // namespace

cudaError_t cudaDeviceGetDefaultMemPool(cudaMemPool_t* pool, int device) {
  return call(
      [&](Context&) { given(pool) = handle_of<cudaMemPool_t>(*context_of(device).default_pool); });
}

cudaError_t cudaDeviceGetMemPool(cudaMemPool_t* pool, int device) {
  return call(
      [&](Context&) { given(pool) = handle_of<cudaMemPool_t>(*context_of(device).current_pool); });
}

cudaError_t cudaDeviceSetMemPool(int device, cudaMemPool_t pool) {
  return call([&](Context& context) {
    Context& owner = context_of(device);
    MemoryPool& chosen = context.pools.at(pool, cudaErrorInvalidValue);
    require(chosen.gpu == owner.device.gpu());
    owner.current_pool = &chosen;
  });
}

cudaError_t cudaMemPoolCreate(cudaMemPool_t* pool, const cudaMemPoolProps* properties) {
  return call([&](Context& context) {
    const cudaMemLocation& location = given(properties).location;
    if (location.type != cudaMemLocationTypeDevice) unsupported("a pool of host memory");
    check_ordinal(location.id);
    require(pool != nullptr);
    *pool = handle_of<cudaMemPool_t>(context.pools.add({unsigned(location.id), {}}));
  });
}

cudaError_t cudaMemPoolDestroy(cudaMemPool_t pool) {
  return call([&](Context& context) {
    const MemoryPool* destroyed = &context.pools.at(pool, cudaErrorInvalidValue);
    Context& owner = context_of(destroyed->gpu);
    require(destroyed != owner.default_pool);
    if (destroyed == owner.current_pool) owner.current_pool = owner.default_pool;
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
