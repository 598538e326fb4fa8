#include "cache.hpp"

#include <algorithm>

namespace simtlm::memory {

using engine::Quantity;
using engine::Reply;

namespace {

std::uint64_t sets_in(const engine::Parameters& parameters, unsigned shares) {
  return parameters.number("size") / shares / kLineBytes / parameters.number("ways");
}

}  // namespace

engine::BlockType Cache::describe(const Defaults& defaults) {
  using Side = engine::PortSpec::Side;
  engine::BlockType type;
  type.parameters = {
      {"size", Quantity::bytes, defaults.size, kLineBytes, bit(30), defaults.size_help},
      {"ways", Quantity::count, defaults.ways, 1, 1024, "lines of 128 bytes in each set"},
      {"replacement", Quantity::policy, "lru", 0, 0, "which line to evict", Replacement::kKind},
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
             unsigned shares)
    : Block(name, context),
      shape_{unsigned(sets_in(context.parameters, shares)),
             unsigned(context.parameters.number("ways")),
             context.registry.policy<Replacement>(context.parameters.text("replacement")),
             context.index},
      mshrs_(context.parameters.number("mshrs")),
      latency_(clock().span(context.parameters.number("latency"))),
      misses_(mshrs_),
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
  tags_.reset();
  misses_ = MissTable(mshrs_);
  blocked_ = nullptr;
  responses_.clear();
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
  const Outcome outcome = in_.ready() ? serve(request) : Outcome::blocked;
  if (outcome == Outcome::done) return Reply::completed;
  if (outcome == Outcome::pending) return Reply::accepted;
  stage().count(kStalls, request.launch);
  blocked_ = &request;
  return Reply::full;
}

// The route says whose payload this is, and which fill it carries, if any.
void Cache::on_response(MemoryPayload& response) {
  const bool own = response.pop_route(1) != 0;
  const unsigned fill = response.pop_route(MissTable::kNumberBits);
  if (!own) responses_.push(&response);  // ahead of those who joined it
  if (fill != MissTable::kNone) end_fill(response, fill);
  if (own) {
    own_.give_back(response);
  } else {
    if (fill != MissTable::kNone) response.sectors = response.pop_route(kLineSectors);
    response.time += latency_;
  }
  make_progress();
}

void Cache::forward(MemoryPayload& request) {
  request.push_route(MissTable::kNone << 1, MissTable::kNumberBits + 1);
  send(request);
}

void Cache::forward_as_fill(MemoryPayload& request, unsigned sectors) {
  request.push_route(request.sectors, kLineSectors);
  request.push_route(misses_.open(line_of(request), sectors) << 1, MissTable::kNumberBits + 1);
  request.sectors = sectors;
  send(request);
}

void Cache::originate(Kind kind, std::uint64_t line, unsigned sectors, const MemoryPayload& cause,
                      unsigned fill, std::byte* home) {
  MemoryPayload& request = own_.take();
  request.set_address(line * kLineBytes);
  request.time = cause.time;
  request.home = home;
  request.kind = kind;
  request.launch = cause.launch;
  request.sectors = sectors;
  request.route = fill << 1 | 1;
  if (kind == Kind::write) request.written.fill(kWholeSector);
  send(request);
}

unsigned Cache::allocate(unsigned set, std::uint64_t line, const MemoryPayload& cause) {
  if (const unsigned slot = tags().find(set, line); slot != TagArray::kAbsent) {
    tags().touch(slot);
    return slot;
  }
  const TagArray::Insertion insertion = tags().insert(set, line);
  if (insertion.evicted.dirty != 0) write_back(insertion, cause);
  return insertion.slot;
}

void Cache::write_back(const TagArray::Insertion& insertion, const MemoryPayload& cause) {
  const auto [valid, dirty] = insertion.evicted;
  // A sector that was only partly written is read first, to complete it.
  const unsigned partial = dirty & ~valid & ~misses_.pending(insertion.evicted_line);
  if (partial != 0) originate(Kind::read, insertion.evicted_line, partial, cause);
  originate(Kind::write, insertion.evicted_line, dirty, cause);
  count(kWritebackSectors, cause, dirty);
}

void Cache::hold(MemoryPayload& request, unsigned sectors) {
  request.awaited = sectors;
  misses_.wait(line_of(request), sectors, &request);
}

void Cache::end_fill(const MemoryPayload& response, unsigned fill) {
  if (const unsigned live = misses_.live(fill)) install(response, misses_.line(fill), live);
  while (misses_.has_waiter(fill)) {
    const auto [request, sectors] = misses_.take_waiter(fill);
    if (response.home != nullptr) copy_sectors(request->data.data(), response.data.data(), sectors);
    request->time = std::max(request->time, response.time);
    request->awaited &= ~sectors;
    if (request->awaited != 0) continue;
    request->time += latency_;
    responses_.push(request);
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
  make_progress();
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
  MemoryPayload& request = *blocked_;
  request.time = std::max(request.time, now());
  const Outcome outcome = serve(request);
  if (outcome == Outcome::blocked) return;
  blocked_ = nullptr;
  if (outcome == Outcome::done) in_.respond(request);
  in_.resume();
}

}  // namespace simtlm::memory
