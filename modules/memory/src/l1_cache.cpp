// An SM's data, instruction or constant cache. It holds copies of bytes whose home is elsewhere.
#include <algorithm>
#include <memory>

#include "cache.hpp"
#include "catalogue.hpp"

namespace simtlm::memory {
namespace {

using Caching = MemoryPayload::Caching;
using Served = MemoryPayload::Served;

class L1Cache final : public Cache {
 public:
  L1Cache(const sc_core::sc_module_name& name, const engine::BlockContext& context)
      : Cache(name, context, 1),
        always_fetched_(context.parameters.text("fill") == "line" ? kAllSectors : 0),
        all_sets_(shape().sets),
        stale_sets_(ceil_div(shape().sets, 64)) {
    in().on_debug([this](MemoryPayload& request) {
      if (request.kind == Kind::invalidate) return tell_next_event(request);
      out().debug(request);
    });
  }

  void reset() override {
    Cache::reset();
    clear_tags(all_sets_);
    events_.clear();
  }

 private:
  struct alignas(64) Line {
    std::byte bytes[kLineBytes];
  };

  struct Event {
    std::uint64_t line;
    Kind kind;
    Served served;
    engine::LaunchSlot launch;
    std::uint16_t warp;
  };

  Outcome serve(MemoryPayload& request) override {
    if (request.kind == Kind::invalidate) {
      carve_out(request.tag);
      std::fill(stale_sets_.begin(), stale_sets_.end(), ~std::uint64_t{0});
      misses().spoil_all();
      note_invalidation();
      return Outcome::done;
    }
    if (request.kind == Kind::read && request.caching != Caching::home_only) return read(request);
    if (request.kind == Kind::write && request.caching == Caching::write_back &&
        request.home == nullptr) {
      return write_locally(request);
    }
    return pass_on(request);
  }

  // Shared memory takes whole sets, but never the last. Local memory's dirty lines are dropped.
  void carve_out(unsigned bytes) {
    const unsigned taken = ceil_div(bytes, shape().ways * kLineBytes);
    const unsigned sets = all_sets_ - std::min(taken, all_sets_ - 1);
    if (sets != shape().sets) clear_tags(sets);
  }

  Outcome read(MemoryPayload& request) {
    const std::uint64_t line = line_of(request);
    misses().prefetch(line);
    Way* way = tags().find(set_of(line), line);
    const unsigned valid = way != nullptr ? way->valid : 0;
    const unsigned missing = request.sectors & ~valid;
    const unsigned pending = missing == 0 ? 0 : misses().pending(line);
    const unsigned unrequested = missing & ~pending;
    if (unrequested != 0 && misses().full()) return Outcome::needs_mshr;
    if (unrequested != 0 && !out().ready()) return Outcome::needs_room;

    count(kReadSectors, request, request.sectors);
    if (keeps_events_ && request.has_origin) {
      const auto served = missing == 0 ? Served::hit : Served::from_below;
      events_.push({line, Kind::read, served, request.launch, request.origin.warp});
    }
    if (way != nullptr) {
      tags().touch(*way);
      if (request.home != nullptr) {
        copy_sectors(request.data.data(), bytes_of(*way), request.sectors & valid);
      }
    }
    if (missing == 0) return finish(request);

    count(kReadMisses, request, unrequested);
    count(kReadMerges, request, missing & pending);
    const unsigned fetched = (unrequested | (bypasses() ? 0 : always_fetched_)) & ~valid & ~pending;
    return await(request, missing, unrequested == 0 ? 0 : fetched, request.home);
  }

  // Local memory's bytes stay with the SM, so a sector that is partly written counts as present.
  Outcome write_locally(MemoryPayload& request) {
    const std::uint64_t line = line_of(request);
    if (!out().ready() && tags().find(set_of(line), line) == nullptr) {
      return Outcome::needs_room;
    }
    count(kWriteSectors, request, request.sectors);
    Way& way = allocate(set_of(line), line, request);
    way.valid |= request.sectors;
    way.dirty |= request.sectors;
    return finish(request);
  }

  // For everything that only the home can serve.
  Outcome pass_on(MemoryPayload& request) {
    if (!out().ready()) return Outcome::needs_room;
    if (request.kind == Kind::read) {
      count(kReadSectors, request, request.sectors);
      count(kReadMisses, request, request.sectors);
    } else {
      count(request.kind == Kind::write ? kWriteSectors : kAtomicSectors, request, request.sectors);
      update_copies(request);
    }
    forward(request);
    return Outcome::pending;
  }

  // No later read may find what this request overwrites, here or in a fill that went before it.
  void update_copies(const MemoryPayload& request) {
    const std::uint64_t line = line_of(request);
    misses().prefetch(line);
    Way* way = tags().find(set_of(line), line);
    misses().spoil(line, request.sectors);
    if (way == nullptr) return;
    if (request.kind != Kind::write || request.caching == Caching::home_only) {
      tags().drop(*way, request.sectors);
    } else if (request.home != nullptr) {
      apply_write(bytes_of(*way), request, request.sectors & way->valid);
    }
  }

  void install(const MemoryPayload& fill, unsigned sectors) override {
    const std::uint64_t line = line_of(fill);
    Way& way = allocate(set_of(line), line, fill);
    way.valid |= sectors;
    if (fill.home == nullptr) return;
    prefetch_line(bytes_of(way));  // stores alone would miss one after the other
    copy_sectors(bytes_of(way), fill.data.data(), sectors);
  }

  void evict(const Way& way, const MemoryPayload& cause) override {
    if (keeps_events_) events_.push({way.line, Kind::invalidate, {}, cause.launch, 0});
    if (way.dirty != 0) write_back(way, 0, cause);
  }

  void tell_next_event(MemoryPayload& answer) {
    keeps_events_ = true;
    if (events_.empty()) return;
    const Event event = events_.pop();
    answer.set_address(event.line * kLineBytes);
    answer.sectors = kAllSectors;
    answer.kind = event.kind;
    answer.served = event.served;
    answer.launch = event.launch;
    answer.origin.warp = event.warp;
  }

  bool may_serve(const MemoryPayload& request) const override {
    return request.kind != Kind::invalidate && request.caching != Caching::home_only;
  }
  unsigned set_near(const MemoryPayload&, std::uint64_t line) override { return set_of(line); }
  std::optional<std::byte*> reach(const MemoryPayload& read, std::uint64_t line) const override {
    if (read.caching == Caching::program) return reach_without_bytes(read, line);
    if (!read.has_origin || read.origin.home_begin == nullptr) return std::nullopt;
    const auto step = std::int64_t(line - line_of(read));
    const std::int64_t lowest = (read.origin.home_begin - read.home) / std::int64_t{kLineBytes};
    const std::int64_t end = (read.origin.home_end - read.home) / std::int64_t{kLineBytes};
    if (step < lowest || step >= end) return std::nullopt;
    return read.home + step * kLineBytes;
  }

  // An invalidation takes effect in each set when the set is next used.
  unsigned set_of(std::uint64_t line) {
    const unsigned set = index_of(line);
    if ((stale_sets_[set / 64] & bit(set % 64)) != 0) {
      stale_sets_[set / 64] ^= bit(set % 64);
      tags().drop_set(set);
    }
    return set;
  }

  std::byte* bytes_of(const Way& way) {
    // Not zeroed, so that the host commits only the pages that are used.
    if (!lines_) lines_.reset(new Line[all_sets_ * shape().ways]);  // NOLINT(*-make-unique)
    return lines_[tags().index_of(way)].bytes;
  }

  unsigned always_fetched_;                // by every miss
  unsigned all_sets_;                      // with no carve-out
  std::vector<std::uint64_t> stale_sets_;  // one bit each
  std::unique_ptr<Line[]> lines_;
  bool keeps_events_ = false;
  engine::Ring<Event> events_;
};

}  // namespace

void register_l1_cache(engine::Registry& registry) {
  engine::BlockType type =
      Cache::describe({"128KiB", "capacity before any carve-out for shared memory, in whole sets",
                       "4", "26", "256"});
  type.name = "l1_cache";
  type.help = "a sectored write-through cache of data, instructions or constants";
  type.make = engine::make_block<L1Cache>;
  type.parameters.push_back(
      {"fill", engine::Quantity::choice, "sector", 0, 0, "what a miss fetches", "sector|line"});
  type.check = [](const engine::Parameters& parameters, unsigned) {
    Cache::check_size(parameters, 1);
  };
  registry.add(std::move(type));
}

}  // namespace simtlm::memory
