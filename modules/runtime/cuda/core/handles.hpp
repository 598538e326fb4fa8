#pragma once

#include <map>
#include <memory>
#include <utility>

#include "core/status.hpp"

namespace simtlm::cuda {

// The pointer that a program holds for an object: the object's address, under CUDA's opaque type.
template <typename Handle, typename Object>
Handle handle_of(Object& object) {
  return reinterpret_cast<Handle>(&object);
}

// Owns objects, and checks each handle that comes back from the program.
template <typename Object>
class Handles {
 public:
  Object& add(Object object) {
    auto owned = std::make_unique<Object>(std::move(object));
    const void* handle = owned.get();
    return *objects_.emplace(handle, std::move(owned)).first->second;
  }
  Object* find(const void* handle) const {
    const auto found = objects_.find(handle);
    return found == objects_.end() ? nullptr : found->second.get();
  }
  Object& at(const void* handle, cudaError_t otherwise = cudaErrorInvalidResourceHandle) const {
    Object* object = find(handle);
    if (object == nullptr) fail(otherwise);
    return *object;
  }
  void remove(const void* handle, cudaError_t otherwise = cudaErrorInvalidResourceHandle) {
    require(objects_.erase(handle) != 0, otherwise);
  }

  template <typename Predicate>
  void remove_if(Predicate matches) {
    for (auto entry = objects_.begin(); entry != objects_.end();) {
      entry = matches(*entry->second) ? objects_.erase(entry) : std::next(entry);
    }
  }

  // In no fixed order.
  template <typename Visitor>
  void for_each(Visitor visit) const {
    for (const auto& entry : objects_) visit(*entry.second);
  }

 private:
  std::map<const void*, std::unique_ptr<Object>> objects_;
};

}  // namespace simtlm::cuda
