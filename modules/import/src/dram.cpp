// Memory partitions: the channels' buses, timings and schedulers, and how addresses are dealt out.
#include <algorithm>

#include "mapper.hpp"
#include "simtlm/base/text.hpp"

namespace simtlm::importer {
namespace {

struct Timing {
  const char* name;
  const char* path;
};

// In the order of the form without names. Of two for one path, the longer counts.
constexpr Timing kTimings[] = {
    {"nbk", "dram.banks"},       {"CCD", "dram.timing.ccd"},  {"RRD", "dram.timing.rrd"},
    {"RCD", "dram.timing.rcd"},  {"RAS", "dram.timing.ras"},  {"RP", "dram.timing.rp"},
    {"RC", "dram.timing.rc"},    {"CL", "dram.timing.cl"},    {"WL", "dram.timing.wl"},
    {"CDLR", "dram.timing.wtr"}, {"WR", "dram.timing.wr"},    {"nbkgrp", "dram.bank_groups"},
    {"CCDL", "dram.timing.ccd"}, {"RTPL", "dram.timing.rtp"},
};

void map_timings(Mapper& mapper) {
  const Option option = mapper.options.take("-gpgpu_dram_timing_opt");
  if (!option.given()) return;
  std::vector<std::string> names;
  for (const Timing& timing : kTimings) names.emplace_back(timing.name);
  const std::vector<std::string> entries = split(option.value, ":; ");
  if (entries.empty() || entries.size() > names.size()) option.refuse("must have 1 to 14 entries");
  std::map<std::string, std::uint32_t> values;
  for (std::size_t place = 0; place < entries.size(); ++place) {
    const std::size_t equals = entries[place].find('=');
    const std::string name =
        equals != std::string::npos ? entries[place].substr(0, equals) : names[place];
    const auto known = std::find(names.begin(), names.end(), name);
    if (known == names.end())
      option.refuse(fmt::format("'{}' is no timing{}", name, suggest(name, names)));
    std::uint32_t& value = values[kTimings[known - names.begin()].path];
    value = std::max(value, option.number_in(entries[place].substr(equals + 1)));
  }
  values.emplace("dram.bank_groups", 1);
  for (const auto& [path, value] : values) mapper.set(path, value, {option});
  // GPGPU-Sim has neither refresh nor a window for activations.
  mapper.set("dram.timing.faw", 0, {option});
  mapper.set("dram.refresh", "off", {option});
}

// "dramid@8;0000RRRR.RBBBCCCB.CCCSSSSS": the channel's lowest bit, and a letter for each other bit.
void map_addresses(Mapper& mapper, const Counts& counts) {
  constexpr std::string_view kLead = "dramid@";
  constexpr unsigned kMostBits = 30;
  const Option hash = mapper.options.take("-gpgpu_memory_partition_indexing", "0");
  mapper.set("crossbar.mapping", hash.number() == 0 ? "linear" : "hashed", {hash});
  const Option option = mapper.options.take("-gpgpu_mem_addr_mapping", "", "the order of its bits");
  if (!option.given()) return;
  std::string letters = option.value;
  if (letters.rfind(kLead, 0) == 0) {
    const std::size_t end = std::min(letters.find(';'), letters.size());
    const unsigned lowest = option.number_in(letters.substr(kLead.size(), end - kLead.size()));
    if (lowest > kMostBits) option.refuse("the channel's bit is too high");
    mapper.set_bytes("crossbar.interleave", 1U << lowest, {option});
    letters.erase(0, end + 1);
  }
  letters = lowercase(letters);
  const unsigned columns = std::count_if(
      letters.begin(), letters.end(), [](char letter) { return letter == 'c' || letter == 's'; });
  if (columns == 0 || columns > kMostBits ||
      letters.find_first_not_of("0rbcsd.| ") != letters.npos) {
    option.refuse("must be a map such as dramid@8;0000RRRR.RBBBCCCB.CCCSSSSS");
  }
  // Each slice has dense addresses of its own, so those of a channel share each row.
  const unsigned lines = std::max(1U, (1U << columns) / counts.slices.number() / kLineBytes);
  mapper.set_bytes("dram.row_bytes", lines * kLineBytes, {option, counts.slices});
}

// The slices of one channel meet in a junction.
void map_channels(Mapper& mapper, const Counts& counts) {
  mapper.set("dram.count", counts.channels.number(), {counts.channels});
  if (!mapper.has_block("merge")) {
    if (counts.slices.number() == 1) return;
    std::vector<std::string> links = mapper.base_links();
    std::replace(links.begin(), links.end(), std::string("l2.out -> dram.in"),
                 std::string("l2.out -> merge.in"));
    links.emplace_back("merge.out -> dram.in");
    mapper.set_list("links", links, {counts.slices});
    mapper.set("merge.type", "junction", {counts.slices});
  }
  mapper.set("merge.count", counts.channels.number(), {counts.channels});
}

}  // namespace

void map_dram(Mapper& mapper, const Counts& counts) {
  constexpr std::uint32_t kUnlimited = 1024;
  map_channels(mapper, counts);
  Options& options = mapper.options;
  const Option chips = options.take("-gpgpu_n_mem_per_ctrlr", "1");
  const Option width = options.take("-gpgpu_dram_buswidth", "4");
  const Option rate = options.take("-dram_data_command_freq_ratio", "2");
  const Option burst = options.take("-gpgpu_dram_burst_length", "4");
  const double pins = double(chips.number(1)) * width.number(1);
  mapper.set("dram.bus_bytes", pins * rate.number(1), {width, chips, rate});
  const double burst_bytes = pins * burst.number(1);
  if (burst_bytes > kLineBytes) options.take(burst.name, "", "bursts beyond a line of 128 bytes");
  mapper.set("dram.burst_bytes", std::min<double>(burst_bytes, kLineBytes), {burst, width, chips});

  const Option policy = options.take("-gpgpu_dram_scheduler", "1");
  mapper.set("dram.policy", policy.flag() ? "frfcfs" : "fcfs", {policy});
  const Option queue = options.take("-gpgpu_frfcfs_dram_sched_queue_size", "0");
  mapper.set("dram.queue", queue.number() != 0 ? queue.number() : kUnlimited, {queue});
  if (const Option latency = options.take("-dram_latency"); latency.given()) {
    mapper.set("dram.latency", mapper.cycles_of("dram", latency.number()), {latency});
  }
  map_timings(mapper);
  map_addresses(mapper, counts);
}

}  // namespace simtlm::importer
