#include "simtlm/memory/miss_table.hpp"

#include "simtlm/base/bits.hpp"

namespace simtlm::memory {

// With about four buckets for each entry, most look-ups find an empty one.
MissTable::MissTable(unsigned capacity)
    : capacity_(capacity),
      hash_shift_(64 - highest_bit(4 * capacity)),
      buckets_(bit(64 - hash_shift_), kNone) {}

unsigned MissTable::pending(std::uint64_t line) const {
  unsigned sectors = 0;
  for (unsigned fill = buckets_[bucket_of(line)]; fill != kNone; fill = fills_[fill].next) {
    if (fills_[fill].line == line) sectors |= live(fill);
  }
  return sectors;
}

unsigned MissTable::open(std::uint64_t line, unsigned sectors, Deposit deposit) {
  if (free_ == kNone) {
    free_ = fills_.size();
    fills_.emplace_back();
  }
  const unsigned fill = free_;
  free_ = fills_[fill].next;
  std::uint16_t& first = buckets_[bucket_of(line)];
  fills_[fill] = {
      line, deposit.home, {}, epoch_, first, std::uint8_t(sectors), std::uint8_t(deposit.sectors)};
  first = fill;
  ++in_use_;
  return fill;
}

void MissTable::wait(std::uint64_t line, unsigned sectors, engine::MemoryPayload* request) {
  for (unsigned fill = buckets_[bucket_of(line)]; sectors != 0; fill = fills_[fill].next) {
    const unsigned brought = fills_[fill].line == line ? live(fill) & sectors : 0;
    if (brought != 0) waiters_.push(fills_[fill].waiters, {request, brought});
    sectors &= ~brought;
  }
}

void MissTable::spoil(std::uint64_t line, unsigned sectors) {
  for (unsigned fill = buckets_[bucket_of(line)]; fill != kNone; fill = fills_[fill].next) {
    if (fills_[fill].line == line) fills_[fill].sectors &= ~sectors;
  }
}

void MissTable::close(unsigned fill) {
  std::uint16_t* link = &buckets_[bucket_of(fills_[fill].line)];
  while (*link != fill) link = &fills_[*link].next;
  *link = fills_[fill].next;
  fills_[fill].next = free_;
  free_ = fill;
  --in_use_;
}

}  // namespace simtlm::memory
