// The table of instructions that compute on a thread's own registers, as lowering sees it.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "simtlm/isa/micro_op.hpp"
#include "simtlm/ptx/syntax.hpp"

namespace simtlm::isa {

// The host's vector instructions. Results are the same with each.
enum class HostVectors : std::uint8_t { baseline, avx2, avx512 };

// The widest that this host has, or the narrower one that SIMTLM_HOST_VECTORS names.
HostVectors best_host_vectors();

// One machine operation of an instruction's expansion.
struct Cost {
  Unit unit = Unit::integer;
  bool chained = true;  // waits for the operation before it; the first waits for the sources
};

struct Arithmetic {
  // An operand of the handler. Its type gives its storage, and says how to encode a literal.
  struct Use {
    const ptx::Operand* operand;  // within the instruction; null stands for the carry flag,
    ptx::Type type;               // which is a predicate
  };

  Handler compute = nullptr;
  std::uint32_t mode = 0;
  std::vector<Use> results;  // the handler's operands are these, then the sources
  std::vector<Use> sources;  // the handler applies `!p`, `-a` and selectors, through `mode`
  std::vector<Cost> costs;   // what ptxas would emit for it; never empty
};

// Nothing if the opcode is not in the table. Throws InputError, at the instruction's place in
// `function`, for modifiers or operands that the opcode does not take.
std::optional<Arithmetic> decode_arithmetic(const ptx::Instruction& instruction,
                                            const ptx::Function& function, HostVectors vectors);

std::vector<std::string> arithmetic_opcodes();

}  // namespace simtlm::isa
