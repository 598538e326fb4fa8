#pragma once

#include <functional>
#include <memory>
#include <vector>

namespace simtlm::gpu {

// Chooses the SM for the next block.
class DispatchPolicy {
 public:
  static constexpr const char* kKind = "block dispatch";
  using Factory = std::function<std::unique_ptr<DispatchPolicy>()>;

  virtual ~DispatchPolicy() = default;
  // `room` says how many more such blocks each SM can take, and is not all zeros.
  virtual unsigned pick(const std::vector<unsigned>& room) = 0;
  virtual void restart() = 0;
};

// The first SM with room, going round from `start`.
inline unsigned first_with_room(const std::vector<unsigned>& room, unsigned start) {
  for (unsigned sm = start;; ++sm) {
    if (sm == room.size()) sm = 0;
    if (room[sm] != 0) return sm;
  }
}

}  // namespace simtlm::gpu
