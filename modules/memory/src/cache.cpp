#include "cache.hpp"

#include <algorithm>

namespace simtlm::memory {

using engine::Quantity;
using engine::Reply;

namespace {

std::uint64_t sets_in(const engine::Parameters& parameters, unsigned shares) {
  return parameters.number("size") / shares / kLineBytes / parameters.number("ways");
}

// Notes in the route which fill a payload carries, if any, and whether it is the cache's own.
void mark(MemoryPayload& request, unsigned fill, bool own) {
  request.push_route(fill, MissTable::kNumberBits);
  request.push_route(own ? 1 : 0, 1);
}

}  // namespace

engine::BlockType Cache::describe(const Defaults& defaults) {
  using Side = engine::PortSpec::Side;
  engine::BlockType type;
  type.parameters = {
      {"size", Quantity::bytes, defaults.size, kLineBytes, bit(30), defaults.size_help},
      {"ways", Quantity::count, defaults.ways, 1, 1024, "lines of 128 bytes in each set"},
      {"replacement", Quantity::policy, "lru", 0, 0, "which line to evict", Replacement::kKind},
      {"policy", Quantity::policy, kNoPolicy, 0, 0,
       "a plug-in's hooks for indexing, insertion, bypass and prefetch", engine::kCachePolicyKind},
      {"latency", Quantity::cycles, defaults.latency, 1, 10'000,
       "from a hit, or from a miss's fill, to the response"},
      {"mshrs", Quantity::count, defaults.mshrs, 1, MissTable::kMaxEntries,
       "fills in flight, each for part of one line"},
  };
  type.ports = {{"in", Side::target, MemoryPayload::kProtocol},
                {"out", Side::initiator, MemoryPayload::kProtocol}};
  type.counters = {
      {"{}.read_sectors", "32-byte sectors that reads asked for"},
      {"{}.read_misses", "those of them that had to be fetched"},
      {"{}.read_merges", "those of them that were already on their way"},
      {"{}.write_sectors", "sectors that writes touched"},
      {"{}.atomic_sectors", "sectors that atomics and reductions touched"},
      {"{}.writeback_sectors", "dirty sectors that were evicted"},
      {"{}.stalls", "requests that had to wait for an MSHR, a queue or the data array"},
  };
  return type;
}

void Cache::check_size(const engine::Parameters& parameters, unsigned shares) {
  if (sets_in(parameters, shares) != 0) return;
  const std::uint64_t ways = parameters.number("ways");
  parameters.refuse(
      "size",
      "one set of " + std::to_string(ways) + " ways" +
          (shares > 1 ? " in each of " + std::to_string(shares) + " slices" : std::string()) +
          " needs " + format_quantity(Quantity::bytes, ways * kLineBytes * shares));
}

Cache::Cache(const sc_core::sc_module_name& name, const engine::BlockContext& context,
             unsigned shares, Cycle crossing)
    : Block(name, context),
      shape_{unsigned(sets_in(context.parameters, crossing != 0 ? 2 * shares : shares)),
             unsigned(context.parameters.number("ways")),
             context.registry.policy<Replacement>(context.parameters, "replacement"), context.index,
             crossing != 0 ? 2U : 1U},
      mshrs_(context.parameters.number("mshrs")),
      latency_(clock().span(context.parameters.number("latency"))),
      crossing_time_(clock().span(crossing)),
      misses_(mshrs_),
      hooks_(CacheHooks::of(context, stage(), shape_)),
      process_(stage(), [this] { wake(); }),
      in_(
          *this, stage(), "in", [this](MemoryPayload& request) { return on_request(request); },
          [this] { make_progress(); }),
      out_(
          *this, stage(), "out",
          [this](MemoryPayload& response) {
            on_response(response);
            return Reply::accepted;
          },
          [this] { make_progress(); }) {}

void Cache::reset() {
  clear_tags(shape_.sets);
  misses_ = MissTable(mshrs_);
  advice_ = {};
  advised_ = nullptr;
  blocked_ = nullptr;
  responses_.clear();
  crossing_.clear();
  unsent_.clear();
  completed_.clear();
  own_.reclaim_all();
}

std::string Cache::describe_wait() const {
  std::string wait;
  const auto add = [&](std::uint64_t count, const char* what) {
    if (count != 0) wait += (wait.empty() ? "" : ", ") + std::to_string(count) + what;
  };
  add(misses_.in_use(), " fills awaited from below");
  add(blocked_ != nullptr ? 1 : 0, " request blocked");
  add(unsent_.size(), " write-backs waiting for room below");
  add(responses_.size(), " responses waiting for room above");
  return wait;
}

Reply Cache::on_request(MemoryPayload& request) {
  if (hooks_ && may_serve(request)) take_advice(request);
  const Outcome outcome = in_.ready() ? serve(request) : Outcome::deferred;
  if (advised_ != nullptr && outcome <= Outcome::pending) follow_advice();
  if (outcome == Outcome::done) return Reply::completed;
  if (outcome == Outcome::pending) return Reply::accepted;
  stage().count(kStalls, request.launch);
  blocked_ = &request;
  obstacle_ = outcome;
  return Reply::full;
}

// The request itself may be on another thread by the time that it has been served.
void Cache::take_advice(const MemoryPayload& request) {
  const std::uint64_t line = line_of(request);
  hooks_->advise(request, tags(), set_near(request, line), advice_);
  advised_ = &own_request(Kind::read, line, request.sectors, request);
  advised_->home = request.home;
}

void Cache::follow_advice() {
  MemoryPayload& read = *std::exchange(advised_, nullptr);
  read.time = std::max(read.time, now());
  for (const std::uint64_t line : advice_.prefetches) {
    const std::optional<std::byte*> home = reach(read, line);
    if (!home || misses_.full() || misses_.pending(line) != 0) continue;
    if (tags().find(set_near(read, line), line) != nullptr) continue;
    MemoryPayload& fill = own_request(Kind::read, line, kAllSectors, read);
    fill.home = *home;
    mark(fill, misses_.open(line, kAllSectors, {}), true);
    send(fill);
  }
  own_.give_back(read);
  advice_.bypass = false;
  advice_.prefetches.clear();
}

void Cache::on_response(MemoryPayload& response) {
  __builtin_prefetch(response.request);  // which the requester is about to read
  const bool own = response.pop_route(1) != 0;
  const unsigned fill = response.pop_route(MissTable::kNumberBits);
  if (fill != MissTable::kNone) prefetch(line_of(response));
  if (own) {
    if (fill != MissTable::kNone) end_fill(response, fill);
    own_.give_back(response);
  } else {
    answer(response);  // ahead of those who joined it
    if (fill != MissTable::kNone) {
      const MissTable::Deposit deposit = misses_.deposit(fill);
      end_fill(response, fill);
      response.home = deposit.home;
      response.sectors = deposit.sectors;
    }
    response.time += latency_;
    response.served = MemoryPayload::Served::from_below;
  }
  make_progress();
}

inline void Cache::answer(MemoryPayload& response) {
  if (crossing_time_ != 0 && response.crosses) return cross(response);
  responses_.push(&response);
}

// It waits here, since a stamp so far ahead would hold up the responses behind it in the network.
void Cache::cross(MemoryPayload& response) {
  crossing_.push({now() + crossing_time_, &response});
  process_.wake_at(crossing_.front().due);
}

void Cache::forward(MemoryPayload& request) {
  mark(request, MissTable::kNone, false);
  send(request);
}

Cache::Outcome Cache::await(MemoryPayload& request, unsigned missing, unsigned fetched,
                            std::byte* home) {
  const std::uint64_t line = line_of(request);
  // A read that waits for nothing else travels as its own fill, which saves a payload and a copy.
  const bool travels = request.kind == Kind::read && (missing & ~fetched) == 0;
  if (fetched != 0) {
    MemoryPayload& fill = travels ? request : own_request(Kind::read, line, fetched, request);
    mark(fill, misses_.open(line, fetched, {request.home, request.sectors}), !travels);
    fill.home = home;
    fill.sectors = fetched;
    send(fill);
  }
  if (!travels) {
    request.awaited = missing;
    misses_.wait(line, missing, &request);
  }
  if (bypasses()) misses_.spoil(line, fetched);
  return Outcome::pending;
}

MemoryPayload& Cache::own_request(Kind kind, std::uint64_t line, unsigned sectors,
                                  const MemoryPayload& cause) {
  MemoryPayload& request = own_.take();
  request.set_address(line * kLineBytes);
  request.time = cause.time;
  request.home = nullptr;
  request.kind = kind;
  request.caching = cause.caching;
  request.physical = cause.physical;
  request.launch = cause.launch;
  request.sectors = sectors;
  request.has_origin = cause.has_origin;
  if (cause.has_origin) request.origin = cause.origin;
  return request;
}

Way& Cache::allocate(unsigned set, std::uint64_t line, const MemoryPayload& cause) {
  if (Way* way = tags().find(set, line)) {
    tags().touch(*way);
    return *way;
  }
  Way evicted;
  Way& way = insert(set, line, cause, evicted);
  if (evicted.line != Way::kFree) evict(evicted, cause);
  return way;
}

void Cache::write_back(const Way& way, unsigned partial, const MemoryPayload& cause) {
  const auto originate = [&](Kind kind, unsigned sectors) {
    MemoryPayload& request = own_request(kind, way.line, sectors, cause);
    request.caching = MemoryPayload::Caching::write_back;
    request.written.fill(kWholeSector);
    mark(request, MissTable::kNone, true);
    send(request);
  };
  const unsigned fetched = partial == 0 ? 0 : partial & ~misses_.pending(way.line);
  if (fetched != 0) originate(Kind::read, fetched);
  originate(Kind::write, way.dirty);
  count(kWritebackSectors, cause, way.dirty);
}

void Cache::end_fill(const MemoryPayload& response, unsigned fill) {
  if (const unsigned live = misses_.live(fill)) install(response, live);
  while (misses_.has_waiter(fill)) {
    const auto [request, sectors] = misses_.take_waiter(fill);
    if (response.home != nullptr) copy_sectors(request->data.data(), response.data.data(), sectors);
    request->time = std::max(request->time, response.time);
    request->awaited &= ~sectors;
    if (request->awaited != 0) continue;
    request->time += latency_;
    request->served = MemoryPayload::Served::from_below;
    answer(*request);
  }
  misses_.close(fill);
}

void Cache::send(MemoryPayload& request) {
  if (out_.ready()) return transmit(request);
  unsent_.push(&request);
}

void Cache::transmit(MemoryPayload& request) {
  if (!out_.send(request)) return;
  completed_.push(&request);
  process_.wake_at(request.time);
}

void Cache::wake() {
  while (!completed_.empty() && completed_.front()->time <= now()) {
    completed_.front()->time = now();
    on_response(*completed_.pop());
  }
  while (!crossing_.empty() && crossing_.front().due <= now()) {
    MemoryPayload* response = crossing_.pop().response;
    response->time += crossing_time_;
    responses_.push(response);
  }
  make_progress();
  if (!crossing_.empty()) process_.wake_at(crossing_.front().due);
  if (!completed_.empty()) process_.wake_at(std::max(now(), completed_.front()->time));
}

void Cache::flush_responses() {
  while (!responses_.empty() && in_.ready()) {
    MemoryPayload& response = *responses_.pop();
    response.time = std::max(response.time, now());
    in_.respond(response);
  }
}

// A requester may send again from within a response, so it is called only when all is in order.
void Cache::make_progress() {
  while (!unsent_.empty() && out_.ready()) {
    MemoryPayload& request = *unsent_.pop();
    request.time = std::max(request.time, now());
    transmit(request);
  }
  flush_responses();
  if (blocked_ == nullptr || !in_.ready()) return;
  if (obstacle_ == Outcome::needs_room && !out_.ready()) return;
  if (obstacle_ == Outcome::needs_mshr && misses_.full()) return;
  MemoryPayload& request = *blocked_;
  request.time = std::max(request.time, now());
  obstacle_ = serve(request);
  if (obstacle_ != Outcome::done && obstacle_ != Outcome::pending) return;
  blocked_ = nullptr;
  if (advised_ != nullptr) follow_advice();
  if (obstacle_ == Outcome::done) in_.respond(request);
  in_.resume();
}

}  // namespace simtlm::memory
