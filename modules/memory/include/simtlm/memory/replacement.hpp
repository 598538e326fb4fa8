#pragma once

#include <cstdint>
#include <functional>
#include <memory>

namespace simtlm::memory {

// Chooses which line of a full set to evict. A slot is set * ways + way.
class Replacement {
 public:
  static constexpr const char* kKind = "replacement";
  // `seed` differs between the instances of a cache, and is the same in every run.
  using Factory =
      std::function<std::unique_ptr<Replacement>(unsigned sets, unsigned ways, unsigned seed)>;

  virtual ~Replacement() = default;
  virtual void on_insert(unsigned /*slot*/) {}
  virtual void on_hit(unsigned /*slot*/) {}
  // A way. Every way of the set is in use.
  virtual unsigned victim(unsigned set) = 0;
};

}  // namespace simtlm::memory
