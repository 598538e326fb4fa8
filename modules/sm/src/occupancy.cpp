#include "simtlm/sm/occupancy.hpp"

#include <algorithm>

#include "simtlm/base/bits.hpp"
#include "simtlm/isa/lanes.hpp"

namespace simtlm::sm {
namespace {

Usage rounded(const Demand& block, const Resources& sm) {
  const std::uint32_t warps = ceil_div(block.threads, isa::kWarpSize);
  const std::uint64_t warp_registers = std::uint64_t{block.thread_registers} * isa::kWarpSize;
  return {1, warps, warps * round_up(warp_registers, sm.register_unit),
          round_up(std::uint64_t{block.shared_bytes} + sm.shared_reserved, sm.shared_unit)};
}

}  // namespace

Usage& Usage::operator+=(const Usage& other) {
  blocks += other.blocks;
  warps += other.warps;
  registers += other.registers;
  shared_bytes += other.shared_bytes;
  return *this;
}

Usage& Usage::operator-=(const Usage& other) {
  blocks -= other.blocks;
  warps -= other.warps;
  registers -= other.registers;
  shared_bytes -= other.shared_bytes;
  return *this;
}

std::uint32_t carveout_of(const Demand& block, const Resources& sm) {
  if (sm.carveouts.empty()) return 0;
  const Usage each = rounded(block, sm);
  std::uint64_t wanted = sm.shared_bytes;
  if (block.carveout_percent != kNoPreference) {
    wanted = std::max(wanted * block.carveout_percent / 100, each.shared_bytes);
  } else if (!sm.largest_carveout) {
    wanted = each.shared_bytes * blocks_that_fit(each, sm);
  }
  return *std::lower_bound(sm.carveouts.begin(), sm.carveouts.end() - 1, wanted);
}

Usage usage_of(const Demand& block, const Resources& sm) {
  Usage usage = rounded(block, sm);
  if (usage.shared_bytes == 0) return usage;
  const std::uint64_t held = carveout_of(block, sm) / usage.shared_bytes;
  if (held != 0 && held < blocks_that_fit(usage, sm)) usage.shared_bytes = sm.shared_bytes / held;
  return usage;
}

std::uint64_t usable_registers(const Usage& block, const Resources& sm) {
  if (block.registers == 0) return sm.registers;
  return sm.registers - sm.registers % (block.registers / block.warps * sm.sub_cores);
}

unsigned blocks_that_fit(const Usage& block, const Resources& sm, const Usage& taken) {
  const auto room = [](std::uint64_t free, std::uint64_t each) {
    return each == 0 ? ~std::uint64_t{0} : free / each;
  };
  const std::uint64_t registers = std::max(usable_registers(block, sm), taken.registers);
  return std::min({room(sm.blocks - taken.blocks, block.blocks),
                   room(sm.warps - taken.warps, block.warps),
                   room(registers - taken.registers, block.registers),
                   room(sm.shared_bytes - taken.shared_bytes, block.shared_bytes)});
}

}  // namespace simtlm::sm
