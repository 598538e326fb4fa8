#include "load_store_unit.hpp"

#include <algorithm>
#include <utility>

#include "simtlm/base/bits.hpp"
#include "simtlm/engine/plugin.hpp"

namespace simtlm::sm {
namespace {

using engine::kLineBytes;
using engine::MemoryPayload;
using isa::AccessKind;
namespace effect = isa::effect;

// One cycle to form the addresses, and one to write the registers.
constexpr Cycle kAddressCycles = 1;
constexpr Cycle kWriteBackCycles = 1;

// In the order of isa::AccessKind.
constexpr std::array<MemoryPayload::Kind, 4> kRequestKinds = {
    MemoryPayload::Kind::read, MemoryPayload::Kind::write, MemoryPayload::Kind::atomic,
    MemoryPayload::Kind::reduction};

bool returns_values(AccessKind kind) {
  return kind == AccessKind::load || kind == AccessKind::atomic;
}

bool is_texture(const isa::GlobalAccess& access) {
  return access.caching == isa::GlobalAccess::Caching::texture;
}

}  // namespace

LoadStoreUnit::LoadStoreUnit(engine::Block& block, engine::Stage& stage,
                             const engine::BlockContext& context, Listener& listener)
    : stage_(stage),
      clock_(context.clock),
      listener_(listener),
      rules_(context.registry, context.parameters),
      line_cycles_(context.parameters.number("load_store.line_cycles")),
      address_lanes_(context.parameters.number("load_store.address_lanes")),
      constant_cycles_(context.parameters.number("load_store.constant_cycles")),
      store_cycles_(context.parameters.number("load_store.store_cycles")),
      texture_latency_(context.parameters.number("load_store.texture_latency")),
      queue_depth_(context.parameters.number("load_store.queue")),
      sm_(context.index),
      warp_slots_(round_up(context.parameters.number("warps"), context.widths.at("issue"))),
      gives_origins_(context.registry.has_plugged(engine::kSchedulerKind) ||
                     context.registry.has_plugged(engine::kCachePolicyKind)),
      shares_(context.widths.at("issue")),
      described_(&descriptions_.take()),
      shared_(block, stage, "shared_memory", {}),
      data_(block, stage, "data", *this),
      constants_(block, stage, "constants", *this) {
  if (context.widths.count("textures") != 0) {
    textures_.emplace(block, stage, "textures", static_cast<Client&>(*this));
  }
}

void LoadStoreUnit::execute(WarpContext& warp, const isa::MicroOp& op, isa::Effects effects,
                            const isa::Step& step, isa::OpTally* counted) {
  Cycle done = step.cycle;
  if ((effects & (effect::kShared | effect::kExchange)) != 0) {
    done = use_shared_memory(warp, (effects & effect::kShared) != 0 ? &step.shared : nullptr, done,
                             counted);
    warp.scoreboard.write(op, Wait(done, Stall::shared));
  }
  if ((effects & (effect::kGlobal | effect::kLocal | effect::kConstant)) == 0) return;

  Access& access = accesses_.take();
  access.is_global = (effects & effect::kGlobal) != 0;
  const bool loads = access.is_global ? returns_values(described_->kind) : op.writes != 0;
  access.waiter = loads ? &warp : nullptr;
  access.op = &op;
  access.global = nullptr;
  access.done = done;
  access.unanswered = 1;  // so that hits cannot finish it before all its lines are sent
  access.unsent = 0;
  access.scheduler = warp.scheduler;
  access.launch = warp.launch;
  access.queued = false;
  if (loads) {
    ++warp.pending_loads;
    warp.scoreboard.write(op, Wait(kNever, Stall::memory));
  }
  if (access.is_global) send_global(access, warp, counted);
  if (access.is_global && !loads) warp.block->stores_gone = step.cycle + store_cycles_;
  if ((effects & effect::kLocal) != 0) send_local(access, warp, step.local, counted);
  if ((effects & effect::kConstant) != 0) send_constant(access, warp, step.constant, counted);
  access.queued = access.unsent != 0;
  shares_[warp.scheduler].queued += access.queued ? 1 : 0;
  if (--access.unanswered == 0) finish(access);
}

Cycle LoadStoreUnit::free_for(unsigned scheduler) const {
  // Requests are stamped with their turn in the pipeline, so a backlog is a time ahead. A place in
  // the queue is worth the time that a 128-bit access of a whole warp takes.
  const Share& share = shares_[scheduler];
  const Cycle backlog = queue_depth_ * 4 * line_cycles_;
  if (share.queued >= queue_depth_) return kNever;
  return share.drained > backlog ? share.drained - backlog : 0;
}

Cycle LoadStoreUnit::use_shared_memory(const WarpContext& warp, const isa::OnChipAccess* access,
                                       Cycle now, isa::OpTally* counted) {
  SharedPayload payload{access, warp.launch, std::max(now, pipeline_free_)};
  shared_.send(payload);
  if (counted != nullptr) {
    Tally& tally = *warp.block->tally;
    access != nullptr ? tally.count_shared(*counted, *access, payload.wavefronts)
                      : tally.count_shuffle(*counted);
  }
  shares_[warp.scheduler].drained = pipeline_free_ = payload.banks_free;
  return payload.done;
}

void LoadStoreUnit::send_global(Access& access, const WarpContext& warp, isa::OpTally* counted) {
  isa::GlobalAccess& global = *described_;
  access.ticket = log_.begin();
  access.writes = global.kind != AccessKind::load;
  if (access.writes) ++stores_[warp.launch];
  std::byte* const destination = access.writes ? nullptr : warp.warp->plain_destination(global);
  if (destination == nullptr && global.kind != AccessKind::store) {
    access.global = std::exchange(described_, &descriptions_.take());
  }
  access.target.values = destination != nullptr ? destination : global.data.data();
  access.target.dense = 0;
  access.target.bytes = global.bytes;
  isa::Lanes<LineRequest> lines;
  const unsigned count = rules_.split(global, lines);
  const bool cached = rules_.is_cached(global);
  const bool combined = rules_.combines(global, count);
  if (counted != nullptr) {
    warp.block->tally->count_global(*counted, global, lines.data(), count, cached, combined);
  }
  RequestQueue& cache = is_texture(global) && textures_ ? *textures_ : data_;
  const auto caching =
      cached ? MemoryPayload::Caching::all_levels : MemoryPayload::Caching::home_only;
  const isa::Allocation* allocation = global.allocation;
  for (unsigned i = 0; i < count; ++i) {
    const LineRequest& line = lines[i];
    const std::uint64_t touched = global.address[lowest_bit(line.lanes)];
    if (allocation == nullptr || !allocation->holds(touched, 1)) {
      allocation = warp.grid->launch->memory().find(touched);
    }
    const auto offset = std::int64_t(line.line - allocation->address);
    const std::uint64_t space = allocation->in_host_memory ? engine::kHostAddresses : 0;
    MemoryPayload& request =
        cache.make(kRequestKinds[unsigned(global.kind)], space + allocation->physical + offset,
                   line.sectors, warp.launch);
    request.home = allocation->host + offset;
    request.tag = line.lanes;
    request.caching = allocation->physical < engine::kSystemAddresses
                          ? caching
                          : MemoryPayload::Caching::home_only;
    if (gives_origins_) describe(request, access, warp, *allocation);
    if (global.kind == AccessKind::load) access.target.expect(global, line);
    if (global.kind == AccessKind::store) pack_store(global, line, request);
    if (global.kind >= AccessKind::atomic) {
      pack_atomic(global, line, request);
      request.atomic.combined = combined;
    }
    send(cache, request, access);
  }
  wait_for_addresses(count);
}

void LoadStoreUnit::describe(MemoryPayload& request, const Access& access, const WarpContext& warp,
                             const isa::Allocation& allocation) const {
  const auto pc = std::uint32_t(access.op - warp.grid->launch->program().ops.data());
  request.has_origin = true;
  request.origin = {pc, std::uint16_t(sm_), std::uint16_t(warp.number % warp_slots_)};
  // A prefetch may outlive its kernel, and so the host's own memory.
  if (allocation.in_host_memory) return;
  request.origin.home_begin = allocation.host;
  request.origin.home_end = allocation.host + allocation.bytes;
}

// Holds the pipeline for the addresses that did not get through while the lines did.
void LoadStoreUnit::wait_for_addresses(unsigned lines) {
  const unsigned through = lines * line_cycles_ * address_lanes_;
  if (lines == 0 || through >= isa::kWarpSize) return;
  for (lanes_owed_ += isa::kWarpSize - through; lanes_owed_ >= address_lanes_; ++pipeline_free_) {
    lanes_owed_ -= address_lanes_;
  }
}

void LoadStoreUnit::send_local(Access& access, const WarpContext& warp,
                               const isa::OnChipAccess& local, isa::OpTally* counted) {
  const std::uint64_t words = ceil_div(warp.grid->launch->program().local_bytes, 4);
  const std::uint64_t base = warp.grid->local_address + warp.number * words * kLineBytes;
  const auto kind =
      local.kind == AccessKind::load ? MemoryPayload::Kind::read : MemoryPayload::Kind::write;
  isa::Lanes<LineRequest> lines;
  const unsigned count = coalesce_local(local, lines);
  if (counted != nullptr) warp.block->tally->count_local(*counted, local, lines.data(), count);
  for (unsigned i = 0; i < count; ++i) {
    for (unsigned word = 0; word < ceil_div(local.bytes, 4); ++word) {
      MemoryPayload& request =
          data_.make(kind, base + lines[i].line + word * kLineBytes, lines[i].sectors, warp.launch);
      request.caching = MemoryPayload::Caching::write_back;
      for (unsigned sector = 0; sector < engine::kLineSectors; ++sector) {
        request.written[sector] = (lines[i].sectors & bit(sector)) != 0 ? ~0U : 0;
      }
      send(data_, request, access);
    }
  }
}

void LoadStoreUnit::send_constant(Access& access, const WarpContext& warp,
                                  const isa::OnChipAccess& constant, isa::OpTally* counted) {
  isa::Lanes<LineRequest> lines;
  const unsigned count = serialise_constant(constant, lines);
  if (counted != nullptr) warp.block->tally->count_constant(*counted, count);
  for (unsigned i = 0; i < count; ++i) {
    MemoryPayload& request =
        constants_.make(MemoryPayload::Kind::read, warp.grid->constant_address + lines[i].line,
                        lines[i].sectors, warp.launch);
    request.caching = MemoryPayload::Caching::program;
    send(constants_, request, access);
  }
}

void LoadStoreUnit::send(RequestQueue& queue, MemoryPayload& request, Access& access) {
  request.request = &access;
  ++access.unanswered;
  ++access.unsent;
  queue.send(request);
}

void LoadStoreUnit::invalidate(RequestQueue& queue, engine::LaunchSlot launch) {
  MemoryPayload& request = queue.make(MemoryPayload::Kind::invalidate, 0, 0, launch);
  request.tag = &queue == &data_ ? carveout_ : 0;
  queue.send(request);
}

void LoadStoreUnit::begin_kernel(engine::LaunchSlot launch, std::uint32_t carveout) {
  carveout_ = carveout;
  invalidate(data_, launch);
  invalidate(constants_, launch);
  if (textures_) invalidate(*textures_, launch);
}

Time LoadStoreUnit::depart(MemoryPayload& request) {
  const bool is_constant = request.caching == MemoryPayload::Caching::program;
  Cycle& free = is_constant ? constants_free_ : pipeline_free_;
  const Cycle turn = std::max(clock_.cycle_at(stage_.now()), free);
  free = turn + (is_constant ? constant_cycles_ : line_cycles_);
  if (auto* access = static_cast<Access*>(request.request)) {
    Share& share = shares_[access->scheduler];
    share.drained = std::max(share.drained, free);
    if (--access->unsent == 0 && access->queued && share.queued-- == queue_depth_) {
      listener_.queue_has_room(access->scheduler);
    }
  }
  return clock_.time_of(turn + kAddressCycles);
}

void LoadStoreUnit::arrive(const MemoryPayload& response) {
  auto* access = static_cast<Access*>(response.request);
  if (access == nullptr) return;
  if (response.kind == MemoryPayload::Kind::read && response.home != nullptr) {
    access->target.unpack(response, response.tag);
  }
  access->done = std::max(access->done, clock_.cycle_at(response.time) + kWriteBackCycles);
  if (--access->unanswered == 0) finish(*access);
}

void LoadStoreUnit::finish(Access& access) {
  if (WarpContext* warp = access.waiter) {
    if (access.global != nullptr) {
      warp->warp->complete(*access.global);
      if (is_texture(*access.global)) access.done += texture_latency_;
    }
    warp->scoreboard.write(*access.op, Wait(access.done, Stall::memory));
    warp->loads_done = std::max(warp->loads_done, access.done);
    --warp->pending_loads;
    listener_.load_done(*warp);
  }
  if (access.is_global) {
    log_.finish(access.ticket);
    latest_response_ = std::max(latest_response_, access.done);
    if (access.writes) --stores_[access.launch];
    listener_.global_access_done(access.launch);
  }
  if (access.global != nullptr) descriptions_.give_back(*access.global);
  accesses_.give_back(access);
}

void LoadStoreUnit::reset() {
  pipeline_free_ = constants_free_ = latest_response_ = 0;
  lanes_owed_ = 0;
  std::fill(shares_.begin(), shares_.end(), Share());
  accesses_.reclaim_all();
  descriptions_.reclaim_all();
  described_ = &descriptions_.take();
  log_ = {};
  stores_ = {};
  data_.reset();
  constants_.reset();
  if (textures_) textures_->reset();
}

}  // namespace simtlm::sm
