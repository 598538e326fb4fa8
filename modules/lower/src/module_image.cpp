#include "module_image.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>

#include "simtlm/base/bits.hpp"
#include "simtlm/isa/operations.hpp"

namespace simtlm::lower {
namespace {

// Each separately compiled part may have 64 KiB.
constexpr std::uint64_t kMostConstantBytes = 1 << 22;

std::vector<const ptx::Variable*> defined_variables(const ptx::Module& module) {
  std::vector<const ptx::Variable*> found;
  const auto add = [&](const std::vector<ptx::Variable>& variables) {
    for (const ptx::Variable& variable : variables) {
      const bool stored =
          variable.space == ptx::Space::global || variable.space == ptx::Space::constant;
      if (stored && variable.linkage != ptx::Linkage::external) found.push_back(&variable);
    }
  };
  add(module.variables);
  for (const ptx::Function& function : module.functions) add(function.variables);
  return found;
}

Place place_of(const ptx::Module& module, const ptx::Variable& variable) {
  return {module.file, variable.position.line, variable.position.column};
}

std::uint64_t resolve(const ModuleImage& image, const ptx::Variable& owner,
                      const ptx::Relocation& relocation) {
  if (relocation.symbol.kind == ptx::Symbol::Kind::function) {
    return address_of_function(relocation.symbol.index);
  }
  const ptx::Variable& target = image.syntax.variables[relocation.symbol.index];
  const auto address = image.addresses.find(&target);
  if (address == image.addresses.end()) {
    throw InputError(place_of(image.syntax, owner),
                     fmt::format("'{}' is initialised with the address of '{}', which is not "
                                 "defined in global or constant memory",
                                 owner.name, target.name));
  }
  const bool windowed = relocation.generic && target.space == ptx::Space::constant;
  return address->second + (windowed ? isa::window_of(isa::Space::constant) : 0);
}

void initialise(const ModuleImage& image, const ptx::Variable& variable, std::byte* host) {
  std::copy_n(variable.initial.begin(), std::min(variable.initial.size(), variable.bytes),
              reinterpret_cast<std::uint8_t*>(host));
  for (const ptx::Relocation& relocation : variable.relocations) {
    const std::uint64_t value =
        (resolve(image, variable, relocation) + relocation.addend) >> relocation.shift;
    std::memcpy(host + relocation.offset, &value, relocation.bytes);
  }
}

}  // namespace

ModuleImage::ModuleImage(const ptx::Module& module, const Module::Allocator& allocate)
    : syntax(module) {
  const std::vector<const ptx::Variable*> defined = defined_variables(module);
  for (const ptx::Variable* variable : defined) {
    const std::uint64_t offset = round_up(constant_bytes, variable->alignment);
    addresses[variable] = offset;
    if (variable->space != ptx::Space::constant) continue;
    if (offset + variable->bytes > kMostConstantBytes) {
      throw InputError(place_of(module, *variable),
                       fmt::format("'{}' does not fit in constant memory", variable->name));
    }
    constant_bytes = offset + variable->bytes;
  }
  if (!allocate) return;

  const Module::Storage constants =
      constant_bytes != 0 ? allocate(constant_bytes, false) : Module::Storage{0, nullptr};
  constant_variables = constants.address;
  std::vector<std::byte*> hosts;
  for (const ptx::Variable* variable : defined) {
    std::uint64_t& address = addresses[variable];
    Module::Storage storage = constants;
    if (variable->space == ptx::Space::constant) {
      storage = {constants.address + address, constants.host + address};
    } else {
      storage = allocate(std::max<std::uint64_t>(variable->bytes, 1), variable->managed);
      address = storage.address;
    }
    variables.push_back({variable->name, storage.address, variable->bytes});
    hosts.push_back(storage.host);
  }
  for (std::size_t i = 0; i < defined.size(); ++i) initialise(*this, *defined[i], hosts[i]);
}

}  // namespace simtlm::lower
