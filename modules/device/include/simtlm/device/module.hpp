// A PTX module on the device, and its kernels.
#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "simtlm/device/memory.hpp"
#include "simtlm/gpu/hardware.hpp"
#include "simtlm/isa/program.hpp"
#include "simtlm/lower/module.hpp"

namespace simtlm::device {

// What lowering needs to know of a platform.
lower::Options lowering_options(const gpu::Limits& limits);

class Module;

struct Kernel {
  std::string name;  // demangled
  std::shared_ptr<const isa::Program> program;
  unsigned gpu = 0;
  unsigned target = 0;     // 75 for PTX for sm_75
  unsigned registers = 0;  // per thread; a launch may get fewer
  bool registers_estimated = false;
  std::optional<isa::Dim3> required_block;  // .reqntid
  bool uses_heap = false;
  bool uses_device_runtime = false;
  Module* module = nullptr;                    // whose kernels it can launch
  std::uint64_t max_dynamic_shared_bytes = 0;  // a program may raise it: see allow_dynamic_shared
};

// Registers per thread, by the kernel's name in the PTX.
using RegisterCounts = std::map<std::string, unsigned>;

class Module {
 public:
  // Allocates and initialises its variables. The references must outlive it. If another GPU has the
  // same module, that is the `original`, whose managed variables this one shares.
  Module(ptx::Module syntax, RegisterCounts registers, Memory& memory, const gpu::Limits& limits,
         const lower::Options& options, const Module* original = nullptr);
  ~Module();

  // By its name in the PTX; lowered at the first call. Throws Refusal if there is none, and
  // InputError or Unsupported if it cannot run.
  Kernel& kernel(const std::string& name);
  const lower::DeviceVariable* variable(const std::string& name) const;  // null if there is none
  const lower::Module& lowered() const { return *lowered_; }
  const RegisterCounts& registers() const { return registers_; }
  std::vector<std::string> kernel_names() const;

 private:
  struct Entry {
    Kernel kernel;
    std::uint32_t stack_bytes = 0;  // that it was lowered with
  };

  Kernel describe(const std::string& name) const;
  void release_variables();

  RegisterCounts registers_;
  Memory& memory_;
  const gpu::Limits& limits_;
  const lower::Options& options_;
  std::vector<std::uint64_t> allocations_;
  std::vector<std::uint64_t> managed_;  // addresses, in the order of their definitions
  std::unique_ptr<lower::Module> lowered_;
  std::map<std::string, Entry> kernels_;
};

}  // namespace simtlm::device
