// An SM's data, instruction or constant cache. It holds copies of bytes whose home is elsewhere.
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
        swept_(shape().sets) {
    in().on_debug([this](MemoryPayload& request) { out().debug(request); });
  }

 private:
  struct alignas(64) Line {
    std::byte bytes[kLineBytes];
  };

  Outcome serve(MemoryPayload& request) override {
    if (request.kind == Kind::invalidate) {
      ++invalidations_;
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

  Outcome read(MemoryPayload& request) {
    const std::uint64_t line = line_of(request);
    const unsigned slot = tags().find(set_of(line), line);
    const unsigned valid = tags().valid_sectors(slot);
    const unsigned missing = request.sectors & ~valid;
    const unsigned pending = missing == 0 ? 0 : misses().pending(line);
    const unsigned unrequested = missing & ~pending;
    if (unrequested != 0 && (misses().full() || !out().ready())) return Outcome::blocked;

    count(kReadSectors, request, request.sectors);
    if (slot != TagArray::kAbsent) {
      tags().touch(slot);
      if (request.home != nullptr) {
        copy_sectors(request.data.data(), bytes_of(slot), request.sectors & valid);
      }
    }
    if (missing == 0) return finish(request);

    count(kReadMisses, request, unrequested);
    count(kReadMerges, request, missing & pending);
    const unsigned fetched = (unrequested | always_fetched_) & ~valid & ~pending;
    if (unrequested == missing) {
      forward_as_fill(request, fetched);
      return Outcome::pending;
    }
    if (unrequested != 0) {
      originate(Kind::read, line, fetched, request, misses().open(line, fetched), request.home);
    }
    hold(request, missing);
    return Outcome::pending;
  }

  // Local memory's bytes stay with the SM, so a sector that is partly written counts as present.
  Outcome write_locally(MemoryPayload& request) {
    const std::uint64_t line = line_of(request);
    if (!out().ready() && tags().find(set_of(line), line) == TagArray::kAbsent) {
      return Outcome::blocked;
    }
    count(kWriteSectors, request, request.sectors);
    TagArray::Sectors& held = tags().sectors(allocate(set_of(line), line, request));
    held.valid |= request.sectors;
    held.dirty |= request.sectors;
    return finish(request);
  }

  // For everything that only the home can serve.
  Outcome pass_on(MemoryPayload& request) {
    if (!out().ready()) return Outcome::blocked;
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
    const unsigned slot = tags().find(set_of(line), line);
    if (slot == TagArray::kAbsent) return;
    if (request.kind != Kind::write || request.caching == Caching::home_only) {
      tags().drop(slot, request.sectors);
    } else if (request.home != nullptr) {
      apply_write(bytes_of(slot), request, request.sectors & tags().valid_sectors(slot));
    }
  }

  void install(const MemoryPayload& fill, std::uint64_t line, unsigned sectors) override {
    const unsigned slot = allocate(set_of(line), line, fill);
    tags().sectors(slot).valid |= sectors;
    if (fill.home != nullptr) copy_sectors(bytes_of(slot), fill.data.data(), sectors);
  }

  Outcome finish(MemoryPayload& request) const {
    request.time += latency();
    return Outcome::done;
  }

  // An invalidation takes effect in each set when the set is next used.
  unsigned set_of(std::uint64_t line) {
    const unsigned set = tags().set_of(line);
    if (swept_[set] != invalidations_) {
      swept_[set] = invalidations_;
      tags().drop_set(set);
    }
    return set;
  }

  std::byte* bytes_of(unsigned slot) {
    // Not zeroed, so that the host commits only the pages that are used.
    if (!lines_) lines_.reset(new Line[shape().sets * shape().ways]);  // NOLINT(*-make-unique)
    return lines_[slot].bytes;
  }

  unsigned always_fetched_;  // by every miss
  std::uint64_t invalidations_ = 0;
  std::vector<std::uint64_t> swept_;  // the invalidations that each set has seen
  std::unique_ptr<Line[]> lines_;
};

}  // namespace

void register_l1_cache(engine::Registry& registry) {
  engine::BlockType type =
      Cache::describe({"128KiB", "capacity, rounded down to whole sets", "4", "26", "256"});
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
