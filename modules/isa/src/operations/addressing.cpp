#include "operations/addressing.hpp"

#include <fmt/core.h>

#include "operations/local_memory.hpp"

namespace simtlm::isa {
namespace {

constexpr std::array kSpaceNames = {"global", "shared", "local", "constant"};
constexpr std::array kVerbs = {"reads", "writes", "updates", "updates"};

struct Attempt {
  Space space;
  AccessKind kind;
  unsigned bytes;
  unsigned lane;
  std::uint64_t address;
};

[[gnu::cold]] void refuse(Warp& warp, const Attempt& attempt, Fault::Kind kind,
                          const std::string& why) {
  warp.fail(kind, attempt.lane,
            fmt::format("{} {} bytes at {} address {:#x}, {}",
                        kVerbs[static_cast<unsigned>(attempt.kind)], attempt.bytes,
                        kSpaceNames[static_cast<unsigned>(attempt.space)], attempt.address, why));
}

bool check_alignment(Warp& warp, const Attempt& attempt) {
  if (attempt.address % attempt.bytes == 0) return true;
  refuse(warp, attempt, Fault::Kind::misaligned_address, "which is misaligned");
  return false;
}

[[gnu::cold]] void blame_a_lane(Warp& warp, Space space, const OnChipAccess& access) {
  const std::uint32_t size = size_of(warp, space);
  for (unsigned lane : SetBits(access.lanes)) {
    const Attempt attempt{space, access.kind, access.bytes, lane, access.address[lane]};
    if (attempt.address + attempt.bytes > size) {
      return refuse(warp, attempt, Fault::Kind::illegal_address,
                    fmt::format("out of bounds: that space has {} bytes", size));
    }
    if (!check_alignment(warp, attempt)) return;
  }
}

bool check_each_lane(Warp& warp, const GlobalAccess& access, const std::uint8_t* extents) {
  for (unsigned lane : SetBits(access.lanes)) {
    const Attempt attempt{Space::global, access.kind, access.bytes, lane, access.address[lane]};
    const Allocation* allocation = warp.block().launch().memory().find(attempt.address);
    if (allocation == nullptr ||
        !allocation->holds(attempt.address, extents != nullptr ? extents[lane] : access.bytes)) {
      refuse(warp, attempt, Fault::Kind::illegal_address, "out of bounds of every allocation");
      return false;
    }
    if (!check_alignment(warp, attempt)) return false;
  }
  return true;
}

}  // namespace

std::uint32_t size_of(const Warp& warp, Space space) {
  if (space == Space::shared) return warp.block().shared_bytes();
  return space == Space::local ? local_bytes(warp) : warp.block().launch().constant_space().size();
}

const std::byte* find_bytes(const Warp& warp, unsigned lane, std::uint64_t address,
                            unsigned bytes) {
  const Launch& launch = warp.block().launch();
  const Space space = space_of(address);
  if (space == Space::global) {
    const Allocation* allocation = launch.memory().find(address);
    if (allocation == nullptr || !allocation->holds(address, bytes)) return nullptr;
    return allocation->host + (address - allocation->address);
  }
  const std::uint64_t offset = address % kWindowBytes;
  if (offset + bytes > size_of(warp, space)) return nullptr;
  if (space == Space::constant) return launch.constant_space().data() + offset;
  return (space == Space::shared ? warp.block().shared_memory() : local_memory(warp, lane)) +
         offset;
}

Verdict locate(Warp& warp, Space space, const std::uint32_t* base, std::uint32_t offset,
               OnChipAccess& access) {
  const std::uint32_t size = size_of(warp, space);
  const std::uint32_t bytes = access.bytes;
  Verdict verdict = warp.block().lane_ops().address32(base, offset, {0, size - bytes, bytes - 1},
                                                      access.lanes, access.address.data());
  verdict.valid &= size >= bytes;
  if (!verdict.valid) blame_a_lane(warp, space, access);
  return verdict;
}

Verdict locate(Warp& warp, Space space, const std::uint64_t* base, std::uint32_t offset,
               OnChipAccess& access) {
  Lanes<std::uint32_t> narrowed;
  for (unsigned lane = 0; lane < kWarpSize; ++lane) narrowed[lane] = base[lane];
  return locate(warp, space, narrowed.data(), offset, access);
}

bool locate(Warp& warp, const std::uint64_t* base, std::int64_t offset, GlobalAccess& access,
            const std::uint8_t* extents) {
  const std::uint64_t bytes = access.bytes;
  const Allocation* allocation =
      warp.block().launch().memory().find(base[lowest_bit(access.lanes)] + offset);
  const bool roomy = allocation != nullptr && allocation->bytes >= bytes;
  const Bounds<std::uint64_t> bounds = {roomy ? allocation->address : 0,
                                        roomy ? allocation->bytes - bytes : 0, bytes - 1};
  const Verdict verdict =
      warp.block().lane_ops().address64(base, offset, bounds, access.lanes, access.address.data());
  access.allocation = roomy && verdict.valid ? allocation : nullptr;
  return access.allocation != nullptr || check_each_lane(warp, access, extents);
}

}  // namespace simtlm::isa
