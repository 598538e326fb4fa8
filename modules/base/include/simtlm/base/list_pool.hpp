#pragma once

#include <cstdint>
#include <vector>

namespace simtlm {

// The nodes of many short first-in, first-out lists, in one array that stops growing.
template <typename T>
class ListPool {
  static constexpr std::uint32_t kEnd = ~std::uint32_t{0};

 public:
  struct List {
    std::uint32_t head = kEnd;
    std::uint32_t tail = kEnd;

    bool empty() const { return head == kEnd; }
  };

  void push(List& list, const T& item) {
    if (free_ == kEnd) {
      free_ = nodes_.size();
      nodes_.push_back({item, kEnd});
    }
    const std::uint32_t node = free_;
    free_ = nodes_[node].next;
    nodes_[node] = {item, kEnd};
    (list.empty() ? list.head : nodes_[list.tail].next) = node;
    list.tail = node;
  }

  const T& front(const List& list) const { return nodes_[list.head].item; }

  T pop(List& list) {
    const std::uint32_t node = list.head;
    list.head = nodes_[node].next;
    nodes_[node].next = free_;
    free_ = node;
    return nodes_[node].item;
  }

 private:
  struct Node {
    T item;
    std::uint32_t next;
  };

  std::vector<Node> nodes_;
  std::uint32_t free_ = kEnd;
};

}  // namespace simtlm
