// Builds blocks alone, and drives them through their sockets.
#pragma once

#include <deque>
#include <functional>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "simtlm/engine/port.hpp"

namespace simtlm::testing {

using Settings = std::map<std::string, std::string>;
using Widths = std::map<std::string, unsigned>;

// Which of how many like blocks this is, and its clock if that is not the bench's.
struct Instance {
  unsigned index = 0;
  unsigned count = 1;
  const engine::Clock* clock = nullptr;
};

// Blocks run on one 1 GHz clock, so cycle n is at n nanoseconds. Several benches can run side by
// side, if all their engines are sealed before the first run().
class Bench {
 public:
  explicit Bench(const engine::EngineOptions& options = {})
      : engine(sc_core::sc_gen_unique_name("engine"), options) {}

  // A block of a registered type. Its counters are named after the type.
  engine::Block& add(const std::string& type_name, const Settings& settings = {},
                     const Widths& widths = {}, const Instance& instance = {}) {
    const engine::BlockType& type = *registry.find(type_name);
    engine::Parameters parameters(type.parameters, registry, type_name, {});
    for (const auto& [name, value] : settings) parameters.set(name, value, {});
    parameters.require_complete();
    if (type.check != nullptr) type.check(parameters, instance.count);
    const engine::Clock& own_clock = instance.clock != nullptr ? *instance.clock : clock;
    const engine::BlockContext context{engine,         registry,       type,
                                       parameters,     own_clock,      type_name,
                                       instance.index, instance.count, widths};
    return *blocks_.emplace_back(type.make(next_name().c_str(), context));
  }

  // A block of the test's own, constructed from a name, a context and `arguments`.
  template <typename T, typename... Arguments>
  T& add_probe(Arguments&&... arguments) {
    const engine::Parameters none;
    const engine::BlockContext context{engine, registry, probe_type_, none, clock, "probe"};
    blocks_.push_back(
        std::make_unique<T>(next_name().c_str(), context, std::forward<Arguments>(arguments)...));
    return static_cast<T&>(*blocks_.back());
  }

  void at(Cycle cycle, std::function<void()> action) {
    engine.at(cycle * kNanosecond, std::move(action));
  }

  // Runs until no event is left. It may be called again.
  void run() {
    if (engine.partition_count() == 0) engine.seal();
    engine.run();
  }

  engine::Registry registry;
  engine::Engine engine;
  engine::Clock& clock = engine.add_clock(1'000'000'000);

 private:
  std::string next_name() const {
    return std::string(engine.name()) + "_block" + std::to_string(blocks_.size());
  }

  engine::BlockType probe_type_;
  std::vector<std::unique_ptr<engine::Block>> blocks_;
};

}  // namespace simtlm::testing
