#pragma once

#include <cstdint>
#include <string>

namespace simtlm::isa {

// What stopped a kernel.
struct Fault {
  enum class Kind : std::uint8_t {
    illegal_address,
    misaligned_address,
    illegal_instruction,
    stack_overflow,
    trap,
    assertion,
  };
  Kind kind = Kind::trap;
  std::string message;  // names the kernel, block, thread, address and PTX line
};

}  // namespace simtlm::isa
