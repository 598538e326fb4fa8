#include "counter_store.hpp"

#include <sys/mman.h>

#include <new>
#include <stdexcept>

#include "simtlm/base/bits.hpp"

namespace simtlm::engine {
namespace {

constexpr std::size_t kShelfBytes = kLaunchSlots * Stage::kSlotStride * sizeof(std::uint64_t);

}  // namespace

std::uint64_t* CounterStore::take(std::size_t counters) {
  if (counters > Stage::kSlotStride) throw std::length_error("a block type has too many counters");
  if (shelves_.empty() || taken_ + counters > Stage::kSlotStride) {
    void* shelf =
        mmap(nullptr, kShelfBytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (shelf == MAP_FAILED) throw std::bad_alloc();
    shelves_.emplace_back(static_cast<std::uint64_t*>(shelf));
    taken_ = 0;
  }
  std::uint64_t* first = shelves_.back().get() + taken_;
  // Whole lines of the host's cache, since neighbours may run on different threads.
  taken_ += round_up(counters, 64 / sizeof(std::uint64_t));
  return first;
}

void CounterStore::Unmap::operator()(std::uint64_t* shelf) const { munmap(shelf, kShelfBytes); }

}  // namespace simtlm::engine
