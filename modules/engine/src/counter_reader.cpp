#include "simtlm/engine/counter_reader.hpp"

#include <algorithm>
#include <cstring>

namespace simtlm::engine {

CounterReader::CounterReader(Engine& engine, unsigned domain, const std::vector<std::string>& names)
    : engine_(engine), domain_(domain), columns_(names.size()), sources_(engine.partition_count()) {
  for (const auto& [key, group] : engine.domains_[domain].counter_groups) {
    std::vector<unsigned> columns;
    for (const CounterSpec& counter : *group.counters) {
      const auto name = std::find(names.begin(), names.end(), counter.name_in(key.first));
      columns.push_back(name - names.begin());
    }
    const auto is_wanted = [&](unsigned column) { return column != columns_; };
    if (std::none_of(columns.begin(), columns.end(), is_wanted)) continue;
    const std::vector<unsigned>& kept = columns_by_group_.emplace_back(std::move(columns));
    for (Stage* stage : group.stages) {
      const std::size_t partition = stage->partition_->stirred_ - engine.stirred_.data();
      sources_[partition].push_back({stage, kept.data(), seen_size_});
      seen_size_ += kept.size();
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
  slots_[launch].seen.assign(seen_size_, 0);
  slots_[launch].sums.assign(columns_, 0);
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
  for (const Source& source : sources_[partition]) {
    const Stage& stage = *source.stage;
    if (stage.settle_) growing |= stage.settle_(engine_.now());
    const unsigned counters = stage.counters_;
    for (const LaunchSlot launch : followed_) {
      const std::uint64_t* counts = &stage.counts_[std::size_t{launch} * counters];
      Slot& slot = slots_[launch];
      std::uint64_t* seen = &slot.seen[source.first_seen];
      if (std::memcmp(counts, seen, counters * sizeof *seen) == 0) continue;
      for (unsigned counter = 0; counter < counters; ++counter) {
        if (counts[counter] == seen[counter] || source.columns[counter] == columns_) continue;
        slot.sums[source.columns[counter]] += counts[counter] - seen[counter];
        seen[counter] = counts[counter];
      }
    }
  }
  return growing;
}

}  // namespace simtlm::engine
