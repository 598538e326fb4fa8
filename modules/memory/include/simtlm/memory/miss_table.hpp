#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "simtlm/base/list_pool.hpp"

namespace simtlm::engine {
struct MemoryPayload;
}

namespace simtlm::memory {

// A cache's miss-status holding registers (MSHRs): the fills in flight, and who waits for them.
// A fill's sectors are live until they are spoiled. Only live ones may be joined or installed.
class MissTable {
 public:
  static constexpr unsigned kNumberBits = 13;
  static constexpr unsigned kNone = (1U << kNumberBits) - 1;
  static constexpr unsigned kMaxEntries = 4096;

  struct Waiter {
    engine::MemoryPayload* request;
    unsigned sectors;  // that it takes from this fill
  };

  // What a request that travels as its own fill must have back.
  struct Deposit {
    std::byte* home;
    unsigned sectors;
  };

  explicit MissTable(unsigned capacity);

  unsigned in_use() const { return in_use_; }
  bool full() const { return in_use_ == capacity_; }

  void prefetch(std::uint64_t line) const { __builtin_prefetch(&buckets_[bucket_of(line)]); }

  // The line's live sectors, over all of its fills.
  unsigned pending(std::uint64_t line) const;
  // Starts a fill of sectors that are not pending, and returns its number. Not while full().
  unsigned open(std::uint64_t line, unsigned sectors, Deposit deposit = {});
  // Adds a waiter to each fill that brings some of these sectors, which must all be pending.
  void wait(std::uint64_t line, unsigned sectors, engine::MemoryPayload* request);
  void spoil(std::uint64_t line, unsigned sectors);
  void spoil_all() { ++epoch_; }

  unsigned live(unsigned fill) const {
    return fills_[fill].epoch == epoch_ ? fills_[fill].sectors : 0;
  }
  Deposit deposit(unsigned fill) const { return {fills_[fill].home, fills_[fill].requested}; }
  bool has_waiter(unsigned fill) const { return !fills_[fill].waiters.empty(); }
  Waiter take_waiter(unsigned fill) { return waiters_.pop(fills_[fill].waiters); }
  // Once its waiters have been taken.
  void close(unsigned fill);

 private:
  struct alignas(32) Fill {
    std::uint64_t line = 0;
    std::byte* home = nullptr;
    ListPool<Waiter>::List waiters;
    std::uint32_t epoch = 0;
    std::uint16_t next = kNone;  // in its bucket, or among the free
    std::uint8_t sectors = 0;
    std::uint8_t requested = 0;
  };

  unsigned bucket_of(std::uint64_t line) const { return line * 0x9E3779B97F4A7C15 >> hash_shift_; }

  unsigned capacity_;
  unsigned in_use_ = 0;
  unsigned hash_shift_;
  unsigned free_ = kNone;
  std::uint32_t epoch_ = 0;
  std::vector<std::uint16_t> buckets_;
  std::vector<Fill> fills_;
  ListPool<Waiter> waiters_;
};

}  // namespace simtlm::memory
