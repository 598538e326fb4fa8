// An SM's data, instruction or constant cache. It holds copies of bytes whose home is elsewhere.
#include <algorithm>
#include <memory>

#include "cache.hpp"
#include "catalogue.hpp"

namespace simtlm::memory {
namespace {

using Caching = MemoryPayload::Caching;

class L1Cache final : public Cache {
 public:
  L1Cache(const sc_core::sc_module_name& name, const engine::BlockContext& context)
      : Cache(name, context, 1),
        always_fetched_(context.parameters.text("fill") == "line" ? kAllSectors : 0),
        all_sets_(shape().sets),
        stale_sets_(ceil_div(shape().sets, 64)) {
    in().on_debug([this](MemoryPayload& request) { out().debug(request); });
  }

  void reset() override {
    Cache::reset();
    clear_tags(all_sets_);
  }

 private:
  struct alignas(64) Line {
    std::byte bytes[kLineBytes];
  };

  Outcome serve(MemoryPayload& request) override {
    if (request.kind == Kind::invalidate) {
      carve_out(request.tag);
      std::fill(stale_sets_.begin(), stale_sets_.end(), ~std::uint64_t{0});
      misses().spoil_all();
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
    if (way != nullptr) {
      tags().touch(*way);
      if (request.home != nullptr) {
        copy_sectors(request.data.data(), bytes_of(*way), request.sectors & valid);
      }
    }
    if (missing == 0) return finish(request);

    count(kReadMisses, request, unrequested);
    count(kReadMerges, request, missing & pending);
    const unsigned fetched = (unrequested | always_fetched_) & ~valid & ~pending;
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
    misses().spoil(line, request.sectors);
    Way* way = tags().find(set_of(line), line);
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

  // An invalidation takes effect in each set when the set is next used.
  unsigned set_of(std::uint64_t line) {
    const unsigned set = tags().set_of(line);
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
