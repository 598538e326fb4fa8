// Each block alone, between a requester and a memory that answers in 100 cycles.
#pragma once

#include <gmock/gmock.h>

#include "simtlm/memory/blocks.hpp"
#include "support/memory_probes.hpp"

namespace simtlm::testing {

class MemoryBlock : public ::testing::Test {
 protected:
  MemoryBlock() {
    memory::register_blocks(bench.registry);
    sm.bytes.resize(256 * engine::kLineBytes);
  }
  engine::Block& attach(const std::string& type, Settings settings, Settings defaults,
                        const Instance& instance = {}) {
    settings.merge(defaults);
    engine::Block& block = bench.add(type, settings, {}, instance);
    sm.port("out").bind(block.port("in"));
    return block;
  }
  void run() {
    sm.start(bench);
    bench.run();
    counts = bench.engine.take_counts(0);
  }
  std::string refusal(const std::string& type, const Settings& settings, unsigned instances = 1) {
    try {
      bench.add(type, settings, {}, {0, instances});
    } catch (const InputError& error) {
      return error.what();
    }
    return "accepted";
  }

  Bench bench;
  Requester& sm = bench.add_probe<Requester>();
  engine::Counts counts;
};

class CacheBlock : public MemoryBlock {
 protected:
  Responder& below = bench.add_probe<Responder>(100);
};

}  // namespace simtlm::testing
