#pragma once

#include <cstdint>

#include "simtlm/engine/ring.hpp"

namespace simtlm::sm {

// Numbers an SM's global accesses, so that a release can wait for exactly those before it.
class AccessLog {
 public:
  std::uint64_t next_ticket() const { return oldest_ + finished_.size(); }
  bool finished_before(std::uint64_t ticket) const { return oldest_ >= ticket; }

  std::uint64_t begin() {
    finished_.push(0);
    return next_ticket() - 1;
  }
  void finish(std::uint64_t ticket) {
    finished_[ticket - oldest_] = 1;
    for (; !finished_.empty() && finished_.front() != 0; ++oldest_) finished_.pop();
  }

 private:
  std::uint64_t oldest_ = 0;
  engine::Ring<std::uint8_t> finished_;
};

}  // namespace simtlm::sm
