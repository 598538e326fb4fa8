#pragma once

#include <deque>
#include <vector>

namespace simtlm::engine {

// Recycles objects for one stage. They never move, and come back as they were left.
template <typename T>
class Pool {
 public:
  T& take() {
    if (free_.empty()) return all_.emplace_back();
    T* object = free_.back();
    free_.pop_back();
    return *object;
  }
  void give_back(T& object) { free_.push_back(&object); }
  std::size_t in_use() const { return all_.size() - free_.size(); }

  // For a reset, when whatever was in flight is forgotten.
  void reclaim_all() {
    free_.clear();
    for (T& object : all_) free_.push_back(&object);
  }

 private:
  std::deque<T> all_;
  std::vector<T*> free_;
};

}  // namespace simtlm::engine
