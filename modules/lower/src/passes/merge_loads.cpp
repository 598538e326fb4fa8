#include <algorithm>
#include <map>

#include "liveness.hpp"
#include "passes/passes.hpp"
#include "simtlm/base/bits.hpp"

namespace simtlm::lower {
namespace {

constexpr unsigned kModulus = isa::kMaxLaneBytes;

// The set of remainders, modulo 16, that a value may have.
using Residues = std::uint16_t;
constexpr Residues kAnyResidue = 0xFFFF;

template <typename Operation>
Residues combine(Residues left, Residues right, Operation operation) {
  Residues result = 0;
  for (unsigned a : SetBits(left)) {
    for (unsigned b : SetBits(right)) result |= bit(operation(a, b) % kModulus);
  }
  return result;
}

// What every write to a register may leave in its low bits.
class Alignments {
 public:
  Alignments(const Function& function, const Builder& builder)
      : builder_(builder), residues_(function.registers.size()) {
    constexpr unsigned kMostRounds = 64;
    unsigned rounds = 0;
    while (rounds < kMostRounds && widen(function)) ++rounds;
    if (rounds == kMostRounds) std::fill(residues_.begin(), residues_.end(), kAnyResidue);
  }

  bool is_aligned(const Value& base, std::int32_t offset, unsigned bytes) const {
    return combine(of(base), 1, [&](unsigned a, unsigned) { return (a + offset) % bytes; }) == 1;
  }

 private:
  bool widen(const Function& function) {
    bool changed = false;
    for (const Block& block : function.blocks) {
      for (const Instruction& instruction : block.code) {
        instruction.for_each_write([&](std::uint32_t reg) {
          if (residues_[reg] == kAnyResidue) return;
          const Residues wider = residues_[reg] | of(instruction);
          changed |= wider != residues_[reg];
          residues_[reg] = wider;
        });
      }
    }
    return changed;
  }

  Residues of(const Value& value) const {
    if (value.is_register()) return residues_[value.index];
    const std::optional<std::uint64_t> bits = builder_.literal_of(value);
    return bits ? bit(*bits % kModulus) : kAnyResidue;
  }

  Residues of(const Instruction& instruction) const {
    const auto source = [&](unsigned index) { return of(instruction.sources[index]); };
    switch (instruction.shape) {
      case Shape::move:
      case Shape::widen_signed:
      case Shape::widen_unsigned:
        return source(0);
      case Shape::add:
        return combine(source(0), source(1), std::plus());
      case Shape::subtract:
        return combine(source(0), source(1), std::minus());
      case Shape::bit_and:
        return combine(source(0), source(1), std::bit_and());
      case Shape::multiply:
      case Shape::multiply_wide_signed:
      case Shape::multiply_wide_unsigned:
        return combine(source(0), source(1), std::multiplies());
      case Shape::multiply_add:
      case Shape::shift_add:
        return combine(combine(source(0), source(1), std::multiplies()), source(2), std::plus());
      case Shape::shift_left:
        if (const std::optional<std::uint64_t> count =
                builder_.literal_of(instruction.sources[1])) {
          return combine(source(0), bit(*count < 4 ? bit(*count) : 0), std::multiplies());
        }
        return kAnyResidue;
      default:
        return kAnyResidue;
    }
  }

  const Builder& builder_;
  std::vector<Residues> residues_;
};

// Loads of one size from one base, by their offset, with nothing between that could change them.
using Run = std::map<std::int32_t, Instruction*>;

// The first of the loads takes the results of all. The others are left with none.
void merge(const Run& run, const Alignments& alignments, unsigned bytes) {
  for (const auto& [offset, load] : run) {
    const unsigned element = load->memory().element_bytes;
    std::vector<Instruction*> parts;
    for (unsigned step = 0; step < bytes; step += element) {
      const auto part = run.find(offset + step);
      if (part == run.end() || part->second->results.size() != 1) break;
      parts.push_back(part->second);
    }
    if (parts.size() < 2 || parts.size() * element != bytes ||
        !alignments.is_aligned(load->sources[0], offset, bytes)) {
      continue;
    }
    std::vector<Value> results;
    for (Instruction* part : parts) {
      results.push_back(part->results[0]);
      part->results.clear();
    }
    Instruction& first = **std::min_element(parts.begin(), parts.end());
    isa::MemoryMode mode = first.memory();
    mode.elements = results.size();
    first.op.mode = isa::pack(mode);
    first.op.offset = offset;
    first.results = std::move(results);
  }
}

bool may_merge(const Instruction& instruction) {
  if (instruction.shape != Shape::access || instruction.guard) return false;
  // At a fixed address a constant is an operand, and no load.
  if (instruction.space == Space::constant) return instruction.memory().untimed == 0;
  return instruction.space == Space::shared && instruction.order == order::kReads;
}

void merge_in_block(Block& block, const Alignments& alignments, const std::vector<bool>& single) {
  // By the base's kind and index, whether the values are wide, and whether they are shared.
  std::map<std::tuple<Value::Kind, std::uint32_t, bool, bool>, Run> runs;
  const auto close = [&](auto first, auto last) {
    for (auto run = first; run != last; ++run) {
      if (std::get<3>(run->first)) merge(run->second, alignments, 16);
      merge(run->second, alignments, 8);  // the widest load of constants
    }
    runs.erase(first, last);
  };
  for (Instruction& instruction : block.code) {
    const bool may_alias =
        instruction.space == Space::shared || instruction.space == Space::generic;
    if (instruction.has_effects() && may_alias) close(runs.begin(), runs.end());
    const std::vector<Value> results = instruction.results;
    if (may_merge(instruction) && results.size() == 1 && single[results[0].index]) {
      const bool wide = results[0].width == Width::wide;
      const Value& base = instruction.sources[0];
      if (instruction.memory().element_bytes == (wide ? 8 : 4)) {
        runs[{base.kind, base.index, wide, instruction.space == Space::shared}].emplace(
            instruction.op.offset, &instruction);
      }
    }
    for (const Value& result : results) {
      close(runs.lower_bound({result.kind, result.index, false, false}),
            runs.upper_bound({result.kind, result.index, true, true}));
    }
  }
  close(runs.begin(), runs.end());
  const auto is_merged = [](const Instruction& i) { return may_merge(i) && i.results.empty(); };
  block.code.erase(std::remove_if(block.code.begin(), block.code.end(), is_merged),
                   block.code.end());
}

}  // namespace

void merge_loads(Function& function, const Builder& builder) {
  const auto has_candidates = [](const Block& block) {
    return std::count_if(block.code.begin(), block.code.end(), may_merge) > 1;
  };
  if (std::none_of(function.blocks.begin(), function.blocks.end(), has_candidates)) return;
  const Alignments alignments(function, builder);
  const std::vector<bool> single = find_single_assignments(function);
  for (Block& block : function.blocks) merge_in_block(block, alignments, single);
}

}  // namespace simtlm::lower
