// A GPU's whole memory system, with a traffic generator in place of each SM.
#pragma once

#include <functional>
#include <map>
#include <string>
#include <vector>

#include "simtlm/engine/pool.hpp"
#include "simtlm/memory/blocks.hpp"
#include "simtlm/noc/blocks.hpp"
#include "support/memory_probes.hpp"

namespace simtlm::testing {

// Sends one request in a cycle, while fewer than `window` are unanswered.
class Generator : public engine::Block {
 public:
  Generator(const sc_core::sc_module_name& name, const engine::BlockContext& context, Time period)
      : Block(name, context),
        period_(period),
        process_(stage(), [this] { send(); }),
        out_(
            *this, stage(), "out",
            [this](MemoryPayload& response) {
              take(static_cast<Request&>(response));
              return engine::Reply::accepted;
            },
            [this] { wake(); }) {}

  // At a control point.
  void start(std::uint64_t requests) {
    sent_ = 0;
    left_ = requests;
    free_at_ = now();
    wake();
  }
  bool finished() const { return left_ == 0 && pool_.in_use() == 0; }
  void reset() override { pool_.reclaim_all(); }
  void debug(MemoryPayload& request) { out_.debug(request); }

  std::size_t window = 1;
  std::function<void(Request&, std::uint64_t number)> prepare;
  std::function<void(const Request&)> inspect;
  Time last_response = 0;

 private:
  void wake() {
    if (left_ != 0 && pool_.in_use() < window) process_.wake_at(std::max(now(), free_at_));
  }
  void send() {
    if (!out_.ready()) return;
    Request& request = pool_.take();
    request.time = now();
    prepare(request, sent_++);
    --left_;
    free_at_ = now() + period_;
    if (out_.send(request)) take(request);
    wake();
  }
  void take(Request& response) {
    last_response = std::max(last_response, response.time);
    if (window == 1) free_at_ = response.time;  // a dependent chain
    if (inspect) inspect(response);
    pool_.give_back(response);
    wake();
  }

  Time period_;
  Time free_at_ = 0;
  std::uint64_t sent_ = 0;
  std::uint64_t left_ = 0;
  engine::Pool<Request> pool_;
  engine::Process process_;
  engine::MemoryInitiator out_;
};

// The defaults are a V100's.
struct Design {
  unsigned sms = 80;
  unsigned channels = 32;
  std::map<std::string, Settings> settings = {};  // by block type
  std::uint64_t core_hertz = 1'380'000'000;
  std::uint64_t dram_hertz = 877'000'000;
};

class Hierarchy {
 public:
  explicit Hierarchy(Design design = {}, const engine::EngineOptions& options = {})
      : bench(options), core_(bench.engine.add_clock(design.core_hertz)) {
    memory::register_blocks(bench.registry);
    noc::register_blocks(bench.registry);
    const engine::Clock& dram_clock = bench.engine.add_clock(design.dram_hertz);
    const auto add = [&](const std::string& type, unsigned index, unsigned count,
                         const Widths& widths = {}) -> engine::Block& {
      return bench.add(type, design.settings[type], widths,
                       {index, count, type == "dram" ? &dram_clock : &core_});
    };
    engine::Block& crossbar = add("crossbar", 0, 1, {{"in", design.sms}, {"out", design.channels}});
    for (unsigned sm = 0; sm < design.sms; ++sm) {
      sms.push_back(&bench.add_probe<Generator>(core_.period()));
      engine::Block& l1 = add("l1_cache", sm, design.sms);
      engine::Block& junction = add("junction", sm, design.sms, {{"in", 1}});
      sms.back()->port("out").bind(l1.port("in"));
      l1.port("out").bind(junction.port("in"));
      junction.port("out").bind(crossbar.port("in", sm));
    }
    for (unsigned channel = 0; channel < design.channels; ++channel) {
      engine::Block& l2 = add("l2_slice", channel, design.channels);
      crossbar.port("out", channel).bind(l2.port("in"));
      l2.port("out").bind(add("dram", channel, design.channels).port("in"));
    }
    bench.engine.seal();
  }

  using Pattern = std::function<void(Request&, unsigned sm, std::uint64_t number)>;

  // Like a launch, some time after all is quiet: the first `active` SMs each send `requests`.
  void start(unsigned active, std::size_t window, std::uint64_t requests, const Pattern& pattern,
             Time pause = 10 * kMicrosecond) {
    started_ = bench.engine.now() + pause;
    bench.engine.at(started_, [=] {
      bench.engine.restart_phases();
      for (unsigned sm = 0; sm < active; ++sm) {
        sms[sm]->window = window;
        sms[sm]->prepare = [=](Request& request, std::uint64_t n) { pattern(request, sm, n); };
        sms[sm]->start(requests);
      }
    });
  }

  // From the latest start to the last response.
  Time elapsed() const {
    Time end = 0;
    for (const Generator* sm : sms) end = std::max(end, sm->last_response);
    return end - started_;
  }

  // Runs one pattern to its end, and returns the core's cycles for each request of one SM.
  double cycles_per_request(unsigned active, std::size_t window, std::uint64_t requests,
                            const Pattern& pattern) {
    start(active, window, requests, pattern);
    bench.run();
    return double(elapsed()) / double(core_.span(requests));
  }

  // Likewise, for whole lines from every SM.
  double gigabytes_per_second(std::size_t window, std::uint64_t requests, const Pattern& pattern) {
    cycles_per_request(sms.size(), window, requests, pattern);
    return double(sms.size() * requests * engine::kLineBytes * kNanosecond) / double(elapsed());
  }

  // As a copy does.
  void warm(std::uint64_t lines) {
    Request request;
    for (std::uint64_t line = 0; line < lines; ++line) {
      request.aim(Kind::write, line, 15);
      sms[0]->debug(request);
    }
  }

  Bench bench;
  std::vector<Generator*> sms;

 private:
  const engine::Clock& core_;
  Time started_ = 0;
};

}  // namespace simtlm::testing
