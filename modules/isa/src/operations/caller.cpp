#include "simtlm/isa/caller.hpp"

#include <fmt/core.h>

#include "operations/addressing.hpp"
#include "operations/local_memory.hpp"

namespace simtlm::isa {

const Launch& Caller::launch() const { return warp_.block().launch(); }

Dim3 Caller::block() const { return warp_.block().position(); }

std::byte* Caller::slot(unsigned index) const {
  return local_memory(warp_, lane_) + kCallArea + index * kCallAlign;
}

std::string Caller::text(std::uint64_t address, std::size_t limit) const {
  std::string characters;
  while (characters.size() < limit) {
    const char next = read<char>(address++);
    if (next == 0) break;
    characters += next;
  }
  return characters;
}

std::byte* Caller::reach(std::uint64_t address, unsigned bytes, bool to_write) const {
  const std::byte* found = find_bytes(warp_, lane_, address, bytes);
  if (found != nullptr && !(to_write && space_of(address) == Space::constant)) {
    return const_cast<std::byte*>(found);
  }
  fail(Fault::Kind::illegal_address,
       fmt::format("passes address {:#x} to a system call, out of bounds", address));
  return nullptr;
}

void Services::call_runtime(RuntimeCall /*call*/, const Caller& caller) {
  caller.fail(Fault::Kind::illegal_instruction, "calls the device runtime, which is absent");
}

}  // namespace simtlm::isa
