#pragma once

#include <cstdint>
#include <functional>
#include <string>

namespace simtlm::gpu {

// Whether a launch is chosen, by its number or its kernel's demangled name.
using KernelChoice = std::function<bool(std::uint64_t number, const std::string& name)>;

// Text of only digits, commas and dashes lists numbers, such as "2-5,9,100-". Any other is an
// extended regular expression, which must match somewhere in the name. Throws InputError.
KernelChoice parse_kernel_choice(const std::string& text);

}  // namespace simtlm::gpu
