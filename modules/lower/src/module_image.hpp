#pragma once

#include <unordered_map>

#include "simtlm/lower/module.hpp"

namespace simtlm::lower {

// A loaded module: where its global and constant variables are.
struct ModuleImage {
  // With no allocator the variables get no storage, which is enough to check the module.
  ModuleImage(const ptx::Module& module, const Module::Allocator& allocate);

  const ptx::Module& syntax;
  // A global variable's address, or a constant one's offset in the constant space.
  std::unordered_map<const ptx::Variable*, std::uint64_t> addresses;
  std::vector<DeviceVariable> variables;
  std::uint64_t constant_variables = 0;
  std::uint32_t constant_bytes = 0;
};

// What a pointer to a function holds. No memory is there.
constexpr std::uint64_t address_of_function(std::uint32_t number) {
  return 0x1000 + 0x10 * std::uint64_t{number};
}

}  // namespace simtlm::lower
