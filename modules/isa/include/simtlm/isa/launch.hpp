#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <vector>

#include "simtlm/isa/address_space.hpp"
#include "simtlm/isa/program.hpp"

namespace simtlm::isa {

struct LaunchConfig {
  Dim3 grid;
  Dim3 block;
  std::uint32_t dynamic_shared_bytes = 0;
  std::vector<std::byte> parameters;  // laid out as Program::parameters says
  std::uint64_t grid_id = 0;
  std::uint64_t grid_workspace = 0;  // %envreg1 and %envreg2, for a cooperative launch
  std::uint32_t sm_count = 1;
};

// One run of a kernel. Immutable, so all SMs share it. Make it when the kernel starts: it takes
// a copy of the module's constant memory.
class Launch {
 public:
  Launch(std::shared_ptr<const Program> program, LaunchConfig config, const AddressSpace& memory);

  const Program& program() const { return *program_; }
  const LaunchConfig& config() const { return config_; }
  const AddressSpace& memory() const { return memory_; }

 private:
  std::shared_ptr<const Program> program_;
  LaunchConfig config_;
  const AddressSpace& memory_;
};

}  // namespace simtlm::isa
