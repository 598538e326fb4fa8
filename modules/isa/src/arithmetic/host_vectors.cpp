#include <algorithm>
#include <cstdlib>

#include "simtlm/base/text.hpp"
#include "simtlm/isa/arithmetic.hpp"

namespace simtlm::isa {
namespace {

HostVectors widest_host_vectors() {
#ifdef __x86_64__
  __builtin_cpu_init();  // a program may register kernels before the constructor that does this
  if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma")) {
    const bool avx512 = __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512vl") &&
                        __builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512dq");
    return avx512 ? HostVectors::avx512 : HostVectors::avx2;
  }
#endif
  return HostVectors::baseline;
}

}  // namespace

HostVectors best_host_vectors() {
  const char* wanted = std::getenv("SIMTLM_HOST_VECTORS");
  if (wanted == nullptr || *wanted == '\0') return widest_host_vectors();
  const std::vector<std::string> names = {"baseline", "avx2", "avx512"};
  const auto found = std::find(names.begin(), names.end(), wanted);
  if (found == names.end()) {
    throw InputError(
        Place{"SIMTLM_HOST_VECTORS"},
        "unknown instruction set '" + std::string(wanted) + "'" + suggest(wanted, names));
  }
  return std::min(HostVectors(found - names.begin()), widest_host_vectors());
}

}  // namespace simtlm::isa
