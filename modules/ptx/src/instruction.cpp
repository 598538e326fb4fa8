#include "instruction.hpp"

#include <iterator>
#include <utility>

#include "constant.hpp"

namespace simtlm::ptx {
namespace {

using Kind = Operand::Kind;

Operand make(Kind kind, Position position) {
  Operand operand;
  operand.kind = kind;
  operand.position = position;
  return operand;
}

Operand immediate(Constant value, Position position) {
  const Kind real = value.kind == Constant::Kind::f32 ? Kind::f32 : Kind::f64;
  Operand operand = make(value.is_integer() ? Kind::integer : real, position);
  operand.bits = value.bits;
  return operand;
}

// The offset moves from the base to the address.
Operand address_of(Operand base, Position position) {
  Operand address = make(Kind::address, position);
  address.bits = std::exchange(base.bits, 0);
  if (base.kind != Kind::integer) address.elements.push_back(std::move(base));
  return address;
}

// The lane that .x to .w, or .r to .a, names; npos for any other word.
std::size_t lane_named(std::string_view word) {
  const std::size_t at = word.size() == 1 ? std::string_view("xyzwrgba").find(word) : word.npos;
  return at == word.npos ? at : at % 4;
}

// The bytes or half-words that a video instruction picks: b0, b3210, h1, h10.
bool is_selector(std::string_view word) {
  const bool bytes = word[0] == 'b';
  return (bytes || word[0] == 'h') && word.size() >= 2 && word.size() <= (bytes ? 5 : 3) &&
         word.find_first_not_of(bytes ? "01234567" : "0123", 1) == word.npos;
}

}  // namespace

Operand InstructionParser::parse_guard() {
  const bool inverted = lexer_.accept("!");
  const Token name = lexer_.expect(Token::Kind::name, "a predicate");
  const std::optional<Meaning> meaning = scopes_.use(name.text, registers_);
  if (!meaning) lexer_.fail(name.position, quoted(name.text) + " is not declared");
  if (meaning->symbol.kind != Symbol::Kind::reg || meaning->lanes != 1 ||
      registers_[meaning->symbol.index].type != Type::pred) {
    lexer_.fail(name.position, quoted(name.text) + " is not a predicate");
  }
  Operand guard = make(Kind::symbol, name.position);
  guard.symbol = meaning->symbol;
  guard.inverted = inverted;
  return guard;
}

void InstructionParser::parse(const Token& opcode, Instruction& instruction) {
  opcode_ = opcode.text;
  instruction.opcode = opcode.text;
  instruction.position = opcode.position;

  modifiers_.clear();
  while (lexer_.at(Token::Kind::dotted)) modifiers_.push_back(lexer_.take().undotted());
  instruction.modifiers = std::vector<std::string>(modifiers_.begin(), modifiers_.end());
  if (lexer_.accept(";")) return;

  operands_.clear();
  do {
    operands_.push_back(parse_operand());
  } while (lexer_.accept(","));
  if (!lexer_.accept(";")) lexer_.fail_expecting("',' or ';'");
  instruction.operands.assign(std::make_move_iterator(operands_.begin()),
                              std::make_move_iterator(operands_.end()));
}

Operand InstructionParser::parse_operand() {
  Operand operand = parse_single();
  if (lexer_.accept("|")) {
    Operand pair = make(Kind::pair, operand.position);
    pair.elements.push_back(std::move(operand));
    pair.elements.push_back(parse_single());
    operand = std::move(pair);
  }
  return operand;
}

bool InstructionParser::at_name() const {
  return lexer_.at(Token::Kind::name) && !lexer_.at(kWarpSizeName);
}

Operand InstructionParser::parse_single() {
  const Position position = lexer_.peek().position;
  if (at_name()) return parse_named();
  if (lexer_.at("[")) return parse_address();
  if (lexer_.at("{")) return parse_group(Kind::vector, "}");
  if (lexer_.at("(") && opcode_ == "call") return parse_group(Kind::list, ")");
  if (lexer_.at("!") || lexer_.at("-")) return parse_prefixed();
  return immediate(parse_constant(lexer_), position);
}

Operand InstructionParser::parse_group(Kind kind, std::string_view close) {
  const Lexer::Nesting nesting(lexer_);
  Operand group = make(kind, lexer_.take().position);
  if (kind == Kind::list && lexer_.accept(close)) return group;
  do {
    Operand element = parse_single();
    if (kind == Kind::list && element.kind == Kind::vector) {
      // A vector register is passed as its scalars, just as the callee declares it.
      for (Operand& scalar : element.elements) group.elements.push_back(std::move(scalar));
    } else {
      group.elements.push_back(std::move(element));
    }
  } while (lexer_.accept(","));
  lexer_.expect(close);
  return group;
}

Operand InstructionParser::parse_address() {
  if (in_address_) lexer_.fail(lexer_.peek().position, "an address cannot hold another");
  const Position position = lexer_.take().position;
  in_address_ = true;
  Operand base = parse_single();
  if ((base.kind != Kind::symbol && base.kind != Kind::integer) || base.negated || base.inverted) {
    lexer_.fail(base.position, "an address is a register, a variable or an integer");
  }
  base.bits += parse_offset(lexer_);
  Operand address = address_of(std::move(base), position);
  while (!address.elements.empty() && lexer_.accept(",")) {
    address.elements.push_back(parse_single());
  }
  in_address_ = false;
  lexer_.expect("]");
  lexer_.accept(".unified");
  return address;
}

Operand InstructionParser::parse_prefixed() {
  const Token prefix = lexer_.take();
  if (!at_name()) return immediate(parse_constant_after(lexer_, prefix), prefix.position);
  Operand operand = parse_named();
  (prefix.text == "!" ? operand.inverted : operand.negated) = true;
  return operand;
}

Operand InstructionParser::parse_named() {
  const Token name = lexer_.take();
  Operand operand = make(name.text == "_" ? Kind::sink : Kind::symbol, name.position);
  if (operand.kind == Kind::sink) return operand;
  const std::optional<Meaning> meaning = scopes_.use(name.text, registers_);
  if (meaning && meaning->symbol.kind == Symbol::Kind::reg) {
    parse_register(*meaning, operand);
    if (!in_address_ && lexer_.at("+")) {
      throw Unsupported(lexer_.place(name.position),
                        "a register with an offset is supported only in an address");
    }
  } else if (opcode_ == "bra" ||
             (meaning ? meaning->symbol.kind == Symbol::Kind::label : name.text[0] != '%')) {
    operand.symbol = scopes_.refer_to_label(name);
    if (!meaning && (in_address_ || lexer_.at("+") || lexer_.at("["))) {  // it can be no label
      lexer_.fail(name.position, quoted(name.text) + " is not declared");
    }
  } else if (meaning) {
    parse_variable(*meaning, operand);
  } else {
    operand.name = name.text;
    if (lexer_.at(Token::Kind::dotted)) operand.name += lexer_.take().text;
  }
  return operand;
}

void InstructionParser::parse_register(const Meaning& meaning, Operand& operand) {
  operand.symbol = meaning.symbol;
  if (lexer_.at(Token::Kind::dotted)) {
    const Token suffix = lexer_.take();
    const std::size_t lane = lane_named(suffix.undotted());
    if (meaning.lanes > 1 && lane < meaning.lanes) {
      operand.symbol.index += lane;
    } else if (meaning.lanes == 1 && is_selector(suffix.undotted())) {
      operand.name = suffix.undotted();
    } else {
      lexer_.fail(suffix.position, "this register has no part " + quoted(suffix.text));
    }
  } else if (meaning.lanes > 1) {
    operand.elements = std::vector<Operand>(meaning.lanes, operand);
    for (unsigned lane = 0; lane < meaning.lanes; ++lane) {
      operand.elements[lane].symbol.index += lane;
    }
    operand.kind = Kind::vector;
    operand.symbol = {};
  }
}

void InstructionParser::parse_variable(const Meaning& meaning, Operand& operand) {
  operand.symbol = meaning.symbol;
  if (!lexer_.accept("[")) {
    operand.bits = parse_offset(lexer_);
    return;
  }
  if (at_name()) {
    throw Unsupported(lexer_.place(lexer_.peek().position),
                      "a register as an array index is not supported");
  }
  operand.bits = parse_integer(lexer_) * meaning.element_bytes;
  lexer_.expect("]");
  // An element stands for its address in mov and cvta, and for the memory itself elsewhere.
  if (!in_address_ && opcode_ != "mov" && opcode_ != "cvta") {
    const Position position = operand.position;
    operand = address_of(std::move(operand), position);
  }
}

}  // namespace simtlm::ptx
