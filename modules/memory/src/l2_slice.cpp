// One slice of the L2, and the home of its addresses. It keeps tags only: a request acts on the
// bytes themselves when it is served, and a miss only delays its response.
//
// In a split L2, it is a pair of slices, one in each half of the chip. A line belongs to one of
// them, and the other keeps a copy of what its own SMs have read. A copy is only a tag, too.
#include <algorithm>
#include <array>

#include "cache.hpp"
#include "catalogue.hpp"

namespace simtlm::memory {
namespace {

// Addresses change sides at multiples of this.
constexpr unsigned kHalfInterleave = 4096;

class L2Slice final : public Cache {
 public:
  L2Slice(const sc_core::sc_module_name& name, const engine::BlockContext& context)
      : Cache(name, context, context.instances, context.parameters.number("far_latency")),
        dirty_ways_(context.parameters.number("dirty_ways")),
        masks_writes_(context.parameters.text("partial_writes") == "mask"),
        starts_cold_(context.parameters.number("cold_start") != 0),
        bytes_per_cycle_(context.parameters.number("bytes_per_cycle")),
        atomic_bytes_per_cycle_(context.parameters.number("atomic.bytes_per_cycle")),
        write_bytes_per_cycle_(context.parameters.number("write_bytes_per_cycle")),
        sector_time_(time_per_sector(bytes_per_cycle_)),
        write_sector_time_(time_per_written_sector()),
        atomic_sector_time_(time_per_sector(atomic_bytes_per_cycle_)),
        atomic_interval_(clock().span(context.parameters.number("atomic.interval"))),
        backlog_(clock().span(context.parameters.number("queue"))) {
    in().on_debug([this](const MemoryPayload& request) {
      if (request.kind == Kind::write) warm(request);
    });
  }

  void reset() override {
    Cache::reset();
    free_at_ = 0;
  }

  void retime(const engine::Retiming& retiming) override {
    Cache::retime(retiming);
    sector_time_ = time_per_sector(bytes_per_cycle_);
    write_sector_time_ = time_per_written_sector();
    atomic_sector_time_ = time_per_sector(atomic_bytes_per_cycle_);
    retiming.rescale(atomic_interval_);
    retiming.rescale(backlog_);
  }

  void restart_phase() override {
    if (starts_cold_) clear_tags(shape().sets);
  }

 private:
  enum : unsigned { kProgramSectors = kCounters, kFarSectors };
  using ByteMasks = std::array<std::uint32_t, kLineSectors>;

  Time time_per_sector(std::uint64_t bytes_per_cycle) const {
    return ceil_div(clock().span(kSectorBytes), bytes_per_cycle);
  }

  Time time_per_written_sector() const {
    return time_per_sector(write_bytes_per_cycle_ != 0 ? write_bytes_per_cycle_ : bytes_per_cycle_);
  }

  bool split() const { return shape().halves == 2; }
  unsigned half_of(const MemoryPayload& request) const {
    return split() ? halves_.hashed(request.physical / kHalfInterleave).bucket : 0;
  }
  unsigned set_of(std::uint64_t line, unsigned half) {
    return index_of(line) + half * shape().sets;
  }

  Outcome serve(MemoryPayload& request) override {
    if (request.kind == Kind::invalidate) return Outcome::done;  // a home is never stale
    // Waiting for half of the backlog to go lets one event admit several requests.
    if (free_at_ > now() + backlog_) return defer(free_at_ - backlog_ / 2);
    const std::uint64_t line = line_of(request);
    const unsigned half = half_of(request);
    if (request.home != nullptr) prefetch_line(request.home);
    misses().prefetch(line);
    request.crosses = split() && request.half != half;
    if (request.crosses && read_copy(request)) return finish(request);
    const unsigned set = set_of(line, half);
    Way* way = tags().find(set, line);
    const unsigned needed = request.kind == Kind::write ? 0 : request.sectors;
    const unsigned missing = way != nullptr ? needed & ~way->valid : needed;
    const unsigned fetched = missing == 0 ? 0 : missing & ~misses().pending(line);
    const bool reads = request.kind == Kind::read;
    const bool may_evict = reads ? request.crosses : way == nullptr || way->dirty == 0;
    if (fetched != 0 && misses().full()) return Outcome::needs_mshr;
    if ((fetched != 0 || may_evict) && !out().ready()) return Outcome::needs_room;

    occupy(request);
    perform(request);
    if (way != nullptr) tags().touch(*way);
    if (reads) {
      count_read(request, fetched, missing & ~fetched);
    } else {
      count(request.kind == Kind::write ? kWriteSectors : kAtomicSectors, request, request.sectors);
      mark_written(set, way == nullptr ? allocate(set, line, request) : *way, request);
    }
    if (split()) update_copy(request, set_of(line, half ^ 1));
    if (missing != 0) return await(request, missing, fetched, nullptr);
    return request.crosses ? finish_across(request) : finish(request);
  }

  void count_read(const MemoryPayload& request, unsigned fetched, unsigned merged) {
    if (request.caching == MemoryPayload::Caching::program) {
      return count(kProgramSectors, request, request.sectors);
    }
    count(kReadSectors, request, request.sectors);
    count(kReadMisses, request, fetched);
    count(kReadMerges, request, merged);
  }

  // True if the requester's own half could serve it. A copy is made when its read is served, but is
  // of no use while its home still waits for DRAM.
  bool read_copy(MemoryPayload& request) {
    if (request.kind != Kind::read) return false;
    const std::uint64_t line = line_of(request);
    Way* copy = tags().find(set_of(line, request.half), line);
    if (copy == nullptr || (request.sectors & (~copy->valid | misses().pending(line))) != 0) {
      return false;
    }
    occupy(request);
    perform(request);
    tags().touch(*copy);
    count_read(request, 0, 0);
    return true;
  }

  // A read that crosses leaves a copy, and a write that does updates it. Other changes remove it.
  void update_copy(const MemoryPayload& request, unsigned set) {
    const std::uint64_t line = line_of(request);
    if (request.crosses) count(kFarSectors, request, request.sectors);
    if (request.kind == Kind::read) {
      if (request.crosses && !bypasses()) allocate(set, line, request).valid |= request.sectors;
    } else if (request.kind != Kind::write || !request.crosses) {
      if (Way* copy = tags().find(set, line)) tags().drop(*copy, request.sectors);
    }
  }

  // Gives the request its turn at the data array, which serves at most one in a cycle. An atomic's
  // result exists only when its last lane is done.
  void occupy(MemoryPayload& request) {
    const unsigned sectors = count_sectors(request.sectors);
    const Time period = clock().period();
    request.time = std::max(request.time, free_at_);
    const Time each = request.kind == Kind::write ? write_sector_time_ : sector_time_;
    free_at_ = request.time + std::max(period, sectors * each);
    if (request.kind == Kind::read || request.kind == Kind::write) return;
    const Time in_turn = request.atomic.turns() * atomic_interval_;
    free_at_ = std::max(free_at_, request.time + std::max(in_turn, sectors * atomic_sector_time_));
    request.time = free_at_ - period;
  }

  // A sector becomes valid without a fetch once each of its bytes has been written.
  void mark_written(unsigned set, Way& way, const MemoryPayload& request) {
    for (const unsigned sector : SetBits(request.sectors & ~way.valid)) {
      std::uint32_t bytes = request.kind == Kind::write ? request.written[sector] : 0;
      if (bytes != kWholeSector) {
        if (partial_.empty()) partial_.resize(shape().halves * shape().sets * shape().ways);
        std::uint32_t& known = partial_[tags().index_of(way)][sector];
        if ((way.dirty & bit(sector)) != 0) bytes |= known;
        known = bytes;
      }
      if (bytes == kWholeSector) way.valid |= bit(sector);
    }
    if (Way* excess = tags().note_write(set, way, request.sectors, dirty_ways_)) {
      evict(*excess, request);
      excess->dirty = 0;
    }
  }

  void evict(const Way& way, const MemoryPayload& cause) override {
    if (way.dirty != 0) write_back(way, masks_writes_ ? 0 : way.dirty & ~way.valid, cause);
  }

  void install(const MemoryPayload& fill, unsigned sectors) override {
    const std::uint64_t line = line_of(fill);
    allocate(set_of(line, half_of(fill)), line, fill).valid |= sectors;
  }

  bool may_serve(const MemoryPayload& request) const override {
    return request.kind != Kind::invalidate;
  }
  unsigned set_near(const MemoryPayload& request, std::uint64_t line) override {
    return set_of(line, half_of(request));
  }
  std::optional<std::byte*> reach(const MemoryPayload& read, std::uint64_t line) const override {
    return reach_without_bytes(read, line);
  }

  // Leaves a whole clean line, as a copy does. What it evicts is dropped: the copy's own time
  // stands for that traffic.
  void warm(const MemoryPayload& write) {
    const std::uint64_t line = line_of(write);
    const unsigned set = set_of(line, half_of(write));
    if (Way* copy = split() ? tags().find(set_of(line, half_of(write) ^ 1), line) : nullptr) {
      tags().drop(*copy, kAllSectors);
    }
    Way* way = tags().find(set, line);
    Way evicted;
    if (way == nullptr) {
      way = &insert(set, line, write, evicted);
    } else {
      tags().touch(*way);
    }
    way->valid = kAllSectors;
    way->dirty = 0;
  }

  unsigned dirty_ways_;
  bool masks_writes_;
  bool starts_cold_;
  Interleaver halves_{2};
  unsigned bytes_per_cycle_;
  unsigned atomic_bytes_per_cycle_;
  unsigned write_bytes_per_cycle_;
  Time sector_time_;
  Time write_sector_time_;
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
       {"write_bytes_per_cycle", Quantity::bytes, "0", 0, kLineBytes,
        "unless 0, what it sustains when writing"},
       {"queue", Quantity::cycles, "16", 0, 1024, "the work that may wait for the data array"},
       {"dirty_ways", Quantity::count, "1024", 1, 1024, "the most dirty lines that a set keeps"},
       {"partial_writes", Quantity::choice, "fetch", 0, 0,
        "whether a partly written sector is read before it is written back", "fetch|mask"},
       {"far_latency", Quantity::cycles, "0", 0, 10'000,
        "unless 0, the L2 has two halves, and this is the round trip between them"},
       {"cold_start", Quantity::flag, "false", 0, 1,
        "a kernel that starts on an idle GPU finds it empty, as under a profiler"},
       {"atomic.bytes_per_cycle", Quantity::bytes, "32", 1, kLineBytes,
        "one slice's rate of atomics to different addresses, in whole sectors"},
       {"atomic.interval", Quantity::cycles, "1", 1, 1000,
        "between the atomics of two lanes to one address"}});
  type.counters.insert(
      type.counters.end(),
      {{"{}.program_sectors",
        "sectors of instructions and constants, which are not among the reads"},
       {"{}.far_sectors", "sectors whose request had to cross to the other half"}});
  type.check = [](const engine::Parameters& parameters, unsigned instances) {
    Cache::check_size(parameters,
                      parameters.number("far_latency") != 0 ? 2 * instances : instances);
  };
  registry.add(std::move(type));
}

}  // namespace simtlm::memory
