#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

namespace simtlm::engine {

// A first-in, first-out queue that, unlike std::deque, stops allocating once it has grown.
template <typename T>
class Ring {
 public:
  bool empty() const { return head_ == tail_; }
  std::uint32_t size() const { return tail_ - head_; }
  T& front() { return items_[head_ & mask_]; }
  T& operator[](std::uint32_t index) { return items_[(head_ + index) & mask_]; }

  void push(const T& item) {
    if (size() == mask_ + 1) grow();
    items_[tail_++ & mask_] = item;
  }
  T pop() { return items_[head_++ & mask_]; }
  void clear() { head_ = tail_; }

 private:
  void grow() {
    std::vector<T> larger(std::max<std::size_t>(4, 2 * items_.size()));
    const std::uint32_t count = size();
    for (std::uint32_t i = 0; i < count; ++i) larger[i] = (*this)[i];
    items_.swap(larger);
    head_ = 0;
    tail_ = count;
    mask_ = items_.size() - 1;
  }

  std::vector<T> items_;
  std::uint32_t head_ = 0;
  std::uint32_t tail_ = 0;
  std::uint32_t mask_ = ~std::uint32_t{0};  // the capacity less one
};

}  // namespace simtlm::engine
