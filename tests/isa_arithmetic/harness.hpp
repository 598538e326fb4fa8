// Decodes one instruction from its text, and runs it on a register file of its own.
#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "simtlm/isa/arithmetic.hpp"
#include "simtlm/isa/floats.hpp"

namespace simtlm::isa::test {

using U32 = std::uint32_t;
using U64 = std::uint64_t;
__extension__ using Wide = __int128;

// One lane's sources or results, in the order in which they are written, with the carry flag last.
// Each holds just the bits of its register; a predicate is 0 or 1.
using Values = std::array<U64, 5>;

// A kernel, in the file "t.ptx", whose line 2 is the instruction. In `text`, @8, @16, @32, @64 and
// @p each stand for a new register.
ptx::Module parse_instruction(const std::string& text);

// "@32" for "u32", and so on.
std::string reg(const std::string& type);
// Such as "add.u32 @32, @32, @32" for ("add.u32", {"u32", "u32", "u32"}).
std::string with_operands(const std::string& spelling, const std::vector<std::string>& types);

// The results for the given sources. Fails the test if hosts' instruction sets disagree.
Values evaluate(const std::string& text, const Values& sources);

// Runs the instruction on seeded sources that favour boundaries, with each of the host's
// instruction sets, full and partial masks, and results both apart from and on top of sources.
// Fails the test if any of these disagree, an inactive lane changes, or `accept` refuses a lane.
void check(const std::string& text,
           const std::function<bool(const Values& sources, const Values& results)>& accept,
           unsigned warps = 16);

// The same, for results that must equal the reference's in the bits that their registers have.
void expect_all(const std::string& text, const std::function<Values(const Values&)>& reference,
                unsigned warps = 16);
void expect(const std::string& text, const std::function<U64(U64, U64, U64)>& reference,
            unsigned warps = 16);

// An integer type, by its name.
struct Integer {
  Integer(const char* type) : name(type), width(std::stoi(name.substr(1))) {}
  Wide value(U64 bits) const;
  Wide clamp(Wide value) const;

  std::string name;
  unsigned width;
};

inline float f32(U64 bits) { return bit_cast<float>(U32(bits)); }
inline double f64(U64 bits) { return bit_cast<double>(bits); }
inline U64 bits_of(float value) { return bit_cast<U32>(value); }
inline U64 bits_of(double value) { return bit_cast<U64>(value); }

// Joins its arguments into a string.
template <typename... Parts>
std::string cat(const Parts&... parts) {
  std::string text;
  (text.append(parts), ...);
  return text;
}

}  // namespace simtlm::isa::test
