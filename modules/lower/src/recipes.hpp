// What each generation's compiler makes of an instruction, where that is not the cost in its row
// of the arithmetic table.
#pragma once

#include <string>

#include "ir.hpp"

namespace simtlm::lower {

// The first architecture of each generation.
constexpr unsigned kFermi = 20;
constexpr unsigned kKepler = 30;
constexpr unsigned kMaxwell = 50;
constexpr unsigned kVolta = 70;
constexpr unsigned kTuring = 75;
constexpr unsigned kAmpere = 80;
constexpr unsigned kDoubledFp32 = 86;  // from here on, half of the FP32 lanes do only floats
constexpr unsigned kHopper = 90;

constexpr std::uint32_t kMostRegisters = 255;
// Beyond a thread's values: the stack pointer, two that ptxas keeps, and gaps that align pairs.
constexpr std::uint32_t kSpareRegisters = 5;

// These stand for the spelling of a 32-bit division. By a literal it is a multiplication, but ptxas
// works out other constants only after it has expanded the division.
constexpr const char* kByLiteral = "division by a literal";
constexpr const char* kByKnownValue = "division by a known value";

std::vector<Cost> recipe_for(const std::string& spelling, const std::vector<isa::Cost>& usual,
                             unsigned architecture);

}  // namespace simtlm::lower
