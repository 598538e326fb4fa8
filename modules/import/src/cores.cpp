// SMs: their number, limits, schedulers and execution units.
#include <algorithm>

#include "mapper.hpp"
#include "simtlm/base/text.hpp"

namespace simtlm::importer {
namespace {

constexpr unsigned kWarpSize = 32;

enum class Kind : std::uint8_t { count, bytes, flag, cycles };

// An option that is one parameter.
struct Direct {
  const char* option;
  const char* fallback;  // empty to keep the base's
  const char* path;
  Kind kind;
};

constexpr Direct kDirect[] = {
    {"-gpgpu_shader_cta", "32", "sm.blocks", Kind::count},
    {"-gpgpu_shader_registers", "8192", "sm.registers", Kind::count},
    {"-gpgpu_shmem_size", "16384", "sm.shared_size", Kind::bytes},
    {"-gpgpu_shmem_per_block", "", "device.block_shared_size", Kind::bytes},
    {"-gpgpu_num_sched_per_core", "1", "sm.scheduler.count", Kind::count},
    {"-gpgpu_shmem_num_banks", "16", "sm.shared.banks", Kind::count},
    {"-gpgpu_smem_latency", "", "sm.shared.latency", Kind::cycles},
    {"-gpgpu_l1_latency", "", "sm.l1.latency", Kind::cycles},
    {"-gpgpu_TB_launch_latency", "", "dispatcher.interval", Kind::cycles},
    {"-gpgpu_perf_sim_memcpy", "", "copy_engine.warms_l2", Kind::flag},
    {"-gpgpu_flush_l2_cache", "", "l2.cold_start", Kind::flag},
};

void map_direct(Mapper& mapper, const Direct& rule) {
  const Option option = mapper.options.take(rule.option, rule.fallback);
  if (!option.given() && option.value.empty()) return;
  switch (rule.kind) {
    case Kind::count:
      return mapper.set(rule.path, option.number(1), {option});
    case Kind::bytes:
      return mapper.set_bytes(rule.path, option.number(), {option});
    case Kind::flag:
      return mapper.set(rule.path, option.flag(), {option});
    case Kind::cycles:
      return mapper.set(rule.path, std::max(1U, option.number() * mapper.ratio), {option});
  }
}

// Clusters of several cores become the outermost groups, which then share a port of the network.
void map_groups(Mapper& mapper, const Counts& counts) {
  const std::uint64_t clusters = counts.clusters.number(1);
  const std::uint64_t cores = counts.cores.number(1);
  mapper.set("sm.count", clusters * cores, {counts.clusters, counts.cores});
  for (const std::string path : {"tpc.count", "gpc.count"}) {
    if (mapper.base(path).empty()) continue;
    const std::uint64_t most = path == "tpc.count" ? clusters : mapper.base_number(path);
    mapper.adjust(path, cores > 1 ? clusters : std::min(most, (clusters + 1) / 2),
                  {counts.clusters});
  }
}

void map_warps(Mapper& mapper) {
  const Option pipeline = mapper.options.take("-gpgpu_shader_core_pipeline", "1024:32");
  const std::vector<std::string> parts = split(pipeline.value, ":");
  if (parts.size() < 2) pipeline.refuse("must be THREADS:32");
  if (pipeline.number_in(parts[1]) != kWarpSize) pipeline.refuse("a warp must have 32 threads");
  mapper.set("sm.warps", pipeline.number_in(parts[0], kWarpSize) / kWarpSize, {pipeline});

  const Option halves = mapper.options.take("-gpgpu_shmem_warp_parts", "2");
  if (halves.number(1) > 2) halves.refuse("shared memory serves a warp in one part or two");
  mapper.set("sm.shared.serves", halves.number() == 2 ? "half_warp" : "warp", {halves});

  const Option arch = mapper.options.take("-gpgpu_coalesce_arch");
  if (!arch.given()) return;
  const unsigned version = arch.number();
  mapper.set("sm.load_store.coalescing",
             version < 20   ? "segments"
             : version < 30 ? "lines"
                            : "sectors",
             {arch});
}

void map_schedulers(Mapper& mapper, const Option& schedulers) {
  const Option width = mapper.options.take("-gpgpu_max_insn_issue_per_warp", "2");
  if (width.number(1) > 2) width.refuse("must be 1 or 2");
  mapper.set("sm.scheduler.dual_issue", width.number() == 2, {width});
  const Option split_core = mapper.options.take("-gpgpu_sub_core_model", "0");
  mapper.set("sm.sub_cores", split_core.flag() ? schedulers.number() : 1, {split_core});

  const Option policy = mapper.options.peek("-gpgpu_scheduler", "gto");
  const std::vector<std::string> known{"lrr", "gto", "two_level_active",
                                       "rrr", "old", "warp_limiting"};
  const std::vector<std::string> parts = split(policy.value, ":");
  const std::string name = parts.empty() ? "" : parts[0];
  if (std::find(known.begin(), known.end(), name) == known.end()) {
    policy.refuse("there is no such scheduler" + suggest(name, known));
  }
  if (name == "lrr" || name == "gto") {
    mapper.set("sm.scheduler.policy", name, {mapper.options.take(policy.name)});
  } else if (name == "two_level_active") {
    if (parts.size() < 2) policy.refuse("needs the number of active warps after a colon");
    mapper.options.take(policy.name, "", parts.size() > 2 ? "the order within each level" : "");
    mapper.set("sm.scheduler.policy", "two_level", {policy});
    mapper.set("sm.scheduler.active_warps", policy.number_in(parts[1], 1), {policy});
  }
}

struct UnitRule {
  const char* name;
  const char* count;     // the option that counts its pipelines
  const char* opcodes;   // how its options of latency and initiation end
  const char* interval;  // by default
  const char* host;      // whose pipelines it uses if it has none; null if it must have some
  const char* host_count;
};

constexpr UnitRule kUnits[] = {
    {"fp32", "-gpgpu_num_sp_units", "fp", "1", nullptr, nullptr},
    {"sfu", "-gpgpu_num_sfu_units", "sfu", "8", nullptr, nullptr},
    {"int", "-gpgpu_num_int_units", "int", "1", "fp32", "-gpgpu_num_sp_units"},
    {"fp64", "-gpgpu_num_dp_units", "dp", "8", "sfu", "-gpgpu_num_sfu_units"},
};

// Of ADD,MAX,MUL,MAD,DIV a unit takes the first: lowering expands the slow operations.
std::pair<Option, unsigned> first_entry(Mapper& mapper, const std::string& name,
                                        const std::string& fallback) {
  const Option option = mapper.options.peek(name, fallback);
  const std::vector<std::string> entries = split(option.value, ",");
  if (option.given() && entries.empty()) option.refuse("must be a list such as 4,13,4,5,39");
  for (const std::string& entry : entries) option.number_in(entry, 1);
  mapper.options.take(name, "", entries.size() > 1 ? "all entries but the first" : "");
  return {option, entries.empty() ? 0 : option.number_in(entries[0])};
}

void map_unit(Mapper& mapper, const UnitRule& unit, const Option& schedulers) {
  const std::string path = fmt::format("sm.{}.", unit.name);
  const Option own = mapper.options.take(unit.count, unit.host != nullptr ? "0" : "1");
  const bool guest = own.number(unit.host != nullptr ? 0 : 1) == 0;
  const Option pipes = guest ? mapper.options.peek(unit.host_count, "1") : own;
  const auto [initiation, interval] =
      first_entry(mapper, fmt::format("-ptx_opcode_initiation_{}", unit.opcodes), unit.interval);
  mapper.set(path + "lanes", std::max(1U, kWarpSize * pipes.number() / (interval * mapper.ratio)),
             {pipes, initiation});
  const auto [latency, cycles] =
      first_entry(mapper, fmt::format("-ptx_opcode_latency_{}", unit.opcodes), "");
  if (latency.given()) mapper.set(path + "latency", cycles * mapper.ratio, {latency});
  mapper.adjust(path + "runs_on", guest ? unit.host : unit.name, {own});
  mapper.adjust(path + "shared", !guest && own.number() < schedulers.number(), {own});
  mapper.adjust(path + "borrows_int", false, {own});
}

// An operation of theirs is not one of ours, so the base's rate is scaled by the number of units.
void map_tensor_cores(Mapper& mapper) {
  constexpr unsigned kBaseUnits = 4;
  constexpr std::uint64_t kVoltaLanes = 64;
  const Option present = mapper.options.take("-gpgpu_tensor_core_avail", "0");
  const Option units = mapper.options.take("-gpgpu_num_tensor_core_units", "0");
  const std::uint64_t lanes = std::max(mapper.base_number("sm.tensor.lanes"), kVoltaLanes);
  mapper.set("sm.tensor.lanes", present.flag() ? lanes * units.number() / kBaseUnits : 0,
             {units, present});
}

}  // namespace

void map_cores(Mapper& mapper, const Counts& counts) {
  map_groups(mapper, counts);
  for (const Direct& rule : kDirect) map_direct(mapper, rule);
  map_warps(mapper);
  const Option schedulers = mapper.options.peek("-gpgpu_num_sched_per_core", "1");
  map_schedulers(mapper, schedulers);
  for (const UnitRule& unit : kUnits) map_unit(mapper, unit, schedulers);
  map_tensor_cores(mapper);
}

}  // namespace simtlm::importer
