// The two ends of a memory link, for benches. Times are in the bench's cycles.
#pragma once

#include <algorithm>
#include <cstring>
#include <deque>
#include <vector>

#include "simtlm/engine/memory_payload.hpp"
#include "support/bench.hpp"

namespace simtlm::testing {

using engine::MemoryPayload;
using Kind = MemoryPayload::Kind;
using Caching = MemoryPayload::Caching;
using Cycles = std::vector<Cycle>;

inline std::uint32_t word_at(const std::byte* bytes, unsigned index) {
  std::uint32_t word = 0;
  std::memcpy(&word, bytes + 4 * index, 4);
  return word;
}

inline void set_word(std::byte* bytes, unsigned index, std::uint32_t word) {
  std::memcpy(bytes + 4 * index, &word, 4);
}

// An AtomicFunction.
inline void add_word(std::byte* target, std::byte* value) {
  const std::uint32_t old = word_at(target, 0);
  set_word(target, 0, old + word_at(value, 0));
  set_word(value, 0, old);
}

// A payload with room for an atomic's values.
struct Request : MemoryPayload {
  // Whole sectors, moving no bytes unless `home` is set.
  void aim(Kind what, std::uint64_t line, unsigned which_sectors) {
    set_address(line * engine::kLineBytes);
    kind = what;
    sectors = which_sectors;
    written.fill(~0U);
    atomic = {add_word, values.data(), 0, 4, {}};
  }
  void write_only(unsigned word, std::uint32_t value) {
    sectors = 1U << word / 8;
    written = {};
    written[word / 8] = 15U << word % 8 * 4;
    set_word(data.data(), word, value);
  }
  void add_lane(unsigned lane, unsigned word, std::uint32_t operand) {
    sectors |= 1U << word / 8;
    atomic.lanes |= 1U << lane;
    atomic.offset[lane] = 4 * word;
    set_word(&values[lane * kAtomicValueBytes], 0, operand);
  }
  std::uint32_t word(unsigned index) const { return word_at(data.data(), index); }
  std::uint32_t result(unsigned lane) const {
    return word_at(&values[lane * kAtomicValueBytes], 0);
  }

  std::array<std::byte, 32 * kAtomicValueBytes> values{};
  std::size_t number = 0;  // in a Requester's script
};

// Sends a script of requests in order, each at its cycle or as soon after as the target allows.
class Requester : public engine::Block {
 public:
  Requester(const sc_core::sc_module_name& name, const engine::BlockContext& context)
      : Block(name, context),
        process_(stage(), [this] { send(); }),
        out_(
            *this, stage(), "out", [this](MemoryPayload& response) { return take(response); },
            [this] { send(); }) {}

  Request& add(Cycle cycle, Kind kind, std::uint64_t line, unsigned sectors = 1) {
    Request& request = script_.emplace_back();
    request.aim(kind, line, sectors);
    request.time = cycle * kNanosecond;
    request.number = answered.size();
    request.home = bytes.empty() ? nullptr : &bytes.at(line * engine::kLineBytes);
    answered.push_back(kNever);
    return request;
  }
  Request& read(Cycle cycle, std::uint64_t line, unsigned sectors = 1) {
    return add(cycle, Kind::read, line, sectors);
  }
  Request& write(Cycle cycle, std::uint64_t line, unsigned sectors = 1) {
    return add(cycle, Kind::write, line, sectors);
  }
  void warm(std::uint64_t line) {
    Request request;
    request.aim(Kind::write, line, 15);
    out_.debug(request);
  }
  void start(Bench& bench) {
    bench.engine.at(bench.engine.now(), [this] { send(); });
  }
  void take_responses_again() {
    refusing = false;
    out_.resume();
  }
  void reset() override { next_ = script_.size(); }

  std::vector<std::byte> bytes;  // the home of every line, if it is not empty
  Cycle lead = 0;                // how long before its time each request is sent
  bool refusing = false;         // answers `full` to responses
  Cycles sent;
  Cycles answered;  // by request

 private:
  void send() {
    while (next_ < script_.size() && out_.ready()) {
      Request& request = script_[next_];
      const Time due = request.time - lead * kNanosecond;
      if (due > now()) return process_.wake_at(due);
      ++next_;
      request.time = std::max(request.time, now());
      sent.push_back(now() / kNanosecond);
      if (out_.send(request)) take(request);
    }
  }
  engine::Reply take(const MemoryPayload& response) {
    answered[static_cast<const Request&>(response).number] = response.time / kNanosecond;
    return refusing ? engine::Reply::full : engine::Reply::accepted;
  }

  std::deque<Request> script_;
  std::size_t next_ = 0;
  engine::Process process_;
  engine::MemoryInitiator out_;
};

// Answers each request `latency` cycles after its time, and is full while it holds `capacity`.
// A read takes its bytes on arrival; nothing is ever written.
class Responder : public engine::Block {
 public:
  struct Seen {
    Cycle cycle;
    Kind kind;
    std::uint64_t line;
    unsigned sectors;

    bool operator==(const Seen& other) const {
      return cycle == other.cycle && kind == other.kind && line == other.line &&
             sectors == other.sectors;
    }
    friend std::ostream& operator<<(std::ostream& text, const Seen& seen) {
      return text << "cycle " << seen.cycle << " kind " << int(seen.kind) << " line " << seen.line
                  << " sectors " << seen.sectors;
    }
  };
  using Log = std::vector<Seen>;

  Responder(const sc_core::sc_module_name& name, const engine::BlockContext& context, Cycle latency)
      : Block(name, context),
        latency_(latency * kNanosecond),
        process_(stage(), [this] { answer(); }),
        in_(
            *this, stage(), "in", [this](MemoryPayload& request) { return take(request); },
            [this] { answer(); }) {
    in_.on_debug([this](const MemoryPayload& request) { debugged.push_back(line_of(request)); });
  }

  void reset() override { held_.clear(); }

  std::size_t capacity = 1'000'000;
  bool completes_at_once = false;
  Log log;
  std::vector<std::uint64_t> debugged;

 private:
  static std::uint64_t line_of(const MemoryPayload& request) {
    return request.get_address() / engine::kLineBytes;
  }
  engine::Reply take(MemoryPayload& request) {
    log.push_back({request.time / kNanosecond, request.kind, line_of(request), request.sectors});
    for (unsigned byte = 0; byte < engine::kLineBytes; ++byte) {
      if (request.kind != Kind::read || request.home == nullptr) break;
      if ((request.sectors >> byte / 32 & 1) != 0) request.data[byte] = request.home[byte];
    }
    request.time += latency_;
    if (completes_at_once) return engine::Reply::completed;
    held_.push_back(&request);
    process_.wake_at(request.time);
    return held_.size() >= capacity ? engine::Reply::full : engine::Reply::accepted;
  }
  void answer() {
    while (!held_.empty() && in_.ready()) {
      MemoryPayload& response = *held_.front();
      if (response.time > now()) return process_.wake_at(response.time);
      held_.pop_front();
      response.time = now();
      in_.respond(response);
      in_.resume();
    }
  }

  Time latency_;
  std::deque<MemoryPayload*> held_;
  engine::Process process_;
  engine::MemoryTarget in_;
};

}  // namespace simtlm::testing
