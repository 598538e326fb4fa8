#include "arithmetic/shape.hpp"

#include "arithmetic/spelling.hpp"

namespace simtlm::isa::arithmetic {
namespace {

using Kind = ptx::Operand::Kind;
using ptx::Type;

// T and S are the instruction's first and second types, and W is twice as wide as T.
Type resolve(std::string_view name, Mode mode) {
  if (name == "T") return mode.type(0);
  if (name == "S") return mode.type(1);
  if (name == "W") return Type(unsigned(mode.type(0)) + 1);
  return ptx::type_named(name).value_or(Type::b32);
}

Storage storage_of(Type type) {
  if (type == Type::pred) return Storage::predicate;
  return ptx::bytes_of(type) > 4 ? Storage::wide : Storage::narrow;
}

bool is_register(const ptx::Operand& operand) {
  return operand.kind == Kind::symbol && operand.symbol.kind == ptx::Symbol::Kind::reg;
}

bool fits(Type declared, Type wanted, bool may_be_wider) {
  if (declared == Type::pred || wanted == Type::pred) return declared == wanted;
  const unsigned has = ptx::bytes_of(declared), needs = ptx::bytes_of(wanted);
  return has == needs || (may_be_wider && has > needs && has <= 8 && !is_float(declared));
}

std::string dotted(Type type) { return "." + std::string(ptx::name_of(type)); }

}  // namespace

Shape::Shape(const Form& form) {
  bool is_result = true;
  std::size_t slot = 0;
  for (const std::string_view word : split(form.operands, " ")) {
    if (word == "=") {
      is_result = false;
      continue;
    }
    const auto has = [&](char mark) { return word.find(mark) != std::string_view::npos; };
    Group group{has('{')   ? Kind::vector
                : has('|') ? Kind::pair
                           : Kind::symbol,
                {},
                is_result,
                word == "carry"};
    for (const std::string_view type : split(word, "{,}|+.-#")) {
      group.scalars.push_back({type, storage_at(form.handlers.signature, slot++), has('+'),
                               has('.'), has('-'), has('#')});
    }
    operand_count_ += group.is_carry ? 0 : 1;
    groups_.push_back(std::move(group));
  }
}

std::optional<Mismatch> Shape::bind(const Site& site, Mode mode, Arithmetic& bound) const {
  const auto& operands = site.instruction.operands;
  if (operands.size() != operand_count_) {
    return Mismatch{0, "takes " + std::to_string(operand_count_) + " operands, not " +
                           std::to_string(operands.size())};
  }
  std::size_t number = 0;
  for (const Group& group : groups_) {
    if (group.is_carry) {
      (group.is_result ? bound.results : bound.sources).push_back({nullptr, Type::pred});
      continue;
    }
    const ptx::Operand& operand = operands[number++];
    std::string complaint = check_structure(group, operand);
    const bool structured = complaint.empty();
    for (std::size_t i = 0; i < group.scalars.size() && complaint.empty(); ++i) {
      complaint = bind_scalar(site, mode, group.scalars[i], group.is_result,
                              group.kind == Kind::symbol ? operand : operand.elements[i], bound);
    }
    if (!complaint.empty()) {
      return Mismatch{2 * number + (structured ? 1 : 0),
                      "needs operand " + std::to_string(number) + " to be " + complaint};
    }
  }
  // A form whose handler stores its operands otherwise is for registers of another width.
  std::size_t slot = 0;
  for (const Group& group : groups_) {
    for (const Scalar& scalar : group.scalars) {
      const auto& use =
          group.is_result ? bound.results[slot] : bound.sources[slot - bound.results.size()];
      if (storage_of(use.type) != scalar.storage)
        return Mismatch{0, "has no form for these registers"};
      ++slot;
    }
  }
  return std::nullopt;
}

std::string Shape::check_structure(const Group& group, const ptx::Operand& operand) {
  if (group.kind == Kind::symbol) return operand.elements.empty() ? "" : "a single value";
  if (operand.kind == group.kind && operand.elements.size() == group.scalars.size()) return "";
  return group.kind == Kind::pair ? "a pair, p|q"
                                  : "a vector of " + std::to_string(group.scalars.size());
}

std::string Shape::check_kind(const Scalar& scalar, bool is_result, const ptx::Operand& operand,
                              Type type) {
  const bool float_literal = operand.kind == Kind::f32 || operand.kind == Kind::f64;
  if (is_result && !is_register(operand) && operand.kind != Kind::sink) return "a register";
  if (!is_result && operand.kind != Kind::symbol && operand.kind != Kind::integer &&
      !float_literal) {
    return "a value";
  }
  if (scalar.literal && operand.kind != Kind::integer) return "an integer literal";
  if (float_literal && (is_signed(type) || is_unsigned(type) || type == Type::pred)) {
    return "of type " + dotted(type) + ", not a floating-point literal";
  }
  if (operand.inverted && (is_result || type != Type::pred)) return "written without '!'";
  if (operand.negated && !scalar.may_negate) return "written without '-'";
  if (is_register(operand) && operand.bits != 0) return "written without an offset";
  if (is_register(operand) && !operand.name.empty() && !scalar.may_select) {
    return "written without ." + operand.name;
  }
  return "";
}

std::string Shape::bind_scalar(const Site& site, Mode mode, const Scalar& scalar, bool is_result,
                               const ptx::Operand& operand, Arithmetic& bound) {
  Type type = resolve(scalar.type, mode);
  std::string complaint = check_kind(scalar, is_result, operand, type);
  if (!complaint.empty()) return complaint;
  if (is_register(operand)) {
    const ptx::Register& declared = site.function.registers[operand.symbol.index];
    if (!fits(declared.type, type, scalar.may_be_wider)) {
      return "of type " + dotted(type) + ", but " + declared.name + " is " + dotted(declared.type);
    }
    if (storage_of(declared.type) != storage_of(type)) type = declared.type;
  }
  if (operand.inverted) bound.mode |= 1U << (Mode::kInvertedShift + bound.sources.size());
  (is_result ? bound.results : bound.sources).push_back({&operand, type});
  return "";
}

}  // namespace simtlm::isa::arithmetic
