// Cache strings: [S|N:]SETS:LINE:WAYS,REPLACEMENT:POLICIES...,KIND:MSHRS:MERGES,QUEUES[,PORT]
#include <algorithm>
#include <optional>

#include "mapper.hpp"

namespace simtlm::importer {
namespace {

constexpr std::uint64_t kKiB = 1024;
// With hashed sets, more ways cost the host time and change next to nothing.
constexpr std::uint32_t kMostL1Ways = 16;

struct Cache {
  Option option;
  bool sectored;
  std::uint64_t bytes;
  std::uint32_t ways;
  const char* replacement;
  std::uint32_t mshrs;
  std::uint32_t port_bytes;
};

// Empty, and not taken, if it is absent or `none`.
std::optional<Cache> take_cache(Mapper& mapper, const std::string& name,
                                const std::string& unused) {
  constexpr std::uint64_t kMaxLines = 1 << 24;
  const Option option = mapper.options.peek(name, "none");
  if (option.value == "none") return std::nullopt;
  std::vector<std::vector<std::string>> groups;
  for (const std::string& group : split(option.value, ",")) groups.push_back(split(group, ":"));
  const bool has_kind = !groups.empty() && groups[0].size() == 4;
  if (groups.size() < 4 || groups[0].size() != (has_kind ? 4U : 3U) || groups[1].empty() ||
      groups[2].size() != 3 || (has_kind && groups[0][0] != "S" && groups[0][0] != "N")) {
    option.refuse("must be a cache such as S:32:128:24,L:B:m:L:P,A:192:4,32:0,32");
  }
  if (groups[1][0] != "L" && groups[1][0] != "F") option.refuse("its replacement must be L or F");
  const std::string* shape = &groups[0][has_kind ? 1 : 0];
  const std::uint32_t line = option.number_in(shape[1], 1);
  const std::uint32_t ways = option.number_in(shape[2], 1);
  const std::uint64_t lines = std::uint64_t{option.number_in(shape[0], 1)} * ways;
  if (lines > kMaxLines) option.refuse("that is too large");
  const std::uint32_t port =
      groups.size() > 4 && !groups[4].empty() ? option.number_in(groups[4][0]) : 0;
  mapper.options.take(name, "", unused);
  return Cache{option,
               has_kind && groups[0][0] == "S",
               lines * line,
               ways,
               groups[1][0] == "L" ? "lru" : "fifo",
               option.number_in(groups[2][1], 1),
               std::min(port != 0 ? port : line, kLineBytes)};
}

void set_l1(Mapper& mapper, const std::string& block, const Cache& cache) {
  const std::uint64_t lines = std::max<std::uint64_t>(1, cache.bytes / kLineBytes);
  mapper.set_bytes(block + ".size", cache.bytes, {cache.option});
  mapper.set(block + ".ways", std::min<std::uint64_t>({cache.ways, kMostL1Ways, lines}),
             {cache.option});
  mapper.set(block + ".replacement", cache.replacement, {cache.option});
}

// An adaptive L1 has whatever shared memory leaves of one array.
void map_carveout(Mapper& mapper, const Cache& l1) {
  const Option adaptive = mapper.options.take("-gpgpu_adaptive_cache_config", "0");
  if (!adaptive.flag()) return mapper.adjust("sm.carveout.steps", "none", {adaptive});
  const Option shared = mapper.options.peek("-gpgpu_shmem_size", "16384");
  const Option unified = mapper.options.take("-gpgpu_unified_l1d_size", "0");
  if (unified.number() != 0) {
    mapper.set_bytes("sm.l1.size", unified.number() * kKiB, {unified});
  } else {
    mapper.set_bytes("sm.l1.size", l1.bytes + shared.number(), {l1.option, shared});
  }
  const Option sizes = mapper.options.take("-gpgpu_shmem_option", "0,8,16,32,64,96");
  std::vector<std::string> steps;
  for (const std::string& size : split(sizes.value, ",")) {
    steps.push_back(fmt::format("{}KiB", sizes.number_in(size)));
  }
  mapper.set_list("sm.carveout.steps", steps, {sizes});
  mapper.adjust("sm.carveout.default", "least", {adaptive});
}

void map_data_cache(Mapper& mapper) {
  const auto l1 = take_cache(mapper, "-gpgpu_cache:dl1", "its write policies, hash and queues");
  if (!l1) {
    return mapper.set("sm.load_store.cached", "none", {mapper.options.take("-gpgpu_cache:dl1")});
  }
  set_l1(mapper, "sm.l1", *l1);
  mapper.set("sm.l1.mshrs", l1->mshrs, {l1->option});
  mapper.set("sm.l1.fill", l1->sectored ? "sector" : "line", {l1->option});
  const Option skips = mapper.options.take("-gpgpu_gmem_skip_L1D", "0");
  mapper.set("sm.load_store.cached", skips.flag() ? "read_only" : "all", {skips});
  map_carveout(mapper, *l1);
}

void map_l2(Mapper& mapper, const Counts& counts) {
  const std::uint64_t slices = std::uint64_t{counts.channels.number(1)} * counts.slices.number(1);
  for (const char* block : {"l2", "bypass"}) {
    if (!mapper.has_block(block)) continue;
    mapper.set(block + std::string(".count"), slices, {counts.channels, counts.slices});
  }
  mapper.adjust("l2.far_latency", 0, {counts.slices});
  const Option textures_only = mapper.options.peek("-gpgpu_cache:dl2_texture_only", "0");
  if (textures_only.flag() == mapper.has_block("bypass")) mapper.options.take(textures_only.name);
  const auto l2 = take_cache(mapper, "-gpgpu_cache:dl2", "its write policies, hash and queues");
  if (!l2) return;
  mapper.set_bytes("l2.size", l2->bytes * slices, {l2->option});
  mapper.set("l2.ways", l2->ways, {l2->option});
  mapper.set("l2.replacement", l2->replacement, {l2->option});
  mapper.set("l2.mshrs", l2->mshrs, {l2->option});
  mapper.set("l2.bytes_per_cycle", l2->port_bytes, {l2->option});
}

}  // namespace

void map_caches(Mapper& mapper, const Counts& counts) {
  // Tesla has no data cache, and its platform's L1 is for textures.
  const bool is_tesla = mapper.has_block("bypass");
  if (!is_tesla) map_data_cache(mapper);
  std::vector<std::pair<const char*, const char*>> read_only{
      {"-gpgpu_tex_cache:l1", is_tesla ? "sm.l1" : "sm.tcache"}};
  // The geometry of a cache that never misses means nothing, and the real card's comes closer.
  if (!mapper.options.peek("-gpgpu_perfect_inst_const_cache", "0").flag()) {
    read_only.insert(read_only.end(),
                     {{"-gpgpu_cache:il1", "sm.icache"}, {"-gpgpu_const_cache:l1", "sm.ccache"}});
  }
  for (const auto& [name, block] : read_only) {
    if (!mapper.has_block(block)) continue;
    const auto cache = take_cache(mapper, name, "all but its size, ways and replacement");
    if (cache) set_l1(mapper, block, *cache);
  }
  // Every launch empties the L1.
  if (mapper.options.peek("-gpgpu_flush_l1_cache", "0").flag()) {
    mapper.options.take("-gpgpu_flush_l1_cache");
  }
  map_l2(mapper, counts);
}

}  // namespace simtlm::importer
