// Turns one PTX function into blocks of instructions, one PTX instruction at a time.
#pragma once

#include "builder.hpp"
#include "layout.hpp"
#include "translate/modifiers.hpp"

namespace simtlm::lower {

struct Context {
  const ptx::Module& module;
  const Options& options;
  const CallGraph& calls;
  const Layout& layout;
  Builder& builder;
  std::vector<std::string>* problems;  // takes the errors of instructions; if null, they throw
};

struct Address {
  Space space = Space::generic;
  Value base;
  std::int32_t offset = 0;
};

Width width_of(ptx::Type type);
bool is_signed(ptx::Type type);

class Translator {
 public:
  Translator(const Context& context, std::uint32_t number);

  Function run();

  // The rest serves the opcodes' translations.

  const Context& context() const { return context_; }
  Builder& builder() const { return context_.builder; }
  const ptx::Function& syntax() const { return syntax_; }
  std::uint32_t number() const { return function_.number; }
  const ptx::Instruction& instruction() const { return *instruction_; }
  Modifiers& modifiers() { return modifiers_; }

  // `why` follows the instruction's name.
  [[noreturn]] void fail(const std::string& why) const;
  [[noreturn]] void fail(const ptx::Operand& operand, const std::string& why) const;
  [[noreturn]] void refuse(const std::string& why) const;  // valid PTX that cannot run
  unsigned need_one(Modifiers::Words choices);
  ptx::Type need_type();
  void need_operands(std::size_t least, std::size_t most) const;
  void need_operands(std::size_t count) const { need_operands(count, count); }
  const ptx::Operand& operand(std::size_t index) const;
  std::uint64_t integer(const ptx::Operand& operand) const;
  // A vector's `count` elements; for a count of one, also a scalar.
  std::vector<const ptx::Operand*> elements(const ptx::Operand& operand, std::size_t count) const;

  // Operands, in the storage that the type has. These may add conversions round the instruction.
  Value source(const ptx::Operand& operand, ptx::Type type);
  Value result(const ptx::Operand& operand, ptx::Type type);
  std::vector<Value> values(const ptx::Operand& operand, std::size_t count, ptx::Type type,
                            bool results);
  // A register as it is declared, or nothing for any other operand.
  std::optional<Value> register_of(const ptx::Operand& operand) const;
  // A 128-bit register, or a vector of two, as two wide values.
  std::vector<Value> halves(const ptx::Operand& operand, bool results);
  Value carry_flag();
  Value special(const std::string& name, ptx::Position position = {});
  // What [operand] names in `space`. A variable's own space overrides the generic one.
  Address address(const ptx::Operand& operand, Space space);
  Value resolve(const Address& address, Width width);  // base plus offset
  Address address_of(const ptx::Variable& variable);
  Address address_in_frame(std::int32_t offset) const { return {Space::local, frame_, offset}; }
  Value resize(Value value, Width width, bool sign_extend = false);

  Value literal(std::uint64_t bits, Width width = Width::narrow) const {
    return builder().literal(bits, width);
  }
  Value temporary(Width width) { return function_.new_register(width); }

  Instruction& emit(Instruction instruction);  // under the PTX instruction's guard
  Instruction& emit_always(Instruction instruction);
  // Computes a temporary.
  Value derive(const std::string& spelling, Width width, std::vector<Value> sources);

  // These end the block.
  void emit_branch(Instruction branch, const std::vector<ptx::Symbol>& labels);
  void emit_return();
  void emit_ending(isa::Performer performer);

 private:
  void split_into_blocks();
  void translate(const ptx::Instruction& instruction);
  void check_units(const Instruction& instruction) const;
  Value symbol_value(const ptx::Operand& operand, Width width);
  Value encode_literal(const ptx::Operand& operand, ptx::Type type) const;
  void emit_prologue();
  void emit_epilogue();
  void move_register_values(const std::vector<ptx::Symbol>& symbols, std::int32_t& slot,
                            std::optional<isa::AccessKind> kind);
  Block& block() { return function_.blocks[block_]; }

  const Context& context_;
  const ptx::Function& syntax_;
  Function function_;
  std::vector<std::uint32_t> block_of_;  // for each PTX instruction, and for the end
  std::uint32_t block_ = 0;
  std::uint32_t line_ = 0;
  const ptx::Instruction* instruction_ = nullptr;
  Modifiers modifiers_;
  std::vector<Instruction> afterwards_;  // conversions of the instruction's results
  std::optional<Value> carry_;
  std::map<std::uint32_t, Value> upper_halves_;
  Value frame_;
  Value caller_stack_;
};

}  // namespace simtlm::lower
