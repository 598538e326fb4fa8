// Reads instructions and resolves the names in their operands.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "lexer.hpp"
#include "scopes.hpp"
#include "simtlm/ptx/syntax.hpp"

namespace simtlm::ptx {

class InstructionParser {
 public:
  InstructionParser(Lexer& lexer, Scopes& scopes, std::vector<Register>& registers)
      : lexer_(lexer), scopes_(scopes), registers_(registers) {}

  Operand parse_guard();  // after the '@'

  // Reads from after the opcode up to and including the semicolon.
  void parse(const Token& opcode, Instruction& instruction);

 private:
  Operand parse_operand();
  Operand parse_single();
  Operand parse_group(Operand::Kind kind, std::string_view close);
  Operand parse_address();
  Operand parse_prefixed();
  Operand parse_named();
  void parse_register(const Meaning& meaning, Operand& operand);
  void parse_variable(const Meaning& meaning, Operand& operand);
  bool at_name() const;

  Lexer& lexer_;
  Scopes& scopes_;
  std::vector<Register>& registers_;
  std::string_view opcode_;
  bool in_address_ = false;

  // Gathered here first, so that each instruction's own vectors are allocated once.
  std::vector<std::string_view> modifiers_;
  std::vector<Operand> operands_;
};

}  // namespace simtlm::ptx
