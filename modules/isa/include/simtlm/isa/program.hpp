// A kernel and all that it calls, lowered to micro-ops.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "simtlm/base/atomic_function.hpp"
#include "simtlm/base/error.hpp"
#include "simtlm/isa/matrix.hpp"
#include "simtlm/isa/micro_op.hpp"

namespace simtlm::isa {

enum class Divergence : std::uint8_t {
  stack,        // up to Pascal: one path runs until it reconverges
  independent,  // from Volta on: every thread makes progress
};

struct Parameter {
  std::string name;
  std::uint32_t offset = 0;
  std::uint32_t bytes = 0;
};

enum class HostVectors : std::uint8_t;

// The forms that an Operand's storage takes.
enum class Width : std::uint8_t { predicate, narrow, wide };
constexpr unsigned kWidths = 3;
constexpr std::uint32_t storage_bytes(Width width) {
  return width == Width::predicate ? sizeof(LaneMask) : kWarpSize * (width == Width::wide ? 8 : 4);
}

// An entry of the constant bank, which each launch fills in.
struct Constant {
  enum class Source : std::uint8_t {
    literal,  // `value`
    memory,   // `bytes` at address `value` of the constant space, where parameters are too
    special,  // special register number `value`
  };
  std::uint64_t value = 0;
  Source source = Source::literal;
  Width width = Width::narrow;
  std::uint8_t bytes = 0;
  bool sign_extends = false;
  std::uint32_t offset = 0;  // in the bank
};

// A handler with one result, and what the hardware does round it at no cost.
struct WrappedHandler {
  static constexpr unsigned kMostSources = 3;
  enum class Logic : std::uint8_t { none, conjunction, disjunction };

  Handler compute = nullptr;
  std::uint8_t sources = 0;  // none unless all are floats of one width, whose signs can change
  bool wide = false;
  std::uint8_t absolute = 0;  // a mask of sources
  std::uint8_t negated = 0;   // likewise, and applied second
  Logic logic = Logic::none;  // joins a comparison's result to a third source

  bool changes_signs() const { return (absolute | negated) != 0; }
};

class Interceptor;

struct Program {
  Program() = default;
  Program(const Program&) = delete;  // micro-ops point into it
  Program& operator=(const Program&) = delete;

  std::string name;  // as in the PTX
  std::vector<MicroOp> ops;
  std::vector<Parameter> parameters;
  std::uint32_t parameter_bytes = 0;
  std::uint32_t shared_bytes = 0;       // static, per block
  bool uses_reserved_shared = false;    // see Launch::reserved_shared_offset
  std::uint32_t local_bytes = 0;        // per thread, with the stack
  std::uint32_t live_registers = 0;     // 32-bit registers per thread: the estimate without a cubin
  std::uint32_t max_block_threads = 0;  // from .maxntid or .reqntid; 0 without them

  // Every RegisterId is below this.
  std::uint32_t scoreboard_size() const { return register_offsets.size(); }
  // The PTX line of a micro-op.
  Place place_of(std::uint32_t pc) const;
  // Its line of CUDA, from -lineinfo: the innermost that is not in a header of the toolkit or the
  // system. The line is 0 if there is none.
  Place source_of(std::uint32_t pc) const;
  std::string demangled_name() const;

  // Only launches and warps need the rest.
  struct Origin {
    std::uint32_t file = 0;  // an index into `files`
    std::uint32_t line = 0;
    std::uint32_t source = 0;  // an index into `sources`
  };
  struct Source {
    std::uint32_t file = 0;  // an index into `source_files`
    std::uint32_t line = 0;
    std::uint32_t inlined_at = 0;  // an earlier entry of `sources`
  };
  struct Function {
    std::uint64_t address = 0;  // what a pointer to it holds
    std::uint32_t pc = 0;
  };

  HostVectors vectors{};
  std::uint32_t register_bytes = 0;             // per warp
  std::vector<std::uint32_t> register_offsets;  // by RegisterId
  std::vector<Operand> operands;
  std::vector<RegisterId> register_ids;
  std::vector<Constant> constants;
  std::uint32_t constant_bank_bytes = 0;
  // The constant space holds the module's variables, and then the parameters.
  std::uint64_t constant_variables = 0;  // the address of their allocation
  std::uint32_t constant_variable_bytes = 0;
  std::uint32_t parameter_address = 0;
  std::vector<AtomicFunction> atomics;
  std::vector<MatrixProduct> products;
  std::vector<WrappedHandler> wrapped_handlers;
  std::vector<std::uint32_t> branch_targets;  // the tables of brx, end to end
  std::vector<Function> functions;            // by address
  std::vector<std::string> files;
  std::vector<std::shared_ptr<const std::string>> texts;  // of those
  std::vector<Origin> origins;                            // one for each micro-op
  std::vector<std::string> source_files;
  // The first stands for none. Code inlined from the toolkit's headers has its caller's entry.
  std::vector<Source> sources = {Source()};
  std::shared_ptr<Interceptor> interceptor;  // only under a debugger
};

}  // namespace simtlm::isa
