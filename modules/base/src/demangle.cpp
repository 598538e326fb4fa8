#include "simtlm/base/demangle.hpp"

#include <cxxabi.h>

#include <cstdlib>
#include <memory>
#include <string_view>

namespace simtlm {

std::string demangle(const std::string& name) {
  // Without the prefix, a kernel called "f" would be taken for the type float.
  if (name.rfind("_Z", 0) != 0) return name;
  const std::unique_ptr<char, void (*)(void*)> plain(
      abi::__cxa_demangle(name.c_str(), nullptr, nullptr, nullptr), std::free);
  return plain ? plain.get() : name;
}

std::string bare_name(const std::string& signature) {
  constexpr std::string_view kResult = "void ";
  std::string name = signature.substr(signature.rfind(kResult, 0) == 0 ? kResult.size() : 0);
  if (name.empty() || name.back() != ')') return name;
  int depth = 0;
  for (std::size_t at = name.size(); at-- > 1;) {
    depth += int(name[at] == ')') - int(name[at] == '(');
    if (depth == 0) return name.substr(0, at);
  }
  return name;
}

}  // namespace simtlm
