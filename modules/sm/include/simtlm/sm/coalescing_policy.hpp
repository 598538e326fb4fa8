#pragma once

#include <functional>
#include <memory>

#include "simtlm/sm/coalescer.hpp"

namespace simtlm::sm {

// A generation's rule for turning a warp's global access into memory transactions.
class CoalescingPolicy {
 public:
  static constexpr const char* kKind = "coalescing";
  using Factory = std::function<std::unique_ptr<CoalescingPolicy>()>;

  virtual ~CoalescingPolicy() = default;
  // Returns how many of `lines` it filled. Each lane is in one of them, lanes that name the same
  // bytes keep their order, and either all are dense or none is.
  virtual unsigned split(const isa::GlobalAccess& access, isa::Lanes<LineRequest>& lines) const = 0;
};

}  // namespace simtlm::sm
