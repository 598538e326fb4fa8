// The translator's registers, literals, symbols and addresses.
#include <fmt/core.h>

#include <algorithm>

#include "simtlm/base/text.hpp"
#include "simtlm/isa/floats.hpp"
#include "translate/translator.hpp"

namespace simtlm::lower {
namespace {

using Kind = ptx::Operand::Kind;
using ptx::Type;

constexpr unsigned kFirstVersionWithAddressSize = 23;
constexpr std::array kWidthNames = {"a predicate", "a value of up to 32 bits", "a 64-bit value"};
constexpr std::array kSpaceNames = {"global", "shared", "local", "constant"};

const char* name_of(Width width) { return kWidthNames[static_cast<unsigned>(width)]; }

bool is_special(const ptx::Operand& operand) {
  return operand.kind == Kind::symbol && operand.symbol.kind == ptx::Symbol::Kind::special;
}

}  // namespace

Width width_of(Type type) {
  return type == Type::pred ? Width::predicate : bytes_of(type) > 4 ? Width::wide : Width::narrow;
}

bool is_signed(Type type) { return type >= Type::s8 && type <= Type::s64; }

const ptx::Operand& Translator::operand(std::size_t index) const {
  if (index >= instruction_->operands.size()) fail("has too few operands");
  return instruction_->operands[index];
}

std::uint64_t Translator::integer(const ptx::Operand& operand) const {
  if (operand.kind != Kind::integer) fail(operand, "needs an integer literal here");
  return operand.bits;
}

std::vector<const ptx::Operand*> Translator::elements(const ptx::Operand& operand,
                                                      std::size_t count) const {
  if (operand.kind != Kind::vector && count == 1) return {&operand};
  if (operand.kind != Kind::vector || operand.elements.size() != count) {
    fail(operand, fmt::format("needs a vector of {} here", count));
  }
  std::vector<const ptx::Operand*> found;
  for (const ptx::Operand& element : operand.elements) found.push_back(&element);
  return found;
}

std::optional<Value> Translator::register_of(const ptx::Operand& operand) const {
  if (operand.kind != Kind::symbol || operand.symbol.kind != ptx::Symbol::Kind::reg) {
    return std::nullopt;
  }
  if (syntax_.registers[operand.symbol.index].type == Type::b128) {
    fail(operand, "takes no 128-bit register here");
  }
  return function_.register_at(operand.symbol.index);
}

std::vector<Value> Translator::halves(const ptx::Operand& operand, bool results) {
  const std::uint32_t reg = operand.symbol.index;
  if (operand.symbol.kind == ptx::Symbol::Kind::reg && syntax_.registers[reg].type == Type::b128) {
    if (upper_halves_.count(reg) == 0) upper_halves_[reg] = temporary(Width::wide);
    return {function_.register_at(reg), upper_halves_[reg]};
  }
  return values(operand, 2, Type::b64, results);
}

std::vector<Value> Translator::values(const ptx::Operand& operand, std::size_t count, Type type,
                                      bool results) {
  std::vector<Value> found;
  for (const ptx::Operand* element : elements(operand, count)) {
    found.push_back(results ? result(*element, type) : source(*element, type));
  }
  return found;
}

Value Translator::carry_flag() {
  if (!carry_) carry_ = temporary(Width::predicate);
  return *carry_;
}

Value Translator::resize(Value value, Width width, bool sign_extend) {
  if (value.width == width) return value;
  if (const std::optional<std::uint64_t> bits = builder().literal_of(value); bits && !sign_extend) {
    return literal(*bits, width);
  }
  if (width == Width::narrow) return derive("cvt.u32.u64", width, {value});
  return derive(sign_extend ? "cvt.s64.s32" : "cvt.u64.u32", width, {value});
}

Value Translator::encode_literal(const ptx::Operand& operand, Type type) const {
  const Width width = width_of(type);
  const bool floating = type >= Type::f16;
  if (operand.kind == Kind::integer) {
    if (floating && operand.bits != 0) fail(operand, "needs a floating-point literal here");
    return literal(width == Width::predicate ? operand.bits != 0 : operand.bits, width);
  }
  if (type != Type::f32 && type != Type::f64 && type != Type::b32 && type != Type::b64) {
    fail(operand, "takes no floating-point literal here");
  }
  if ((operand.kind == Kind::f64) == (width == Width::wide)) return literal(operand.bits, width);
  if (width == Width::narrow) {
    return literal(isa::bit_cast<std::uint32_t>(float(isa::bit_cast<double>(operand.bits))));
  }
  return literal(
      isa::bit_cast<std::uint64_t>(double(isa::bit_cast<float>(std::uint32_t(operand.bits)))),
      width);
}

Value Translator::special(const std::string& name, ptx::Position position) {
  const std::vector<isa::SpecialRegister>& table = isa::special_registers();
  const auto found = std::find_if(table.begin(), table.end(),
                                  [&](const auto& entry) { return entry.name == name; });
  if (found == table.end()) {
    std::vector<std::string> names;
    names.reserve(table.size());
    for (const isa::SpecialRegister& entry : table) names.push_back(entry.name);
    throw Unsupported(syntax_.place(position),
                      fmt::format("'{}' is neither declared nor a supported special register{}",
                                  name, suggest(name, names)));
  }
  if (found->of_launch != nullptr) {
    return builder().constant(
        {std::uint64_t(found - table.begin()), isa::Constant::Source::special, found->width});
  }
  const Value value = temporary(found->width);
  // The hardware reads a clock at once, and the others with about the latency of a conversion.
  Instruction& read = emit_always(
      found->is_clock ? Builder::perform(found->read, Unit::integer, order::kFence, {value})
                      : Builder::perform(found->read, Unit::convert, order::kPure, {value}));
  read.op.mode = found->axis;
  read.operation = builder().operation_number(name);
  if (name.rfind("%ctaid", 0) == 0) read.shape = Shape::block_index;
  return value;
}

Value Translator::symbol_value(const ptx::Operand& operand, Width width) {
  if (is_special(operand)) return resize(special(operand.name, operand.position), width);
  if (operand.symbol.kind == ptx::Symbol::Kind::function) {
    return literal(address_of_function(operand.symbol.index), width);
  }
  const ptx::Variable* variable = variable_of(context_.module, syntax_, operand.symbol);
  if (variable == nullptr) fail(operand, "cannot take a label as a value");
  const Address place = address_of(*variable);
  if (const std::optional<std::uint64_t> base = builder().literal_of(place.base)) {
    return literal(*base + place.offset + operand.bits, width);
  }
  return resolve({place.space, place.base, std::int32_t(place.offset + operand.bits)}, width);
}

Value Translator::source(const ptx::Operand& operand, Type type) {
  const Width width = width_of(type);
  if (const std::optional<Value> reg = register_of(operand)) {
    const bool truncates = reg->width == Width::wide && width == Width::narrow;
    if (reg->width != width && !truncates)
      fail(operand, fmt::format("needs {} here", name_of(width)));
    if (operand.bits != 0) fail(operand, "cannot add an offset to a register here");
    return resize(*reg, width);
  }
  if (operand.kind == Kind::integer || operand.kind == Kind::f32 || operand.kind == Kind::f64) {
    return encode_literal(operand, type);
  }
  if (operand.kind != Kind::symbol || (width == Width::predicate && !is_special(operand))) {
    fail(operand, fmt::format("needs {} here", name_of(width)));
  }
  const Value value = symbol_value(operand, width == Width::predicate ? Width::narrow : width);
  if (value.width != width) fail(operand, "needs a predicate here");
  return value;
}

Value Translator::result(const ptx::Operand& operand, Type type) {
  const Width width = width_of(type);
  if (operand.kind == Kind::sink) return Value::sink(width);
  const std::optional<Value> reg = register_of(operand);
  if (reg && reg->width == width) return *reg;
  if (!reg || reg->width != Width::wide || width != Width::narrow) {
    if (is_special(operand))
      special(operand.name, operand.position);  // an undeclared name has a better message
    fail(operand, fmt::format("needs a register for {} here", name_of(width)));
  }
  const Value narrow = temporary(width);
  const std::string widen =
      fmt::format("cvt.{0}64.{0}{1}", is_signed(type) ? 's' : 'u', 8 * bytes_of(type));
  afterwards_.push_back(builder().compute(widen, *reg, {narrow}));
  return narrow;
}

Address Translator::address_of(const ptx::Variable& variable) {
  const std::optional<Location> location = context_.layout.find(variable);
  if (!location) {
    if (variable.type >= Type::texref) {
      refuse(fmt::format("is not supported: '{}' is a .{}, and only objects are modelled",
                         variable.name, ptx::name_of(variable.type)));
    }
    fail(fmt::format("uses '{}', which is not defined", variable.name));
  }
  if (location->in_frame) return address_in_frame(location->offset);
  return {location->space, literal(location->offset,
                                   location->space == Space::global ? Width::wide : Width::narrow)};
}

Address Translator::address(const ptx::Operand& operand, Space space) {
  if (operand.kind != Kind::address || operand.elements.size() > 1) {
    fail(operand, "needs an address in brackets here");
  }
  const Width width =
      space == Space::global || space == Space::generic ? Width::wide : Width::narrow;
  if (operand.elements.empty()) return {space, literal(operand.bits, width)};
  const ptx::Operand& base = operand.elements[0];
  Address place{space, {}, 0};
  std::uint64_t offset = operand.bits;
  if (const ptx::Variable* variable = variable_of(context_.module, syntax_, base.symbol)) {
    place = address_of(*variable);
    offset += place.offset + base.bits;
    if (space != Space::generic && place.space != space) {
      fail(base, fmt::format("cannot reach '{}', which is in {} memory", variable->name,
                             kSpaceNames[static_cast<unsigned>(place.space)]));
    }
  } else {
    const std::optional<Value> reg = register_of(base);
    place.base = source(base, reg && reg->width == Width::narrow ? Type::u32 : Type::u64);
    if (width == Width::wide && place.base.width == Width::narrow &&
        context_.module.version < kFirstVersionWithAddressSize) {
      refuse("is not supported: this PTX was compiled for 32-bit addresses");
    }
    if (width == Width::wide) place.base = resize(place.base, width);
  }
  place.offset = offset;
  if (place.base.width == Width::wide && std::uint64_t(place.offset) != offset) {
    place = {place.space,
             derive("add.s64", Width::wide, {place.base, literal(offset, Width::wide)})};
  }
  return place;
}

Value Translator::resolve(const Address& address, Width width) {
  const Width own = address.base.width;
  if (address.offset == 0) return resize(address.base, width);
  return resize(derive(own == Width::wide ? "add.s64" : "add.s32", own,
                       {address.base, literal(address.offset, own)}),
                width);
}

}  // namespace simtlm::lower
