// One slice of the L2, and the home of its addresses. It keeps tags only: a request acts on the
// bytes themselves when it is served, and a miss only delays its response.
#include <algorithm>
#include <array>

#include "cache.hpp"
#include "catalogue.hpp"

namespace simtlm::memory {
namespace {

// The most lanes that share one address, which must take turns.
unsigned longest_chain(const engine::AtomicLanes& atomic) {
  std::array<std::uint8_t, kLineBytes> lanes_at{};
  unsigned longest = 0;
  for (const unsigned lane : SetBits(atomic.lanes)) {
    longest = std::max<unsigned>(longest, ++lanes_at[atomic.offset[lane]]);
  }
  return longest;
}

class L2Slice final : public Cache {
 public:
  L2Slice(const sc_core::sc_module_name& name, const engine::BlockContext& context)
      : Cache(name, context, context.instances),
        sector_time_(time_per_sector(context.parameters.number("bytes_per_cycle"))),
        atomic_sector_time_(time_per_sector(context.parameters.number("atomic.bytes_per_cycle"))),
        atomic_interval_(clock().span(context.parameters.number("atomic.interval"))),
        backlog_(clock().span(context.parameters.number("queue"))) {
    in().on_debug([this](const MemoryPayload& request) {
      if (request.kind == Kind::write) warm(line_of(request));
    });
  }

  void reset() override {
    Cache::reset();
    free_at_ = 0;
  }

 private:
  using ByteMasks = std::array<std::uint32_t, kLineSectors>;

  Time time_per_sector(std::uint64_t bytes_per_cycle) const {
    return ceil_div(clock().span(kSectorBytes), bytes_per_cycle);
  }

  Outcome serve(MemoryPayload& request) override {
    if (request.kind == Kind::invalidate) return Outcome::done;  // a home is never stale
    // Waiting for half of the backlog to go lets one event admit several requests.
    if (free_at_ > now() + backlog_) return defer(free_at_ - backlog_ / 2);
    const std::uint64_t line = line_of(request);
    const unsigned set = tags().set_of(line);
    if (request.home != nullptr) prefetch_line(request.home);
    misses().prefetch(line);
    Way* way = tags().find(set, line);
    const unsigned needed = request.kind == Kind::write ? 0 : request.sectors;
    const unsigned missing = way != nullptr ? needed & ~way->valid : needed;
    const unsigned fetched = missing == 0 ? 0 : missing & ~misses().pending(line);
    const bool may_evict = request.kind != Kind::read && way == nullptr;
    if (fetched != 0 && misses().full()) return Outcome::needs_mshr;
    if ((fetched != 0 || may_evict) && !out().ready()) return Outcome::needs_room;

    occupy(request);
    perform(request);
    if (way != nullptr) tags().touch(*way);
    if (request.kind == Kind::read) {
      count(kReadSectors, request, request.sectors);
      count(kReadMisses, request, fetched);
      count(kReadMerges, request, missing & ~fetched);
    } else {
      count(request.kind == Kind::write ? kWriteSectors : kAtomicSectors, request, request.sectors);
      mark_written(may_evict ? allocate(set, line, request) : *way, request);
    }
    return missing == 0 ? finish(request) : await(request, missing, fetched, nullptr);
  }

  // Gives the request its turn at the data array, which serves at most one in a cycle. An atomic's
  // result exists only when its last lane is done.
  void occupy(MemoryPayload& request) {
    const unsigned sectors = count_sectors(request.sectors);
    const Time period = clock().period();
    request.time = std::max(request.time, free_at_);
    free_at_ = request.time + std::max(period, sectors * sector_time_);
    if (request.kind == Kind::read || request.kind == Kind::write) return;
    const Time in_turn = longest_chain(request.atomic) * atomic_interval_;
    free_at_ = std::max(free_at_, request.time + std::max(in_turn, sectors * atomic_sector_time_));
    request.time = free_at_ - period;
  }

  // A sector becomes valid without a fetch once each of its bytes has been written.
  void mark_written(Way& way, const MemoryPayload& request) {
    for (const unsigned sector : SetBits(request.sectors & ~way.valid)) {
      std::uint32_t bytes = request.kind == Kind::write ? request.written[sector] : 0;
      if (bytes != kWholeSector) {
        if (partial_.empty()) partial_.resize(shape().sets * shape().ways);
        std::uint32_t& known = partial_[tags().index_of(way)][sector];
        if ((way.dirty & bit(sector)) != 0) bytes |= known;
        known = bytes;
      }
      if (bytes == kWholeSector) way.valid |= bit(sector);
    }
    way.dirty |= request.sectors;
  }

  void install(const MemoryPayload& fill, unsigned sectors) override {
    const std::uint64_t line = line_of(fill);
    allocate(tags().set_of(line), line, fill).valid |= sectors;
  }

  // Leaves a whole clean line, as a copy does. What it evicts is dropped: the copy's own time
  // stands for that traffic.
  void warm(std::uint64_t line) {
    const unsigned set = tags().set_of(line);
    Way* way = tags().find(set, line);
    Way evicted;
    if (way == nullptr) {
      way = &tags().insert(set, line, evicted);
    } else {
      tags().touch(*way);
    }
    way->valid = kAllSectors;
    way->dirty = 0;
  }

  Time sector_time_;
  Time atomic_sector_time_;
  Time atomic_interval_;
  Time backlog_;
  Time free_at_ = 0;
  std::vector<ByteMasks> partial_;  // by way: the written bytes of dirty sectors that are not valid
};

}  // namespace

void register_l2_slice(engine::Registry& registry) {
  using engine::Quantity;
  engine::BlockType type = Cache::describe(
      {"6MiB", "capacity of all slices together, rounded down to whole sets", "16", "24", "192"});
  type.name = "l2_slice";
  type.help = "a slice of the sectored write-back L2, which also performs atomics";
  type.make = engine::make_block<L2Slice>;
  type.parameters.insert(
      type.parameters.end(),
      {{"bytes_per_cycle", Quantity::bytes, "56", 1, kLineBytes,
        "what one slice sustains, reading or writing"},
       {"queue", Quantity::cycles, "16", 0, 1024, "the work that may wait for the data array"},
       {"atomic.bytes_per_cycle", Quantity::bytes, "32", 1, kLineBytes,
        "one slice's rate of atomics to different addresses, in whole sectors"},
       {"atomic.interval", Quantity::cycles, "1", 1, 1000,
        "between the atomics of two lanes to one address"}});
  type.check = Cache::check_size;
  registry.add(std::move(type));
}

}  // namespace simtlm::memory
