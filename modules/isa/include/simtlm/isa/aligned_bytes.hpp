#pragma once

#include <cstddef>
#include <cstdlib>
#include <memory>
#include <new>

namespace simtlm::isa {

// Storage aligned for the host's widest vectors. Pages that nothing touches cost nothing.
class AlignedBytes {
 public:
  // Growing replaces the contents with zeros.
  void grow_to(std::size_t bytes) {
    if (data_ != nullptr && bytes <= capacity_) return;
    std::size_t room = bytes + kAlignment;
    owner_.reset(std::calloc(room, 1));
    void* start = owner_.get();
    if (start == nullptr) throw std::bad_alloc();
    data_ = static_cast<std::byte*>(std::align(kAlignment, bytes, start, room));
    capacity_ = bytes;
  }

  std::byte* data() const { return data_; }

 private:
  static constexpr std::size_t kAlignment = 64;
  struct Free {
    void operator()(void* memory) const { std::free(memory); }
  };

  std::byte* data_ = nullptr;
  std::size_t capacity_ = 0;
  std::unique_ptr<void, Free> owner_;
};

}  // namespace simtlm::isa
