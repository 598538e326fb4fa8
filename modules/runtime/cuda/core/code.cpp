#include "core/code.hpp"

#include <dlfcn.h>
#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>

#include "core/process.hpp"
#include "simtlm/base/text.hpp"
#include "simtlm/binary/device_code.hpp"
#include "simtlm/ptx/parser.hpp"

namespace simtlm::cuda {
namespace {

constexpr const char* kContainerMagic = "\x50\xED\x55\xBA";
constexpr const char* kWrapperMagic = "\xB1\x43\x62\x46";

// The program or library that holds the address, without its folder.
std::string file_holding(const void* address) {
  Dl_info info{};
  if (dladdr(address, &info) == 0 || info.dli_fname == nullptr) return "fatbin";
  const std::string path = info.dli_fname;
  return path.substr(path.rfind('/') + 1);
}

[[noreturn]] void fail_without_ptx(const std::string& name) {
  report(gpu::Observer::Problem::unsupported,
         name +
             ": it has no PTX, and simtlm does not run machine code; compile it with "
             "`-arch=sm_75`, or add `-gencode arch=compute_75,code=compute_75`");
  fail(cudaErrorNoKernelImageForDevice);
}

device::Module& load_fatbin(device::Device& device, const void* fatbin, const std::string& name) {
  const binary::DeviceCode code =
      binary::extract(binary::read_fatbin(fatbin), device.limits().compute_capability);
  if (code.ptx.empty()) fail_without_ptx(name);

  std::vector<ptx::Module> objects;
  for (const binary::PtxFile& file : code.ptx) {
    const std::string number = code.ptx.size() == 1 ? "" : fmt::format(".{}", objects.size() + 1);
    objects.push_back(ptx::parse(
        file.text, fmt::format("{}{}.sm_{}.ptx", file.source.empty() ? name : file.source, number,
                               file.architecture)));
  }
  device::RegisterCounts registers;
  for (const auto& [kernel, resources] : code.kernels) registers[kernel] = resources.registers;
  return device.load(objects.size() == 1 ? std::move(objects[0]) : ptx::link(std::move(objects)),
                     std::move(registers));
}

// Compares no further than a difference, since PTX text may be shorter than the magic number.
bool starts_with(const void* image, const char* magic) {
  return std::strncmp(static_cast<const char*>(image), magic, std::strlen(magic)) == 0;
}

template <typename Map, typename Predicate>
void erase_where(Map& map, Predicate matches) {
  for (auto entry = map.begin(); entry != map.end();) {
    entry = matches(entry->second) ? map.erase(entry) : std::next(entry);
  }
}

}  // namespace

Library& Code::add_fatbin(const void* wrapper) {
  Library& library = libraries_.add({});
  library.fatbin = wrapper;
  return library;
}

Library& Code::load_image(device::Device& device, const void* image, const std::string& name) {
  require(image != nullptr);
  if (starts_with(image, "\177ELF")) fail_without_ptx(name);
  const bool is_fatbin = starts_with(image, kContainerMagic) || starts_with(image, kWrapperMagic);
  Library library;
  library.modules[device.gpu()] = {
      &device, is_fatbin ? &load_fatbin(device, image, name)
                         : &device.load(ptx::parse(static_cast<const char*>(image), name))};
  return libraries_.add(std::move(library));
}

Library& Code::load_file(device::Device& device, const std::string& path) {
  require(access(path.c_str(), R_OK) == 0, cudaErrorFileNotFound);
  const std::string image = read_file(path);
  // A file may be cut short, which only its size can show.
  if (starts_with(image.c_str(), kContainerMagic)) binary::read_containers(image);
  if (starts_with(image.c_str(), kWrapperMagic))
    throw InputError({path}, "not PTX or a fat binary");
  return load_image(device, image.c_str(), path);
}

void Code::remove(Library& library) {
  // Its managed variables belong to one of its modules, and may be in use by all.
  if (library.modules.size() > 1) library.modules.begin()->second.device->synchronize_all();
  for (const auto& [gpu, loaded] : library.modules) loaded.device->unload(*loaded.module);
  const auto is_its_function = [&](const Function* entry) { return entry->library == &library; };
  erase_where(functions_, is_its_function);
  erase_where(by_kernel_, is_its_function);
  erase_where(variables_, [&](const Variable& entry) { return entry.library == &library; });
  libraries_.remove(&library);
}

void Code::unload_registered(device::Device& device) {
  libraries_.for_each([&](Library& library) {
    if (library.fatbin == nullptr || !library.managed.empty()) return;
    if (const auto entry = library.modules.extract(device.gpu()))
      device.unload(*entry.mapped().module);
  });
}

Function& Code::add_function(Library& library, const std::string& name, const void* stub) {
  Function& function =
      library.functions.emplace(name, Function{&library, name, stub}).first->second;
  functions_[&function] = &function;
  if (stub != nullptr) functions_.emplace(stub, &function);
  return function;
}

void Code::add_variable(Library& library, const std::string& name, const void* shadow) {
  variables_.emplace(shadow, Variable{&library, name});
}

Function& Code::function(const void* key) const {
  const auto found = functions_.find(key);
  require(found != functions_.end(), cudaErrorInvalidDeviceFunction);
  return *found->second;
}

Function& Code::function_named(device::Device& device, const void* handle,
                               const std::string& name) {
  Library& library = libraries_.at(handle);
  const std::vector<std::string> kernels = module(device, library).kernel_names();
  require(std::count(kernels.begin(), kernels.end(), name) != 0, cudaErrorSymbolNotFound);
  return add_function(library, name, nullptr);
}

const lower::DeviceVariable& Code::variable_named(device::Device& device, const void* handle,
                                                  const std::string& name) {
  const lower::DeviceVariable* variable = module(device, library(handle)).variable(name);
  if (variable == nullptr) fail(cudaErrorSymbolNotFound);
  return *variable;
}

device::Module& Code::module(device::Device& device, Library& library) {
  const auto found = library.modules.find(device.gpu());
  if (found != library.modules.end()) return *found->second.module;
  if (library.error) std::rethrow_exception(library.error);
  device::Module* loaded = nullptr;
  try {
    loaded = !library.modules.empty()
                 ? &device.load_again(*library.modules.begin()->second.module)
                 : &load_fatbin(device, library.fatbin, file_holding(library.fatbin));
  } catch (const device::Refusal&) {
    throw;  // there may be room next time
  } catch (const InputError&) {
    library.error = std::current_exception();
    throw;
  }
  library.modules[device.gpu()] = {&device, loaded};
  for (const Library::ManagedVariable& managed : library.managed) {
    const lower::DeviceVariable* variable = loaded->variable(managed.name);
    if (variable == nullptr) continue;
    *managed.host_pointer = pointer_to(variable->address);
    add_variable(library, managed.name, *managed.host_pointer);
  }
  return *loaded;
}

device::Kernel& Code::kernel(device::Device& device, const void* key) {
  Function& found = function(key);
  try {
    device::Kernel& kernel = module(device, *found.library).kernel(found.name);
    by_kernel_[&kernel] = &found;
    return kernel;
  } catch (const device::Refusal& refusal) {
    if (refusal.reason() != device::Refusal::Reason::not_found) throw;
    fail_without_ptx(found.name);
  }
}

const lower::DeviceVariable& Code::variable(device::Device& device, const void* shadow) {
  const auto found = variables_.find(shadow);
  require(found != variables_.end(), cudaErrorInvalidSymbol);
  const auto* variable = module(device, *found->second.library).variable(found->second.name);
  if (variable == nullptr) fail(cudaErrorInvalidSymbol);
  return *variable;
}

}  // namespace simtlm::cuda
