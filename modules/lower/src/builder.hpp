#pragma once

#include <map>
#include <string>
#include <tuple>

#include "ir.hpp"

namespace simtlm::lower {

// Makes instructions, and keeps the program's tables that they refer to.
class Builder {
 public:
  Builder(isa::Program& program, isa::HostVectors vectors, unsigned architecture)
      : program_(program), vectors_(vectors), architecture_(architecture) {}

  const isa::Program& program() const { return program_; }
  unsigned architecture() const { return architecture_; }

  Value constant(const isa::Constant& constant);
  Value literal(std::uint64_t bits, Width width = Width::narrow);
  std::optional<std::uint64_t> literal_of(const Value& value) const;
  std::uint32_t atomic_number(AtomicFunction function);
  std::uint32_t add_product(const isa::MatrixProduct& product) {
    program_.products.push_back(product);
    return program_.products.size() - 1;
  }

  // An instruction of the arithmetic table, such as "mad.wide.s32".
  Instruction compute(const std::string& spelling, Value result, std::vector<Value> sources);
  Instruction move(Value result, Value source);

  Instruction from(const isa::Arithmetic& arithmetic, const std::string& spelling);
  // For Instruction::operation.
  std::uint32_t operation_number(const std::string& spelling) {
    return operations_.try_emplace(spelling, operations_.size() + 1).first->second;
  }

  static Instruction perform(isa::Performer performer, Unit unit, Order order,
                             std::vector<Value> results = {}, std::vector<Value> sources = {});
  // `mode` needs only its element size, kind and options. For a load, `values` are the results.
  static Instruction access(Space space, isa::MemoryMode mode, Value address, std::int32_t offset,
                            std::vector<Value> values);
  // One whole register to or from local memory.
  static Instruction access_local(isa::AccessKind kind, Value address, std::int32_t offset,
                                  Value value, bool untimed);

 private:
  isa::Program& program_;
  isa::HostVectors vectors_;
  unsigned architecture_;
  std::map<std::string, std::uint32_t> operations_;
  std::map<std::tuple<std::uint64_t, isa::Constant::Source, Width, unsigned, bool>, std::uint32_t>
      constants_;
  std::map<std::string, Instruction> decoded_;
};

isa::MemoryMode memory_mode(isa::AccessKind kind, unsigned element_bytes);

}  // namespace simtlm::lower
