// A cubin's machine code is never run, but it knows what PTX does not: the real register count.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>

namespace simtlm::binary {

struct KernelResources {
  unsigned registers = 0;         // per thread
  std::uint32_t stack_bytes = 0;  // per thread, with callees; 0 if recursion leaves it unknown
};

// By mangled name. Throws InputError if the cubin is damaged.
std::map<std::string, KernelResources> read_kernels(std::string_view cubin);

// How many instructions each kernel has, without padding and the slow paths of divisions and
// roots. Empty before sm_70, whose code is laid out otherwise.
std::map<std::string, unsigned> count_instructions(std::string_view cubin, unsigned architecture);

}  // namespace simtlm::binary
