#include <fmt/format.h>

#include <cstdio>

#include "commands.hpp"
#include "settings.hpp"
#include "simtlm/gpu/hardware.hpp"
#include "terminal.hpp"
#include "warnings.hpp"

namespace simtlm::cli {
namespace {

constexpr std::size_t kWidestSetting = 40;  // a list may be far longer

std::string bytes_text(std::uint64_t bytes) {
  return engine::format_quantity(engine::Quantity::bytes, bytes);
}

std::string dim3_text(isa::Dim3 size) {
  return fmt::format("{} x {} x {}", size.x, size.y, size.z);
}

// Peaks are of all the GPUs together. A fused multiply-add counts as two operations.
std::string peak_flops(const gpu::Limits& limits, isa::Unit unit) {
  const unsigned lanes = limits.unit_lanes[static_cast<unsigned>(unit)];
  if (lanes == 0) return "none";
  return fmt::format("{:.0f} GFLOP/s",
                     2e-9 * lanes * limits.gpus * limits.sm_count * limits.core_hertz);
}

std::string peak_bandwidth(const gpu::Limits& limits) {
  return fmt::format("{:.0f} GB/s", 1e-9 * limits.gpus * limits.dram_bytes_per_second);
}

std::string capability(const gpu::Limits& limits) {
  return fmt::format("{}.{}", limits.compute_capability / 10, limits.compute_capability % 10);
}

std::string sm_count(const gpu::Limits& limits) {
  if (limits.gpus == 1) return std::to_string(limits.sm_count);
  return fmt::format("{} x {}", limits.gpus, limits.sm_count);
}

std::vector<Row> limit_rows(const gpu::Limits& limits) {
  const sm::Resources& sm = limits.sm;
  const std::string together = limits.gpus == 1 ? "" : ", over all GPUs";
  return {
      {"Device", fmt::format("{}, compute capability {}", limits.device_name, capability(limits))},
      {"GPUs", fmt::format("{}, each with a link of {:g} GB/s to the host", limits.gpus,
                           1e-9 * limits.link_bytes_per_second)},
      {"SMs", fmt::format("{} at {:g} MHz, each with {} warp schedulers", limits.sm_count,
                          1e-6 * limits.core_hertz, limits.schedulers_per_sm)},
      {"Each SM", fmt::format("{} blocks, {} warps, {} registers, {} of shared memory", sm.blocks,
                              sm.warps, sm.registers, bytes_text(sm.shared_bytes))},
      {"Each block",
       fmt::format("{} threads within {}, {} of shared memory", limits.max_block_threads,
                   dim3_text(limits.max_block), bytes_text(limits.max_block_shared_bytes))},
      {"Each thread", fmt::format("{} registers", limits.max_thread_registers)},
      {"Largest grid", dim3_text(limits.max_grid)},
      {"L2", limits.l2_bytes != 0 ? bytes_text(limits.l2_bytes) : "none"},
      {"Memory",
       fmt::format("{} on {} channels", bytes_text(limits.memory_bytes), limits.dram_channels)},
      {"Peak FP32", peak_flops(limits, isa::Unit::fp32) + together},
      {"Peak FP64", peak_flops(limits, isa::Unit::fp64) + together},
      {"Peak bandwidth", peak_bandwidth(limits) + together},
  };
}

// The words that a parameter of a few choices accepts.
std::string choices_of(const Setting& setting, const engine::Registry& registry) {
  const engine::ParameterSpec* spec = setting.spec;
  if (spec == nullptr || spec->among.empty()) return "";
  if (spec->quantity != engine::Quantity::policy) return fmt::format(" ({})", spec->among);
  return fmt::format(" ({})", fmt::join(registry.policy_names(spec->among), "|"));
}

}  // namespace

int describe_platform(const gpu::RunOptions& options) {
  const auto hardware = load_aloud(options.platform, options.overrides);
  const platform::Platform& platform = hardware->platform;
  std::vector<Row> settings{{"Path", "Value", "Meaning"}};
  for (const Setting& setting : settings_of(platform)) {
    settings.push_back(
        {setting.path, setting.value, setting.help + choices_of(setting, hardware->registry)});
  }
  std::vector<Row> links{{"Links"}};
  for (const std::string& link : links_of(platform)) links.push_back({link});
  const std::string text =
      fmt::format("{}\n{}\n{}\n{}", tabulate({{platform.name, platform.description}}, "<<"),
                  tabulate(limit_rows(hardware->limits), "<<"),
                  tabulate(settings, "<<<", kWidestSetting), tabulate(links, "<"));
  std::fputs(text.c_str(), stdout);
  return 0;
}

int list_platforms() {
  int status = 0;
  std::vector<Row> rows{{"Name", "Capability", "SMs", "Peak FP32", "Bandwidth", "Description"}};
  for (const std::string& name : platform::shipped_names()) {
    try {
      const auto hardware = gpu::load_hardware(name, {});
      const gpu::Limits& limits = hardware->limits;
      rows.push_back({name, capability(limits), sm_count(limits),
                      peak_flops(limits, isa::Unit::fp32), peak_bandwidth(limits),
                      hardware->platform.description});
    } catch (const InputError& error) {
      status = report_exception(error);
    }
  }
  std::fputs(tabulate(rows, "<>>>><").c_str(), stdout);
  return status;
}

}  // namespace simtlm::cli
