#include "simtlm/device/memory.hpp"

#include <fmt/core.h>

#include "arena.hpp"
#include "simtlm/device/error.hpp"
#include "simtlm/device/work.hpp"

namespace simtlm::device {
namespace {

// Linux puts nothing of its own in either range, so no host pointer looks like a device address,
// and managed and pinned memory lie at the same place in every run.
constexpr std::uint64_t kSharedBase = 0x2000'0000'0000;
constexpr std::uint64_t kSharedBytes = std::uint64_t{1} << 37;
constexpr std::uint64_t kDeviceBase = 0x3000'0000'0000;
constexpr std::uint64_t kDeviceAddresses = std::uint64_t{1} << 44;

// Addresses that stay unused after each region, so that an overrun faults.
constexpr std::uint64_t kDeviceGap = 1 << 20;
constexpr std::uint64_t kSharedGap = 4096;

[[noreturn]] void refuse(const std::string& message) {
  throw Refusal(Refusal::Reason::invalid_value, message);
}

}  // namespace

Memory::Memory(std::uint64_t capacity)
    : capacity_(capacity),
      physical_(capacity, kAlignment),
      host_physical_(kSharedBytes, kAlignment),
      device_addresses_(kDeviceAddresses, kAlignment),
      shared_addresses_(kSharedBytes, kAlignment) {}

Memory::~Memory() = default;

Region& Memory::allocate(std::uint64_t bytes, MemoryKind kind) { return place(bytes, kind, false); }

Region& Memory::allocate_internal(std::uint64_t bytes, MemoryKind kind) {
  return place(bytes, kind, true);
}

Region& Memory::place(std::uint64_t bytes, MemoryKind kind, bool internal) {
  const bool on_device = kind == MemoryKind::device;
  Arena& arena = arena_of(kind);
  Region region;
  region.bytes = bytes;
  region.kind = kind;
  region.internal = internal;
  region.in_host_memory = kind == MemoryKind::pinned;

  RangeAllocator& pages = region.in_host_memory ? host_physical_ : physical_;
  const auto physical = pages.take(bytes);
  const auto offset = !physical   ? std::nullopt
                      : on_device ? device_addresses_.take(bytes + kDeviceGap)
                                  : shared_addresses_.take(bytes + kSharedGap);
  if (!offset) {
    if (physical) pages.give_back(*physical);
    throw Refusal(
        Refusal::Reason::out_of_memory,
        fmt::format("out of {} memory: {} bytes are needed and {} are free",
                    region.in_host_memory ? "pinned" : "device", bytes, pages.free_bytes()));
  }
  region.physical = *physical + (region.in_host_memory ? host_physical_base() : 0);
  region.host = arena.claim(on_device ? *physical : *offset, bytes, internal);
  region.address = on_device ? kDeviceBase + *offset : address_of(region.host);
  return add(region);
}

Region& Memory::register_host(void* host, std::uint64_t bytes) {
  Region region;
  region.address = address_of(host);
  region.bytes = bytes;
  region.host = static_cast<std::byte*>(host);
  region.kind = MemoryKind::registered;
  region.in_host_memory = true;
  if (host == nullptr || bytes == 0 || bytes > kSharedBytes || is_device_address(region.address)) {
    refuse(fmt::format("{} bytes at {:#x} are not host memory", bytes, region.address));
  }
  const auto next = regions_.lower_bound(region.address);
  if (find(region.address) || (next != regions_.end() && next->first - region.address < bytes)) {
    throw Refusal(Refusal::Reason::already_registered,
                  fmt::format("the memory at {:#x} is registered already", region.address));
  }
  const std::uint64_t skew = region.address % kLineBytes;
  const auto physical = host_physical_.take(skew + bytes);
  if (!physical) throw Refusal(Refusal::Reason::out_of_memory, "out of pinned memory");
  region.physical = host_physical_base() + *physical + skew;
  return add(region);
}

void Memory::release(std::uint64_t address) {
  const auto node = regions_.extract(address);
  if (!node) refuse(fmt::format("no allocation starts at {:#x}", address));
  const Region& region = node.mapped();
  address_space_.unmap(address);
  if (region.in_host_memory) {
    host_physical_.give_back(region.physical - host_physical_base() - address % kLineBytes);
  } else {
    physical_.give_back(region.physical);
  }
  if (region.kind == MemoryKind::device) {
    device_addresses_.give_back(address - kDeviceBase);
  } else if (region.kind != MemoryKind::registered) {
    shared_addresses_.give_back(region.host - shared_bytes_->start());
  }
}

void Memory::release_all_but_internal() {
  textures() = {};
  for (auto next = regions_.begin(); next != regions_.end();) {
    const Region& region = (next++)->second;
    if (!region.internal) release(region.address);
  }
}

const Region* Memory::find(std::uint64_t address) const {
  auto after = regions_.upper_bound(address);
  if (after == regions_.begin()) return nullptr;
  const Region& region = (--after)->second;
  return region.holds(address, 1) ? &region : nullptr;
}

bool Memory::is_device_address(std::uint64_t address) {
  return address - kDeviceBase < kDeviceAddresses;
}

Region& Memory::add(const Region& region) {
  address_space_.map(region);
  return regions_.emplace(region.address, region).first->second;
}

Arena& Memory::arena_of(MemoryKind kind) {
  if (kind == MemoryKind::device) {
    if (!device_bytes_) device_bytes_ = std::make_unique<Arena>(capacity_, 0);
    return *device_bytes_;
  }
  if (!shared_bytes_) shared_bytes_ = std::make_unique<Arena>(kSharedBytes, kSharedBase);
  return *shared_bytes_;
}

}  // namespace simtlm::device
