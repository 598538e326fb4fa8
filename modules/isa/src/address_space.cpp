#include "simtlm/isa/address_space.hpp"

#include <algorithm>

namespace simtlm::isa {
namespace {

auto first_above(const std::vector<Allocation>& table, std::uint64_t address) {
  return std::upper_bound(
      table.begin(), table.end(), address,
      [](std::uint64_t key, const Allocation& entry) { return key < entry.address; });
}

}  // namespace

void AddressSpace::map(const Allocation& allocation) {
  by_address_.insert(first_above(by_address_, allocation.address), allocation);
}

void AddressSpace::unmap(std::uint64_t address) {
  const auto above = first_above(by_address_, address);
  if (above != by_address_.begin() && (above - 1)->address == address) by_address_.erase(above - 1);
}

const Allocation* AddressSpace::find(std::uint64_t address) const {
  const auto above = first_above(by_address_, address);
  if (above == by_address_.begin()) return nullptr;
  const Allocation& candidate = *(above - 1);
  return address - candidate.address < candidate.bytes ? &candidate : nullptr;
}

}  // namespace simtlm::isa
