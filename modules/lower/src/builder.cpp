#include "builder.hpp"

#include <algorithm>
#include <sstream>
#include <stdexcept>

#include "recipes.hpp"

namespace simtlm::lower {
namespace {

Shape shape_of(const std::string& spelling) {
  static const std::map<std::string, Shape> shapes = [] {
    std::map<std::string, Shape> table = {
        {"mul.wide.s32", Shape::multiply_wide_signed},
        {"mul.wide.u32", Shape::multiply_wide_unsigned},
        {"cvt.s64.s32", Shape::widen_signed},
        {"cvt.u64.u32", Shape::widen_unsigned},
        {"mad.wide.s32", Shape::multiply_add_wide},
        {"mad.wide.u32", Shape::multiply_add_wide},
        {"mov.b64", Shape::alias},
        {"cvt.u32.u64", Shape::alias},
        {"cvt.u16.u32", Shape::alias},
        {"cvt.u16.u64", Shape::alias},
        {"xor.pred", Shape::predicate_xor},
        {"not.pred", Shape::predicate_not},
        {"and.pred", Shape::predicate_and},
        {"or.pred", Shape::predicate_or},
    };
    for (const std::string type : {"s32", "u32", "s64", "u64"}) {
      table["add." + type] = Shape::add;
      table["sub." + type] = Shape::subtract;
      table["neg." + type] = Shape::negate;
      table["shr." + type] = Shape::shift_right;
      table["mul.lo." + type] = Shape::multiply;
      table["mad.lo." + type] = Shape::multiply_add;
    }
    for (const char* spelling : {"div.s32", "div.u32", "rem.s32", "rem.u32"}) {
      table[spelling] = Shape::divide;
    }
    for (const std::string type : {"b32", "b64"}) {
      table["shl." + type] = Shape::shift_left;
      table["and." + type] = Shape::bit_and;
      table["or." + type] = table["xor." + type] = Shape::bit_logic;
      table["not." + type] = Shape::bit_not;
    }
    for (const std::string type : {"f32", "ftz.f32", "f64"}) {
      table["mul." + type] = Shape::float_multiply;
      table["add." + type] = Shape::float_add;
      table["sub." + type] = Shape::float_subtract;
      table["neg." + type] = Shape::float_negate;
      table["abs." + type] = Shape::float_absolute;
    }
    return table;
  }();
  const auto found = shapes.find(spelling);
  return found == shapes.end() ? Shape::other : found->second;
}

isa::WrappedHandler wrapping_of(const isa::Arithmetic& arithmetic) {
  const std::vector<isa::Arithmetic::Use>& sources = arithmetic.sources;
  const auto all_are = [&](ptx::Type type) {
    return std::all_of(sources.begin(), sources.end(), [&](auto use) { return use.type == type; });
  };
  const bool wide = all_are(ptx::Type::f64);
  if (arithmetic.results.size() != 1 || sources.size() > isa::WrappedHandler::kMostSources ||
      !(wide || all_are(ptx::Type::f32))) {
    return {arithmetic.compute};
  }
  return {arithmetic.compute, std::uint8_t(sources.size()), wide};
}

isa::Arithmetic decode(const std::string& spelling, const std::vector<Value>& operands,
                       isa::HostVectors vectors) {
  constexpr std::array kTypes = {ptx::Type::pred, ptx::Type::b32, ptx::Type::b64};
  ptx::Function function;
  ptx::Instruction instruction;
  std::istringstream words(spelling);
  std::getline(words, instruction.opcode, '.');
  for (std::string word; std::getline(words, word, '.');) instruction.modifiers.push_back(word);
  for (const Value& value : operands) {
    ptx::Operand& operand = instruction.operands.emplace_back();
    operand.kind = ptx::Operand::Kind::symbol;
    operand.symbol = {ptx::Symbol::Kind::reg, std::uint32_t(function.registers.size())};
    function.registers.push_back({"", kTypes[static_cast<unsigned>(value.width)]});
  }
  std::optional<isa::Arithmetic> decoded = isa::decode_arithmetic(instruction, function, vectors);
  if (!decoded || decoded->results.size() + decoded->sources.size() != operands.size()) {
    throw std::logic_error("lowering needs " + spelling + " in the arithmetic table");
  }
  return *decoded;
}

}  // namespace

Value Builder::constant(const isa::Constant& constant) {
  const auto [entry, is_new] = constants_.try_emplace(
      {constant.value, constant.source, constant.width, constant.bytes, constant.sign_extends},
      program_.constants.size());
  if (is_new) program_.constants.push_back(constant);
  return {Value::Kind::constant, constant.width, entry->second};
}

Value Builder::literal(std::uint64_t bits, Width width) {
  isa::Constant entry;
  entry.value = width == Width::wide ? bits : std::uint32_t(bits);
  entry.width = width;
  return constant(entry);
}

std::optional<std::uint64_t> Builder::literal_of(const Value& value) const {
  if (value.kind != Value::Kind::constant) return std::nullopt;
  const isa::Constant& entry = program_.constants[value.index];
  if (entry.source != isa::Constant::Source::literal) return std::nullopt;
  return entry.value;
}

std::uint32_t Builder::atomic_number(AtomicFunction function) {
  std::vector<AtomicFunction>& atomics = program_.atomics;
  const std::size_t number = std::find(atomics.begin(), atomics.end(), function) - atomics.begin();
  if (number == atomics.size()) atomics.push_back(function);
  return number;
}

Instruction Builder::from(const isa::Arithmetic& arithmetic, const std::string& spelling) {
  Instruction instruction;
  instruction.op.compute = arithmetic.compute;
  instruction.op.mode = arithmetic.mode;
  instruction.costs = recipe_for(spelling, arithmetic.costs, architecture_);
  instruction.op.unit = instruction.costs.front().unit;
  instruction.operation = operation_number(spelling);
  instruction.shape = shape_of(spelling);
  instruction.wrapped = wrapping_of(arithmetic);
  instruction.flushes = spelling.find(".ftz") != std::string::npos;
  return instruction;
}

Instruction Builder::compute(const std::string& spelling, Value result,
                             std::vector<Value> sources) {
  auto known = decoded_.find(spelling);
  if (known == decoded_.end()) {
    std::vector<Value> operands = sources;
    operands.insert(operands.begin(), result);
    known = decoded_.emplace(spelling, from(decode(spelling, operands, vectors_), spelling)).first;
  }
  Instruction instruction = known->second;
  instruction.results = {result};
  instruction.sources = std::move(sources);
  return instruction;
}

Instruction Builder::move(Value result, Value source) {
  constexpr std::array kMoves = {"mov.pred", "mov.b32", "mov.b64"};
  Instruction instruction = compute(kMoves[static_cast<unsigned>(result.width)], result, {source});
  instruction.shape = Shape::move;
  return instruction;
}

Instruction Builder::perform(isa::Performer performer, Unit unit, Order order,
                             std::vector<Value> results, std::vector<Value> sources) {
  Instruction instruction;
  instruction.op.perform = performer;
  instruction.op.unit = unit;
  instruction.order = order;
  instruction.results = std::move(results);
  instruction.sources = std::move(sources);
  return instruction;
}

Instruction Builder::access(Space space, isa::MemoryMode mode, Value address, std::int32_t offset,
                            std::vector<Value> values) {
  mode.elements = values.size();
  mode.wide_values = values.front().width == Width::wide;
  mode.wide_address = address.width == Width::wide;
  const bool loads = mode.access() == isa::AccessKind::load;
  Instruction instruction =
      perform(isa::memory_access(space), mode.untimed ? Unit::integer : Unit::memory,
              loads ? order::kReads : order::kWrites, {}, {address});
  std::vector<Value>& operands = loads ? instruction.results : instruction.sources;
  operands.insert(operands.end(), values.begin(), values.end());
  instruction.op.mode = isa::pack(mode);
  instruction.op.offset = offset;
  instruction.shape = Shape::access;
  instruction.space = space;
  return instruction;
}

Instruction Builder::access_local(isa::AccessKind kind, Value address, std::int32_t offset,
                                  Value value, bool untimed) {
  isa::MemoryMode mode = memory_mode(kind, value.width == Width::wide ? 8 : 4);
  mode.untimed = untimed;
  return access(Space::local, mode, address, offset, {value});
}

isa::MemoryMode memory_mode(isa::AccessKind kind, unsigned element_bytes) {
  isa::MemoryMode mode{};
  mode.kind = static_cast<unsigned>(kind);
  mode.element_bytes = element_bytes;
  return mode;
}

}  // namespace simtlm::lower
