#include "simtlm/device/module.hpp"

#include <algorithm>

#include "simtlm/base/text.hpp"
#include "simtlm/device/error.hpp"

namespace simtlm::device {
namespace {

const ptx::Function* find_function(const ptx::Module& syntax, const std::string& name) {
  for (const ptx::Function& function : syntax.functions) {
    if (function.name == name) return &function;
  }
  return nullptr;
}

std::vector<std::uint32_t> directive(const ptx::Function& function, const std::string& name) {
  const auto found = function.directives.find(name);
  return found == function.directives.end() ? std::vector<std::uint32_t>{} : found->second;
}

// What a compiler would allow the kernel under its .maxnreg, or its .maxntid and .minnctapersm.
unsigned register_budget(const ptx::Function& function, const isa::Program& program,
                         const gpu::Limits& limits) {
  if (const auto most = directive(function, "maxnreg"); !most.empty()) return most[0];
  if (program.max_block_threads == 0) return limits.max_thread_registers;
  const auto blocks = directive(function, "minnctapersm");
  const std::uint64_t threads = round_up(program.max_block_threads, isa::kWarpSize) *
                                (blocks.empty() ? 1 : std::max(1U, blocks[0]));
  return limits.sm.registers / std::min<std::uint64_t>(threads, limits.sm.warps * isa::kWarpSize);
}

}  // namespace

lower::Options lowering_options(const gpu::Limits& limits) {
  lower::Options options;
  options.architecture = limits.compute_capability;
  options.divergence = limits.divergence;
  options.global_atomics = limits.global_atomics;
  options.shared_atomics = limits.shared_atomics;
  for (unsigned unit = 0; unit < limits.unit_lanes.size(); ++unit) {
    if (limits.unit_lanes[unit] == 0) options.missing_units.push_back(static_cast<isa::Unit>(unit));
  }
  return options;
}

Module::Module(ptx::Module syntax, RegisterCounts registers, Memory& memory,
               const gpu::Limits& limits, const lower::Options& options, const Module* original)
    : registers_(std::move(registers)), memory_(memory), limits_(limits), options_(options) {
  std::vector<std::vector<std::byte>> discarded;  // initial values of variables already in use
  const auto allocate = [&](std::uint64_t bytes, bool managed) {
    if (managed && original != nullptr) {
      managed_.push_back(original->managed_.at(managed_.size()));
      return lower::Module::Storage{managed_.back(), discarded.emplace_back(bytes).data()};
    }
    const Region& region = memory_.allocate_internal(
        std::max<std::uint64_t>(bytes, 1), managed ? MemoryKind::managed : MemoryKind::device);
    allocations_.push_back(region.address);
    if (managed) managed_.push_back(region.address);
    return lower::Module::Storage{region.address, region.host};
  };
  try {
    lowered_ = std::make_unique<lower::Module>(std::move(syntax), allocate);
  } catch (...) {
    release_variables();
    throw;
  }
}

Module::~Module() { release_variables(); }

void Module::release_variables() {
  for (const std::uint64_t address : allocations_) memory_.release(address);
}

Kernel& Module::kernel(const std::string& name) {
  auto found = kernels_.find(name);
  if (found == kernels_.end()) {
    found = kernels_.emplace(name, Entry{describe(name), options_.stack_bytes}).first;
    found->second.kernel.module = this;
  }
  Entry& entry = found->second;
  if (entry.stack_bytes != options_.stack_bytes) {
    entry.kernel.program = lowered_->lower(name, options_);
    entry.stack_bytes = options_.stack_bytes;
  }
  return entry.kernel;
}

std::vector<std::string> Module::kernel_names() const { return lowered_->kernels(); }

const lower::DeviceVariable* Module::variable(const std::string& name) const {
  for (const lower::DeviceVariable& variable : lowered_->variables()) {
    if (variable.name == name) return &variable;
  }
  return nullptr;
}

Kernel Module::describe(const std::string& name) const {
  const ptx::Module& syntax = lowered_->syntax();
  const ptx::Function* function = find_function(syntax, name);
  if (function == nullptr || !function->is_kernel || !function->has_body) {
    throw Refusal(Refusal::Reason::not_found, syntax.file + " has no kernel '" + name + "'" +
                                                  suggest(name, lowered_->kernels()));
  }
  Kernel kernel;
  kernel.program = lowered_->lower(name, options_);
  kernel.name = kernel.program->demangled_name();
  kernel.gpu = memory_.gpu();
  kernel.target = syntax.target;
  kernel.uses_heap = find_function(syntax, "malloc") != nullptr ||
                     find_function(syntax, "__cudaCDP2Malloc") != nullptr;
  kernel.uses_device_runtime = std::any_of(
      syntax.functions.begin(), syntax.functions.end(),
      [](const ptx::Function& other) { return other.name.rfind("__cudaCDP2", 0) == 0; });

  const auto known = registers_.find(name);
  kernel.registers_estimated = known == registers_.end();
  const unsigned registers = kernel.registers_estimated
                                 ? std::min(kernel.program->live_registers,
                                            register_budget(*function, *kernel.program, limits_))
                                 : known->second;
  kernel.registers = std::max(1U, std::min(registers, limits_.max_thread_registers));

  if (auto block = directive(*function, "reqntid"); !block.empty()) {
    block.resize(3, 1);
    kernel.required_block = isa::Dim3{block[0], block[1], block[2]};
  }
  const std::uint64_t most = limits_.max_block_shared_bytes;
  kernel.max_dynamic_shared_bytes =
      most - std::min<std::uint64_t>(most, kernel.program->shared_bytes);
  return kernel;
}

}  // namespace simtlm::device
