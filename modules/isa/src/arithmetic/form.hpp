// A row of the instruction table. docs/arithmetic.md explains the notation.
#pragma once

#include <array>
#include <cstddef>
#include <string>
#include <string_view>

#include "arithmetic/mode.hpp"
#include "simtlm/isa/micro_op.hpp"
#include "simtlm/ptx/syntax.hpp"

namespace simtlm::isa::arithmetic {

enum class Storage : std::uint8_t { none, predicate, narrow, wide };

// The storage of a handler's operands in order, two bits each, with the first lowest.
using Signature = U32;

constexpr Storage storage_at(Signature signature, std::size_t slot) {
  return Storage((signature >> (2 * slot)) & 3);
}

struct Handlers {
  std::array<Handler, 3> by_host;  // indexed by HostVectors
  Signature signature;
};

// The instruction that is being decoded.
struct Site {
  const ptx::Instruction& instruction;
  const ptx::Function& function;

  bool has(std::string_view modifier) const;
  // Throws InputError: the instruction's place and spelling, then `complaint`.
  [[noreturn]] void fail(const std::string& complaint) const;
};

struct Form {
  std::string_view syntax;    // "add{.rn}{.ftz}.f32"
  std::string_view operands;  // "T = T T"
  Handlers handlers;
  std::string_view costs;  // "sfu fp32*7"
  // Checks what the syntax cannot say, and gives the handler's mode.
  Mode (*refine)(const Site& site, Mode mode) = nullptr;
};

// The first form that fits an instruction decodes it, so fast special cases come first.
class Family {
 public:
  template <std::size_t Size>
  constexpr explicit Family(const Form (&forms)[Size]) : begin_(forms), end_(forms + Size) {}
  const Form* begin() const { return begin_; }
  const Form* end() const { return end_; }

 private:
  const Form* begin_;
  const Form* end_;
};

Family approximate_forms();
Family bit_field_forms();
Family carry_forms();
Family comparison_forms();
Family conversion_forms();
Family floating_forms();
Family half_forms();
Family integer_forms();
Family logic_forms();
Family move_forms();
Family scalar_video_forms();
Family simd_video_forms();

}  // namespace simtlm::isa::arithmetic
