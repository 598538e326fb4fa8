// The device code that a program has registered or loaded. Nothing is parsed until it is needed.
#pragma once

#include <cstdint>
#include <exception>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "core/handles.hpp"
#include "simtlm/device/device.hpp"

namespace simtlm::cuda {

struct Library;

struct Function {
  Library* library = nullptr;
  std::string name;            // as in the PTX
  const void* stub = nullptr;  // the host function that stands for it, if any
  int shared_carveout = -1;    // a preference, in percent
  int cache_config = 0;        // a cudaFuncCache, which counts where there is no such preference
};

struct Library {
  struct ManagedVariable {
    std::string name;
    void** host_pointer;
  };
  struct Loaded {
    device::Device* device;
    device::Module* module;
  };

  const void* fatbin = nullptr;  // registered by the program; null if it came from `load_image`
  std::map<std::string, Function> functions;
  std::vector<ManagedVariable> managed;
  std::map<unsigned, Loaded> modules;  // by GPU
  std::exception_ptr error;            // why it could not be loaded
};

class Code {
 public:
  Library& add_fatbin(const void* wrapper);
  // PTX text or a fat binary. It is loaded at once, and need not last.
  Library& load_image(device::Device& device, const void* image, const std::string& name);
  Library& load_file(device::Device& device, const std::string& path);
  Library& library(const void* handle) const { return libraries_.at(handle); }
  void remove(Library& library);
  // Makes variables start afresh, except those of libraries with managed ones, whose addresses the
  // program holds.
  void unload_registered(device::Device& device);

  Function& add_function(Library& library, const std::string& name, const void* stub);
  void add_variable(Library& library, const std::string& name, const void* shadow);

  // `key` is a kernel's stub, or its handle.
  Function& function(const void* key) const;
  Function& function_of(const device::Kernel& kernel) const { return *by_kernel_.at(&kernel); }
  // These fail with cudaErrorSymbolNotFound.
  Function& function_named(device::Device& device, const void* handle, const std::string& name);
  const lower::DeviceVariable& variable_named(device::Device& device, const void* handle,
                                              const std::string& name);

  device::Module& module(device::Device& device, Library& library);
  device::Kernel& kernel(device::Device& device, const void* key);
  const lower::DeviceVariable& variable(device::Device& device, const void* shadow);

 private:
  struct Variable {
    Library* library;
    std::string name;
  };

  Handles<Library> libraries_;
  std::map<const void*, Function*> functions_;
  std::map<const device::Kernel*, Function*> by_kernel_;
  std::map<const void*, Variable> variables_;
};

}  // namespace simtlm::cuda
