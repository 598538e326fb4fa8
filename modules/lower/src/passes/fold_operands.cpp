#include <algorithm>

#include "passes/definitions.hpp"
#include "passes/passes.hpp"

namespace simtlm::lower {
namespace {

// The hardware's address offsets have 24 bits.
constexpr std::int64_t kLargestOffset = (1 << 23) - 1;
// Bounds each search back through definitions, so that long chains cost no more than short ones.
constexpr unsigned kLongestChain = 16;

Value original(const Definitions& definitions, Value value) {
  for (unsigned n = 0; n < kLongestChain; ++n) {
    const Instruction* definition = definitions.of(value);
    if (definition == nullptr || definition->shape != Shape::move) break;
    value = definition->sources[0];
  }
  return value;
}

void forward_copies(const Definitions& definitions, Instruction& instruction) {
  for (Value& source : instruction.sources) source = original(definitions, source);
  if (!instruction.guard) return;
  const Value guard = original(definitions, *instruction.guard);
  if (guard.is_register()) instruction.guard = guard;
  const Instruction* negation = definitions.of(guard);
  if (negation != nullptr && negation->shape == Shape::predicate_not &&
      negation->sources[0].is_register()) {
    instruction.guard = negation->sources[0];
    instruction.guard_inverted = !instruction.guard_inverted;
  }
}

// Puts a sum's literal second, adds it to that of the sum before, and drops it if it is zero.
void fold_sum(const Definitions& definitions, Builder& builder, Instruction& sum) {
  std::vector<Value>& terms = sum.sources;
  if (builder.literal_of(terms[0])) std::swap(terms[0], terms[1]);
  const std::optional<std::uint64_t> bits = builder.literal_of(terms[1]);
  if (!bits) return;
  const Instruction* before = definitions.of(terms[0]);
  if (before != nullptr && before->shape == Shape::add) {
    if (const std::optional<std::uint64_t> more = builder.literal_of(before->sources[1])) {
      terms = {before->sources[0], builder.literal(*bits + *more, terms[1].width)};
    }
  }
  if (builder.literal_of(terms[1]) == 0U) replace(sum, builder.move(sum.results[0], terms[0]));
}

// A product of two literals leaves only the addition.
void fold_product(Builder& builder, Instruction& instruction) {
  const std::optional<std::uint64_t> left = builder.literal_of(instruction.sources[0]);
  const std::optional<std::uint64_t> right = builder.literal_of(instruction.sources[1]);
  if (!left || !right) return;
  const Value result = instruction.results[0];
  replace(instruction,
          builder.compute(result.width == Width::wide ? "add.s64" : "add.s32", result,
                          {instruction.sources[2], builder.literal(*left * *right, result.width)}));
}

bool fold_offset(const Definitions& definitions, const Builder& builder, Instruction& access) {
  const Instruction* sum = definitions.of(access.sources[0]);
  if (sum == nullptr || sum->shape != Shape::add) return false;
  for (unsigned side = 0; side < 2; ++side) {
    const std::optional<std::uint64_t> bits = builder.literal_of(sum->sources[side]);
    if (!bits) continue;
    const bool wide = access.sources[0].width == Width::wide;
    const auto offset = std::int64_t((wide ? *bits : std::int32_t(*bits)) + access.op.offset);
    if (offset > kLargestOffset || offset < -kLargestOffset) continue;
    access.op.offset = offset;
    access.sources[0] = sum->sources[1 - side];
    return true;
  }
  return false;
}

// A load from a fixed place among the parameters or constant variables becomes an operand.
void fold_constant_load(Builder& builder, Instruction& load) {
  const isa::MemoryMode mode = load.memory();
  const std::optional<std::uint64_t> base = builder.literal_of(load.sources[0]);
  if (!base || load.results.size() != 1) return;
  const std::uint64_t address = std::uint32_t(*base + load.op.offset);
  const isa::Program& program = builder.program();
  if (address % mode.bytes() != 0 ||
      address + mode.bytes() > program.parameter_address + program.parameter_bytes) {
    return;
  }
  const Value result = load.results[0];
  const Value constant = builder.constant({address, isa::Constant::Source::memory, result.width,
                                           std::uint8_t(mode.bytes()), mode.sign_extends != 0});
  replace(load, builder.move(result, constant));
}

// Runs the instruction's own handler, so that folding cannot change a result.
void fold_literals(Builder& builder, Instruction& instruction) {
  constexpr unsigned kMostOperands = 5;
  if (instruction.op.compute == nullptr || instruction.shape == Shape::move ||
      instruction.results.size() != 1 || instruction.sources.size() >= kMostOperands ||
      !std::all_of(instruction.sources.begin(), instruction.sources.end(),
                   [&](const Value& source) { return builder.literal_of(source).has_value(); })) {
    return;
  }
  isa::AlignedBytes storage;
  constexpr std::uint32_t kSlotBytes = storage_bytes(Width::wide);
  storage.grow_to(kMostOperands * kSlotBytes);
  std::array<isa::Operand, kMostOperands> operands{};
  for (std::uint32_t i = 0; i < instruction.sources.size(); ++i) {
    const Value& source = instruction.sources[i];
    const std::uint64_t bits = builder.literal_of(source).value_or(0);
    const std::uint64_t lane = source.width == Width::predicate ? bits != 0 : bits;
    operands[i + 1].offset = (i + 1) * kSlotBytes;
    std::memcpy(storage.data() + operands[i + 1].offset, &lane, sizeof lane);
  }
  isa::MicroOp op = instruction.op;
  op.operands = operands.data();
  op.compute(op, isa::Frame(storage.data(), nullptr), 1);
  std::uint64_t bits = 0;
  std::memcpy(&bits, storage.data(), sizeof bits);
  const Value result = instruction.results[0];
  replace(instruction, builder.move(result, builder.literal(bits, result.width)));
}

}  // namespace

void fold_operands(Function& function, Builder& builder) {
  Definitions definitions(function);
  definitions.walk([&](Instruction& instruction) {
    forward_copies(definitions, instruction);
    fold_literals(builder, instruction);
    if (instruction.shape == Shape::multiply_add) fold_product(builder, instruction);
    if (instruction.shape == Shape::add) fold_sum(definitions, builder, instruction);
    if (instruction.shape != Shape::access) return;
    unsigned folded = 0;
    while (folded < kLongestChain && fold_offset(definitions, builder, instruction)) ++folded;
    if (instruction.space == Space::constant) fold_constant_load(builder, instruction);
  });
}

}  // namespace simtlm::lower
