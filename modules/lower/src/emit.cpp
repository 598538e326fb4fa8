#include "emit.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <limits>

#include "allocate.hpp"
#include "liveness.hpp"
#include "module_image.hpp"
#include "passes/passes.hpp"
#include "recipes.hpp"
#include "simtlm/base/bits.hpp"
#include "source_lines.hpp"

namespace simtlm::lower {
namespace {

constexpr std::uint32_t kVectorAlignment = 64;
constexpr std::uint32_t kRegistersPerBlock = 64 << 10;

// One slot of each pool takes unwanted results. The first predicate is the true guard.
constexpr std::array<std::uint32_t, isa::kWidths> kSinkSlots = {1, 0, 0};
constexpr std::array<std::uint32_t, isa::kWidths> kReservedSlots = {2, 1, 1};

// The feeders' scratch values follow the reserved slots.
std::array<std::uint32_t, isa::kWidths> slots_before_registers(
    const std::vector<Function>& functions) {
  std::array<std::uint32_t, isa::kWidths> sizes = kReservedSlots;
  for (const Function& function : functions) {
    for (const Block& block : function.blocks) {
      for (const Instruction& instruction : block.code) {
        for (const Value& source : instruction.sources) {
          if (source.kind != Value::Kind::scratch) continue;
          const auto pool = unsigned(source.width);
          sizes[pool] = std::max(sizes[pool], kReservedSlots[pool] + source.index + 1);
        }
      }
    }
  }
  return sizes;
}

// The place of every function's slots, in a warp's storage and on its scoreboard.
class RegisterFile {
 public:
  explicit RegisterFile(const std::vector<Function>& functions) {
    std::array<std::uint32_t, isa::kWidths> sizes = slots_before_registers(functions);
    for (const Function& function : functions) {
      SlotAssignment& assignment = assignments_.emplace_back(allocate_registers(function));
      for (std::size_t reg = 0; reg < function.registers.size(); ++reg) {
        assignment.slots[reg] += sizes[unsigned(function.registers[reg])];
      }
      for (unsigned pool = 0; pool < isa::kWidths; ++pool)
        sizes[pool] += assignment.pool_sizes[pool];
    }
    for (unsigned pool = 0; pool < isa::kWidths; ++pool) {
      first_ids_[pool] = ids();
      for (std::uint32_t slot = 0; slot < sizes[pool]; ++slot) {
        offsets_by_id_.push_back(bytes_);
        bytes_ += storage_bytes(Width(pool));
      }
      bytes_ = round_up(bytes_, kVectorAlignment);
    }
  }

  isa::Operand operand(std::size_t function, const Value& value) const {
    return {isa::Operand::registers, offsets_by_id_[id(function, value)]};
  }
  isa::RegisterId id(std::size_t function, const Value& value) const {
    return first_ids_[unsigned(value.width)] + slot(function, value);
  }
  std::uint32_t bytes() const { return bytes_; }
  std::uint32_t ids() const { return offsets_by_id_.size(); }
  const std::vector<std::uint32_t>& offsets_by_id() const { return offsets_by_id_; }

 private:
  std::uint32_t slot(std::size_t function, const Value& value) const {
    if (value.kind == Value::Kind::scratch)
      return kReservedSlots[unsigned(value.width)] + value.index;
    return value.is_register() ? assignments_[function].slots[value.index]
                               : kSinkSlots[unsigned(value.width)];
  }

  std::vector<SlotAssignment> assignments_;
  std::array<std::uint32_t, isa::kWidths> first_ids_{};
  std::uint32_t bytes_ = 0;
  std::vector<std::uint32_t> offsets_by_id_;
};

class Emitter {
 public:
  Emitter(const RegisterFile& registers, FusedProgram& program)
      : registers_(registers), program_(program), pool_(std::move(program.constants)) {
    program.constants.clear();
    offsets_.resize(pool_.size(), kNone);
  }

  void add(const Function& function, std::size_t index) {
    function_ = index;
    std::vector<std::uint32_t> starts = {std::uint32_t(program_.ops.size())};
    for (const Block& block : function.blocks) starts.push_back(starts.back() + block.code.size());
    for (const Block& block : function.blocks) {
      const std::size_t first = program_.ops.size();
      for (const Instruction& instruction : block.code) add(instruction, block);
      if (!block.code.empty()) program_.ops[first].ptx_instructions = block.ptx_instructions;
      if (!block.targets.empty()) aim(program_.ops.back(), block, starts);
    }
  }

  // The tables have stopped growing, so micro-ops can point into them.
  void finish() {
    const auto point = [&](isa::MicroOp& op, const TableStarts& starts) {
      op.operands = program_.operands.data() + starts.first;
      op.registers = program_.register_ids.data() + starts.second;
    };
    for (std::size_t pc = 0; pc < program_.ops.size(); ++pc) {
      point(program_.ops[pc], table_starts_[pc]);
    }
    for (std::size_t i = 0; i < part_starts_.size(); ++i)
      point(program_.parts[i].op, part_starts_[i]);
  }

 private:
  using TableStarts = std::pair<std::size_t, std::size_t>;  // of operands, and of register ids

  void add(const Instruction& instruction, const Block& block) {
    std::vector<isa::RegisterId>& ids = program_.register_ids;
    const std::size_t first_id = ids.size();
    const auto wait_for = [&](const Value& value) {
      if (!value.is_register()) return;
      const isa::RegisterId id = registers_.id(function_, value);
      if (std::find(ids.begin() + first_id, ids.end(), id) == ids.end()) ids.push_back(id);
    };
    table_starts_.emplace_back(program_.operands.size(), first_id);
    isa::MicroOp& op = program_.ops.emplace_back(instruction.op);
    for (const auto* values : {&instruction.results, &instruction.sources}) {
      for (const Value& value : *values) {
        program_.operands.push_back(operand(value));
        wait_for(value);
      }
      if (values == &instruction.results) op.writes = ids.size() - first_id;
    }
    if (const std::optional<Value>& guard = block.guard ? block.guard : instruction.guard) {
      const bool inverted = block.guard ? block.guard_inverted : instruction.guard_inverted;
      op.guard = operand(*guard);
      op.guard_flip = inverted ? isa::kAllLanes : 0;
      op.on_path = block.guard ? 0 : isa::kAllLanes;
      ids.push_back(registers_.id(function_, *guard));  // always last, for the SM to find
    }
    if (instruction.is_wrapped()) {
      op.compute = nullptr;
      op.perform = isa::run_wrapped;
      op.offset = program_.wrapped_handlers.size();
      program_.wrapped_handlers.push_back(instruction.wrapped);
    }
    op.register_count = ids.size() - first_id;
    ids.resize(std::max(ids.size(), first_id + isa::kListedRegisters));
    program_.origins.push_back({std::uint32_t(function_), instruction.line});
    if (!instruction.feeders.empty()) fuse(instruction, op);
  }

  // The micro-op becomes the last of a run of parts, and leaves one in its place that runs them.
  void fuse(const Instruction& instruction, isa::MicroOp& op) {
    const std::size_t first = program_.parts.size();
    for (const Feeder& feeder : instruction.feeders) {
      part_starts_.emplace_back(program_.operands.size(), 0);
      isa::MicroOp& part = program_.parts.emplace_back().op;
      part.compute = feeder.compute;
      part.mode = feeder.mode;
      for (const Value& result : feeder.results) program_.operands.push_back(operand(result));
      for (std::uint32_t i = 0; i < feeder.sources; ++i) {
        program_.operands.push_back(operand(instruction.sources[feeder.first_source + i]));
      }
    }
    part_starts_.push_back(table_starts_.back());
    program_.parts.push_back({op, true});
    op.compute = nullptr;
    op.perform = run_fused;
    op.offset = first;
  }

  // Only the constants that are still in use enter the bank.
  isa::Operand operand(const Value& value) {
    if (value.kind != Value::Kind::constant) return registers_.operand(function_, value);
    std::uint32_t& offset = offsets_[value.index];
    if (offset == kNone) {
      offset = program_.constant_bank_bytes;
      program_.constant_bank_bytes += round_up(storage_bytes(value.width), kVectorAlignment);
      program_.constants.emplace_back(pool_[value.index]).offset = offset;
    }
    return {isa::Operand::constants, offset};
  }

  void aim(isa::MicroOp& branch, const Block& block, const std::vector<std::uint32_t>& starts) {
    branch.mode = block.join == kNone ? isa::Paths::kNoJoin : starts[block.join];
    branch.offset = starts[block.targets.front()];
    if (branch.perform != isa::indexed_branch) return;
    branch.offset = program_.branch_targets.size();
    for (std::uint32_t target : block.targets) program_.branch_targets.push_back(starts[target]);
  }

  const RegisterFile& registers_;
  FusedProgram& program_;
  std::vector<isa::Constant> pool_;
  std::vector<std::uint32_t> offsets_;
  std::vector<TableStarts> table_starts_;
  std::vector<TableStarts> part_starts_;
  std::size_t function_ = 0;
};

// A block whose instructions have all been folded away still needs a micro-op to count them.
void keep_counts(Function& function) {
  for (Block& block : function.blocks) {
    if (!block.code.empty() || block.ptx_instructions == 0) continue;
    block.code.push_back(idle_step(Unit::integer, block.line));
  }
}

std::uint64_t directive_product(const ptx::Function& kernel, const char* name) {
  const auto directive = kernel.directives.find(name);
  if (directive == kernel.directives.end()) return 0;
  std::uint64_t product = 1;
  for (std::uint32_t factor : directive->second) {
    product = std::min<std::uint64_t>(product * factor, std::numeric_limits<std::int32_t>::max());
  }
  return product;
}

// The kernel's and those of its hungriest callee.
std::uint32_t estimate_registers(const std::vector<Function>& functions) {
  std::uint32_t callee = 0;
  for (std::size_t i = 1; i < functions.size(); ++i) {
    callee = std::max(callee, peak_words(functions[i]));
  }
  const Function& kernel = functions.front();
  return std::min(peak_words(kernel) + kSpareRegisters, kernel.register_budget) + callee;
}

// ptxas would spill to stay within the limits that the kernel's directives set.
void estimate_resources(const ptx::Function& kernel, std::uint32_t registers,
                        isa::Program& program) {
  program.max_block_threads =
      std::max(directive_product(kernel, "maxntid"), directive_product(kernel, "reqntid"));
  const std::uint64_t resident_threads =
      program.max_block_threads *
      std::max<std::uint64_t>(directive_product(kernel, "minnctapersm"), 1);
  std::uint64_t limit = kMostRegisters;
  if (resident_threads != 0) limit = std::min(limit, kRegistersPerBlock / resident_threads);
  if (const std::uint64_t most = directive_product(kernel, "maxnreg"))
    limit = std::min(limit, most);
  program.live_registers = std::max<std::uint64_t>(std::min<std::uint64_t>(registers, limit), 1);
}

}  // namespace

void emit(const ptx::Module& module, std::vector<Function>& functions, FusedProgram& program) {
  const ptx::Function& kernel = module.functions[functions.front().number];
  const RegisterFile registers(functions);
  if (registers.ids() > std::numeric_limits<isa::RegisterId>::max()) {
    throw Unsupported(
        kernel.place(kernel.position),
        fmt::format("'{}' keeps {} values alive, which is too many", kernel.name, registers.ids()));
  }
  program.name = kernel.name;
  program.register_bytes = registers.bytes();
  program.register_offsets = registers.offsets_by_id();
  estimate_resources(kernel, estimate_registers(functions), program);

  Emitter emitter(registers, program);
  for (std::size_t i = 0; i < functions.size(); ++i) {
    const std::uint32_t number = functions[i].number;
    if (i != 0) {
      program.functions.push_back({address_of_function(number), std::uint32_t(program.ops.size())});
    }
    program.files.push_back(module.functions[number].file);
    program.texts.push_back(module.functions[number].text);
    keep_counts(functions[i]);
    const std::size_t first = program.ops.size();
    emitter.add(functions[i], i);
    add_source_lines(module.functions[number], first, program);
  }
  emitter.finish();
  std::sort(program.functions.begin(), program.functions.end(),
            [](const auto& a, const auto& b) { return a.address < b.address; });
}

}  // namespace simtlm::lower
