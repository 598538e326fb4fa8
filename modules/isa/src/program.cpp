#include "simtlm/isa/program.hpp"

#include <cxxabi.h>

#include <cstdlib>
#include <memory>

namespace simtlm::isa {

Place Program::place_of(std::uint32_t pc) const {
  return {files[origins[pc].file], origins[pc].line, 0};
}

std::string Program::demangled_name() const {
  // The demangler would take a plain name such as "f" for a type.
  if (name.rfind("_Z", 0) != 0) return name;
  const std::unique_ptr<char, void (*)(void*)> text(
      abi::__cxa_demangle(name.c_str(), nullptr, nullptr, nullptr), std::free);
  return text ? text.get() : name;
}

}  // namespace simtlm::isa
