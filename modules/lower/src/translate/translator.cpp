#include "translate/translator.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "translate/opcodes.hpp"

namespace simtlm::lower {
namespace {

bool ends_block(const ptx::Instruction& instruction) {
  constexpr std::array<std::string_view, 6> kOpcodes = {"bra",  "brx",  "ret",
                                                        "exit", "trap", "call"};
  return std::find(kOpcodes.begin(), kOpcodes.end(), instruction.opcode) != kOpcodes.end();
}

}  // namespace

Translator::Translator(const Context& context, std::uint32_t number)
    : context_(context), syntax_(context.module.functions[number]), line_(syntax_.position.line) {
  function_.number = number;
  for (const ptx::Register& reg : syntax_.registers) function_.new_register(width_of(reg.type));
}

Function Translator::run() {
  split_into_blocks();
  emit_prologue();
  for (std::size_t i = 0; i < syntax_.body.size(); ++i) {
    block_ = block_of_[i];
    block().line = line_ = syntax_.body[i].position.line;
    ++block().ptx_instructions;
    try {
      translate(syntax_.body[i]);
    } catch (const InputError& error) {
      if (context_.problems == nullptr) throw;
      context_.problems->emplace_back(error.what());
    }
  }
  instruction_ = nullptr;
  block_ = block_of_.back();
  emit_epilogue();
  block().falls_through = false;
  return std::move(function_);
}

// The prologue and the epilogue have blocks of their own.
void Translator::split_into_blocks() {
  const std::vector<ptx::Instruction>& body = syntax_.body;
  std::vector<bool> leads(body.size() + 1);
  leads.front() = leads.back() = true;
  const auto note_label = [&](const ptx::Symbol& symbol) {
    if (symbol.kind == ptx::Symbol::Kind::label)
      leads[syntax_.labels[symbol.index].instruction] = true;
  };
  for (const ptx::TargetList& list : syntax_.target_lists) {
    std::for_each(list.targets.begin(), list.targets.end(), note_label);
  }
  for (std::size_t i = 0; i < body.size(); ++i) {
    if (!ends_block(body[i])) continue;
    leads[i + 1] = true;
    for (const ptx::Operand& operand : body[i].operands) for_each_symbol(operand, note_label);
  }
  std::uint32_t blocks = 0;
  for (const bool leader : leads) block_of_.push_back(blocks += leader ? 1 : 0);
  function_.blocks.resize(blocks + 1);
  function_.blocks.front().line = line_;
  const auto pragmas = syntax_.directives.find("nounroll");
  if (pragmas == syntax_.directives.end()) return;
  for (std::uint32_t place : pragmas->second) function_.blocks[block_of_[place]].may_unroll = false;
}

void Translator::translate(const ptx::Instruction& instruction) {
  instruction_ = &instruction;
  modifiers_ = Modifiers(instruction);
  afterwards_.clear();
  translate_opcode(*this);
  if (!modifiers_.left().empty()) {
    refuse(fmt::format("has the modifier .{}, which is unknown or unsupported here",
                       modifiers_.left().front()));
  }
  for (Instruction& conversion : afterwards_) emit(std::move(conversion));
}

void Translator::fail(const std::string& why) const {
  throw InputError(syntax_.place(instruction_->position), instruction_->spelling() + " " + why);
}

void Translator::fail(const ptx::Operand& operand, const std::string& why) const {
  throw InputError(syntax_.place(operand.position), instruction_->spelling() + " " + why);
}

void Translator::refuse(const std::string& why) const {
  throw Unsupported(syntax_.place(instruction_->position), instruction_->spelling() + " " + why);
}

unsigned Translator::need_one(Modifiers::Words choices) {
  if (const std::optional<unsigned> choice = modifiers_.take_one(choices)) return *choice;
  std::string list;
  for (std::string_view word : choices)
    list += fmt::format("{}.{}", list.empty() ? "" : ", ", word);
  fail((choices.size() > 1 ? "needs one of " : "needs ") + list);
}

ptx::Type Translator::need_type() {
  const std::optional<ptx::Type> type = modifiers_.take_type();
  if (!type) fail("needs a type");
  return *type;
}

void Translator::need_operands(std::size_t least, std::size_t most) const {
  const std::size_t count = instruction_->operands.size();
  if (count >= least && count <= most) return;
  fail(least == most ? fmt::format("takes {} operands, not {}", least, count)
                     : fmt::format("takes {} to {} operands, not {}", least, most, count));
}

Instruction& Translator::emit(Instruction instruction) {
  if (const std::optional<ptx::Operand>& guard = instruction_->guard) {
    instruction.guard = register_of(*guard);
    instruction.guard_inverted = guard->inverted;
    if (!instruction.guard || instruction.guard->width != Width::predicate) {
      fail(*guard, "needs a predicate register as its guard");
    }
  }
  return emit_always(std::move(instruction));
}

Instruction& Translator::emit_always(Instruction instruction) {
  if (instruction_ != nullptr) check_units(instruction);
  instruction.line = line_;
  return block().code.emplace_back(std::move(instruction));
}

void Translator::check_units(const Instruction& instruction) const {
  for (const Unit unit : context_.options.missing_units) {
    const auto uses = [&](const Cost& cost) { return cost.unit == unit; };
    if (instruction.op.unit == unit ||
        std::any_of(instruction.costs.begin(), instruction.costs.end(), uses)) {
      refuse(fmt::format("needs a {} unit, which this platform lacks",
                         isa::kUnitNames[static_cast<unsigned>(unit)]));
    }
  }
}

Value Translator::derive(const std::string& spelling, Width width, std::vector<Value> sources) {
  const Value value = temporary(width);
  emit_always(builder().compute(spelling, value, std::move(sources)));
  return value;
}

void Translator::emit_branch(Instruction branch, const std::vector<ptx::Symbol>& labels) {
  for (const ptx::Symbol& label : labels) {
    if (label.kind != ptx::Symbol::Kind::label) fail("can only go to a label");
    block().targets.push_back(block_of_[syntax_.labels[label.index].instruction]);
  }
  block().falls_through = emit(std::move(branch)).guard.has_value();
}

// A function has one way out, where its lanes can meet.
void Translator::emit_return() {
  if (syntax_.is_kernel) return emit_ending(isa::exit_threads);
  if (instruction_ == &syntax_.body.back()) return;
  block().targets = {block_of_.back()};
  block().falls_through =
      emit(Builder::perform(isa::branch, Unit::branch, order::kFence)).guard.has_value();
}

void Translator::emit_ending(isa::Performer performer) {
  block().falls_through =
      emit(Builder::perform(performer, Unit::branch, order::kFence)).guard.has_value();
}

}  // namespace simtlm::lower
