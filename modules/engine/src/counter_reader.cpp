#include "simtlm/engine/counter_reader.hpp"

#include <algorithm>
#include <cstring>
#include <utility>

namespace simtlm::engine {

CounterReader::CounterReader(Engine& engine, unsigned domain, const std::vector<std::string>& names)
    : engine_(engine),
      domain_(domain),
      columns_(names.size()),
      sources_(engine.partition_count()),
      lazy_stages_(sources_.size()) {
  for (const auto& [key, group] : engine.domains_[domain].counter_groups) {
    bool is_first = true;
    for (unsigned counter = 0; counter < group.counters->size(); ++counter) {
      const std::string name = (*group.counters)[counter].name_in(key.first);
      const unsigned column = std::find(names.begin(), names.end(), name) - names.begin();
      if (column == columns_) continue;
      for (const Stage* stage : group.stages) {
        const std::size_t partition = stage->partition_->stirred_ - engine.stirred_.data();
        sources_[partition].push_back({stage, counter, column});
        if (is_first && stage->settle_) lazy_stages_[partition].push_back(stage);
      }
      is_first = false;
    }
  }
  for (std::size_t partition = 0; partition < sources_.size(); ++partition) {
    if (sources_[partition].empty()) continue;
    if (engine.domain_of_[partition] != domain) {
      shared_.push_back(partition);
    } else {
      first_own_ = std::min(first_own_, partition);
      end_of_own_ = partition + 1;
    }
  }
}

void CounterReader::follow(LaunchSlot launch) {
  followed_.push_back(launch);
  Slot& slot = slots_[launch];
  slot.sums.assign(columns_, 0);
  slot.taps.resize(sources_.size());
  for (std::size_t partition = 0; partition < sources_.size(); ++partition) {
    std::vector<Tap>& taps = slot.taps[partition];
    taps.resize(sources_[partition].size());
    auto tap = taps.begin();
    for (const auto& [stage, counter, column] : sources_[partition]) {
      *tap++ = {stage->counts_of(launch) + counter, 0, &slot.sums[column]};
    }
  }
}

void CounterReader::forget(LaunchSlot launch) {
  followed_.erase(std::find(followed_.begin(), followed_.end(), launch));
}

void CounterReader::update() {
  if (followed_.empty()) return;
  char* const flags = engine_.stirred_.data();
  for (std::size_t partition = first_own_; partition < end_of_own_; ++partition) {
    const void* next = std::memchr(flags + partition, 1, end_of_own_ - partition);
    if (next == nullptr) break;
    partition = static_cast<const char*>(next) - flags;
    if (engine_.domain_of_[partition] == domain_) flags[partition] = char(read(partition));
  }
  for (const std::size_t partition : shared_) read(partition);
}

void CounterReader::update_all() {
  std::fill(engine_.stirred_.begin(), engine_.stirred_.end(), 1);
  update();
}

// Returns whether some of its counters grow with no event.
bool CounterReader::read(std::size_t partition) {
  bool growing = false;
  for (const Stage* stage : lazy_stages_[partition]) growing |= stage->settle_(engine_.now());
  for (const LaunchSlot launch : followed_) {
#pragma GCC unroll 4
    for (Tap& tap : slots_[launch].taps[partition]) {
      const std::uint64_t count = *tap.count;
      if (count != tap.seen) *tap.sum += count - std::exchange(tap.seen, count);
    }
  }
  return growing;
}

}  // namespace simtlm::engine
