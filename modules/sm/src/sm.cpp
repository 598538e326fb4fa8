#include "sm.hpp"

#include <fmt/core.h>

#include <utility>

#include "warp_profile.hpp"

namespace simtlm::sm {
namespace {

using State = isa::Warp::State;
namespace effect = isa::effect;

constexpr isa::Effects kFences = effect::kBlockFence | effect::kRelease | effect::kAcquire;

// In the order of isa::Warp::State; the reason for a running warp is a fence.
constexpr std::array<Stall, 7> kStallByState = {Stall::fence, Stall::barrier, Stall::memory,
                                                Stall::sleep, Stall::barrier, Stall::sleep,
                                                Stall::memory};

}  // namespace

Sm::Sm(const sc_core::sc_module_name& name, const engine::BlockContext& context)
    : Block(name, context),
      barrier_latency_(context.parameters.number("barrier_latency")),
      fence_latency_(context.parameters.number("fence_latency")),
      branch_stall_(context.parameters.number("branch.stall")),
      releases_early_(context.parameters.number("early_release") != 0),
      reports_l1_(context.registry.has_plugged(SchedulingPolicy::kKind)),
      read_delays_{context.parameters.number("guard_delay"),
                   context.parameters.number("load_store.operand_delay")},
      units_(context.parameters, context.widths.at("issue")),
      residency_(context.index, context.parameters.number("warps"), context.widths.at("issue"),
                 context.engine.threads() == 1 ? 0 : context.index),
      news_(stage(), [this] { tell_schedulers(); }),
      fetch_(*this, stage(), context,
             [this](WarpContext& warp, Cycle ready) {
               warp.fetching = false;
               warp.earliest = std::max(warp.earliest, Wait(ready, Stall::fetch));
               wake(warp);
             }),
      load_store_(*this, stage(), context, *this),
      dispatch_(*this, stage(), "dispatch", [this](DispatchPayload& order) {
        obey(order);
        return engine::Reply::completed;
      }) {
  step_.global = load_store_.next_access();
  for (unsigned scheduler = 0; scheduler < context.widths.at("issue"); ++scheduler) {
    schedulers_.emplace_back(*this, stage(), "issue", [this, scheduler](IssuePayload& payload) {
      issue(scheduler, payload);
      return engine::Reply::completed;
    });
  }
  stage().on_settle([this](Time time) {
    for (const unsigned launch : SetBits(with_warps_)) count_stay(launch, clock().cycle_at(time));
    return with_warps_ != 0;
  });
}

inline void Sm::issue(unsigned scheduler, IssuePayload& payload) {
  WarpContext& warp = residency_.warp(scheduler, payload.warp);
  warp.scoreboard.prefetch();
  __builtin_prefetch(&warp.tally.issued);
  const Cycle cycle = payload.cycle;
  isa::Warp& threads = *warp.warp;
  const std::uint32_t pc = threads.pc();
  const isa::MicroOp& op = threads.next();
  step_.cycle = cycle;
  step_.time = now();
  const isa::Effects effects = threads.begin_step(step_);

  const unsigned lanes = isa::count_lanes(step_.active);
  std::uint64_t* counts = stage().counts_of(warp.launch);
  counts[kPtxWarpInstructions] += lanes != 0 ? op.ptx_instructions : 0;
  counts[kPtxThreadInstructions] += op.ptx_instructions * lanes;
  counts[kWarpInstructions] += 1;
  counts[kThreadInstructions] += lanes;
  counts[kBusyLaneCycles + unsigned(op.unit)] += op.passes * isa::kWarpSize;
  isa::OpTally* counted = warp.tally.ops;
  if (counted != nullptr) {
    counted = &warp.tally.count(pc, lanes);
    if (warp.counts_stalls) count_stalls(warp, pc, cycle, read_delays_);
  }

  const ExecutionUnits::Booking booking = units_.book(scheduler, op, cycle);
  warp.scoreboard.write(op, Wait(booking.result, Stall::dependency));
  warp.earliest = Wait(cycle, Stall::dependency);
  if (op.unit == isa::Unit::branch) {
    const bool jumped = threads.pc() != pc + 1;
    warp.earliest = Wait(jumped ? booking.result : cycle + branch_stall_, Stall::branch);
  }
  payload.launch = warp.launch;
  payload.op = &op;
  payload.lanes = lanes;
  payload.units = booking.units;
  payload.units_free = booking.free;
  if (effects != 0) apply(warp, op, effects, counted);
  if (op.unit == isa::Unit::memory) {
    payload.units_free = std::max(booking.free, load_store_.free_for(scheduler));
  }

  if (const State state = threads.state(); state != State::running) {
    if (state == State::system_call) report(DispatchPayload::Kind::system_call, warp.grid, &warp);
    if (state == State::faulted) report(DispatchPayload::Kind::fault, warp.grid, &warp);
  }
  assess(warp, cycle, payload);
  threads.finish_step(op, step_);
}

void Sm::apply(WarpContext& warp, const isa::MicroOp& op, isa::Effects effects,
               isa::OpTally* counted) {
  if ((effects & LoadStoreUnit::kEffects) != 0) {
    load_store_.execute(warp, op, effects, step_, counted);
    step_.global = load_store_.next_access();
    if (reports_l1_) news_.wake_at(now());
  }
  if ((effects & effect::kReleased) != 0) {
    if (counted != nullptr) count_release(*warp.block, step_.released);
    release_from_barrier(*warp.block, step_.released);
  }
  if ((effects & effect::kSleep) != 0) {
    warp.earliest = Wait(clock().cycle_at(now() + step_.sleep) + 1, Stall::sleep);
  }
  warp.fence = effects & kFences;
  if ((effects & effect::kRelease) != 0) {
    warp.fence_ticket = load_store_.log().next_ticket();
    if (!load_store_.log().finished_before(warp.fence_ticket)) at_release_.push_back(&warp);
  }
}

void Sm::release_from_barrier(const ResidentBlock& block, std::uint32_t warps) {
  for (const unsigned index : SetBits(warps)) {
    WarpContext& warp = *block.warps[index];
    warp.scoreboard.prefetch();
    warp.earliest = Wait(step_.cycle + barrier_latency_, Stall::barrier);
    wake(warp);
  }
}

// Says when the warp can issue again, or that it has left.
[[gnu::always_inline]] inline void Sm::assess(WarpContext& warp, Cycle now, IssuePayload& verdict) {
  if (warp.warp->state() != State::running || (warp.fence != 0 && !pass_fence(warp))) {
    return assess_waiting(warp, now, verdict);
  }
  if (fetch_.line_of(warp.warp->pc()) != warp.fetched_line) {
    const Cycle fetched = fetch_.fetch(warp, now);
    warp.fetching = fetched == kNever;
    if (!warp.fetching) warp.earliest = std::max(warp.earliest, Wait(fetched, Stall::fetch));
  }
  const isa::MicroOp& op = warp.warp->next();
  warp.warp->prefetch_registers();
  const Wait wait = warp.fetching
                        ? Wait(kNever, Stall::fetch)
                        : std::max(warp.earliest, warp.scoreboard.wait_for(op, read_delays_));
  warp.parked = wait.is_open_ended();
  verdict.next = {wait.cycle(), wait.reason(), op.unit, warp.warp->pc()};
}

void Sm::assess_waiting(WarpContext& warp, Cycle now, IssuePayload& verdict) {
  const State state = warp.warp->state();
  // A load in flight still has a register to write.
  if (state == State::exited && warp.pending_loads == 0) {
    verdict.kind = IssuePayload::Kind::warp_left;
    return retire(warp, now);
  }
  warp.parked = true;
  verdict.next = {kNever, kStallByState[unsigned(state)]};
  verdict.next.pc = warp.warp->pc();
}

bool Sm::pass_fence(WarpContext& warp) {
  const bool releases = (warp.fence & effect::kRelease) != 0;
  if (warp.pending_loads != 0) return false;
  if (releases && !load_store_.log().finished_before(warp.fence_ticket)) return false;
  Cycle passed = std::max(warp.loads_done, clock().cycle_at(now()));
  if (releases) passed = std::max(passed, load_store_.latest_response()) + fence_latency_;
  if ((warp.fence & effect::kAcquire) != 0) load_store_.invalidate_l1(warp.launch);
  warp.earliest = std::max(warp.earliest, Wait(passed, Stall::fence));
  warp.fence = 0;
  return true;
}

// Schedulers hear of it in an event of its own, so that no block is entered twice.
void Sm::wake(WarpContext& warp) {
  if (!std::exchange(warp.parked, false)) return;
  woken_.push_back(&warp);
  news_.wake_at(now());
}

void Sm::queue_has_room(unsigned scheduler) {
  unthrottled_.push_back(scheduler);
  news_.wake_at(now());
}

void Sm::tell_schedulers() {
  const Cycle cycle = clock().cycle_at(now());
  if (reports_l1_) tell_of_l1(cycle);
  // By index, since assessing one warp may wake another.
  for (std::size_t i = 0; i < woken_.size(); ++i) {  // NOLINT(modernize-loop-convert)
    tell(*woken_[i], IssuePayload::Kind::warp_woken, cycle);
  }
  woken_.clear();
  for (const unsigned scheduler : unthrottled_) {
    IssuePayload news;
    news.kind = IssuePayload::Kind::unit_freed;
    news.cycle = cycle;
    news.units = bit(unsigned(isa::Unit::memory));
    news.units_free = std::max(cycle + 1, load_store_.free_for(scheduler));
    schedulers_[scheduler].respond(news);
  }
  unthrottled_.clear();
}

void Sm::tell_of_l1(Cycle now) {
  using Kind = IssuePayload::Kind;
  while (const engine::MemoryPayload* event = load_store_.next_l1_event()) {
    IssuePayload news;
    news.cycle = now;
    news.launch = event->launch;
    news.line = event->get_address() / engine::kLineBytes;
    if (event->kind == engine::MemoryPayload::Kind::read) {
      const WarpContext& warp = residency_.warps()[event->origin.warp];
      const bool hit = event->served == engine::MemoryPayload::Served::hit;
      news.kind = hit ? Kind::l1_hit : Kind::l1_miss;
      news.warp = warp.slot;
      schedulers_[warp.scheduler].respond(news);
    } else {
      news.kind = Kind::l1_eviction;
      for (auto& scheduler : schedulers_) scheduler.respond(news);
    }
  }
}

void Sm::tell(WarpContext& warp, IssuePayload::Kind kind, Cycle now) {
  IssuePayload news;
  news.kind = kind;
  news.warp = warp.slot;
  news.launch = warp.launch;
  news.cycle = now;
  assess(warp, now, news);
  news.next.cycle = std::max(news.next.cycle, now + 1);
  schedulers_[warp.scheduler].respond(news);
}

void Sm::global_access_done(engine::LaunchSlot launch) {
  auto waiting = at_release_.begin();
  while (waiting != at_release_.end() &&
         load_store_.log().finished_before((*waiting)->fence_ticket)) {
    wake(**waiting++);
  }
  at_release_.erase(at_release_.begin(), waiting);

  Tenant& tenant = tenants_[launch];
  if (tenant.owes_stores_done && !load_store_.has_stores(launch)) {
    tenant.owes_stores_done = false;
    report(DispatchPayload::Kind::stores_done, tenant.grid);
  }
}

void Sm::obey(const DispatchPayload& order) {
  if (order.kind == DispatchPayload::Kind::start_block)
    return start_block(*order.grid, order.block);
  WarpContext& warp = residency_.warps()[order.warp_slot];
  if (warp.warp->state() == State::faulted) report(DispatchPayload::Kind::fault, warp.grid, &warp);
  wake(warp);
}

void Sm::start_block(const Grid& grid, std::uint64_t index) {
  const Cycle cycle = clock().cycle_at(now());
  Tenant& tenant = tenants_[grid.slot];
  if (tenant.serial != grid.serial) {
    tenant = {&grid, grid.serial};
    std::uint32_t carveout = grid.carveout;
    for (const unsigned other : SetBits(with_warps_)) {
      carveout = std::max(carveout, tenants_[other].grid->carveout);
    }
    load_store_.begin_kernel(grid.slot, carveout);
    if (reports_l1_) tell_of_l1(cycle);  // an L1 keeps its events only once it has been asked
  }
  const ResidentBlock& block = residency_.admit(grid, index, cycle);
  count_stay(grid.slot, cycle);
  tenant.warps += block.warps.size();
  with_warps_ |= bit(grid.slot);
  for (WarpContext* warp : block.warps) tell(*warp, IssuePayload::Kind::warp_started, cycle);
}

// Counts the cycles that a kernel's warps have spent here since their number last changed.
void Sm::count_stay(engine::LaunchSlot launch, Cycle now) {
  Tenant& tenant = tenants_[launch];
  const Cycle cycles = now - std::exchange(tenant.since, now);
  stage().count(kResidentWarpCycles, launch, cycles * tenant.warps);
  stage().count(kActiveCycles, launch, tenant.warps != 0 ? cycles : 0);
}

void Sm::retire(WarpContext& warp, Cycle now) {
  count_stay(warp.launch, now);
  Tenant& tenant = tenants_[warp.launch];
  if (--tenant.warps == 0) with_warps_ &= ~bit(warp.launch);
  DispatchPayload done{DispatchPayload::Kind::warp_done, warp.grid};
  if (residency_.retire(warp)) {
    const bool begins_to_owe = !tenant.owes_stores_done && load_store_.has_stores(warp.launch);
    tenant.owes_stores_done |= begins_to_owe;
    done.kind = begins_to_owe ? DispatchPayload::Kind::block_done_with_stores
                              : DispatchPayload::Kind::block_done;
    done.block = warp.block->index;
  } else if (!releases_early_) {
    return;
  }
  done.released_early = releases_early_;
  done.delay = clock().span(std::max(warp.block->stores_gone, now) - now);
  dispatch_.respond(done);
}

void Sm::report(DispatchPayload::Kind kind, const Grid* grid, WarpContext* warp) {
  DispatchPayload message{kind, grid};
  if (warp != nullptr) {
    message.warp = warp->warp;
    message.warp_slot = warp - residency_.warps().data();
  }
  dispatch_.respond(message);
}

void Sm::reset() {
  units_.reset();
  residency_.clear();
  woken_.clear();
  at_release_.clear();
  unthrottled_.clear();
  tenants_ = {};
  with_warps_ = 0;
  fetch_.reset();
  load_store_.reset();
  step_.global = load_store_.next_access();
}

std::string Sm::describe_wait() const {
  constexpr unsigned kMostListed = 4;
  std::string text;
  unsigned warps = 0;
  for (const WarpContext& warp : residency_.warps()) {
    if (warp.warp != nullptr && ++warps <= kMostListed) text += "\n    " + warp.warp->describe();
  }
  if (warps > kMostListed) text += fmt::format("\n    and {} more", warps - kMostListed);
  if (warps == 0 && load_store_.unanswered() == 0) return text;
  return fmt::format("{} warps, {} memory requests in flight{}", warps, load_store_.unanswered(),
                     text);
}

}  // namespace simtlm::sm
