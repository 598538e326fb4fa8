#include "translate/fragments.hpp"

#include <algorithm>

#include "translate/opcodes.hpp"

namespace simtlm::lower {
namespace {

using isa::AccessKind;
using ptx::Type;

// Finds the places of a lane's elements in memory.
class Addresser {
 public:
  Addresser(Translator& t, const isa::Fragment& fragment, bool contiguous, Address matrix,
            Value stride)
      : t_(t), fragment_(fragment), contiguous_(contiguous), matrix_(matrix) {
    const unsigned bits = bits_of(fragment.element);
    pitch_ = bits >= 8 ? word("mul.lo.s32", {stride, t.literal(bits / 8)})
                       : word("div.u32", {stride, t.literal(8 / bits)});
    const Value lane = t.special("%laneid");
    const Value line = word("shr.u32", {lane, t.literal(2)});
    const Value run = word("and.b32", {lane, t.literal(3)});
    const Value major = contiguous ? line : word("mul.lo.s32", {run, t.literal(fragment.run())});
    const Value minor = contiguous ? word("mul.lo.s32", {run, t.literal(fragment.run() * bits / 8)})
                                   : word("mul.lo.s32", {line, t.literal(bits / 8)});
    matrix_.base = advance(word("mad.lo.s32", {major, pitch_, minor}), 1);
  }

  Address of(unsigned index) {
    const auto [line, along] = fragment_.position(0, index);
    const auto [start, is_new] = starts_.try_emplace(contiguous_ ? line : along, matrix_.base);
    if (is_new && start->first != 0) start->second = advance(pitch_, start->first);
    const std::int32_t bytes = (contiguous_ ? along : line) * bits_of(fragment_.element) / 8;
    return {matrix_.space, start->second, matrix_.offset + bytes};
  }

 private:
  Value word(const char* spelling, std::vector<Value> sources) {
    return t_.derive(spelling, Width::narrow, std::move(sources));
  }

  Value advance(Value bytes, unsigned times) {
    const Width width = matrix_.base.width;
    return t_.derive(width == Width::wide ? "mad.wide.u32" : "mad.lo.s32", width,
                     {bytes, t_.literal(times), matrix_.base});
  }

  Translator& t_;
  const isa::Fragment& fragment_;
  bool contiguous_;
  Address matrix_;
  Value pitch_;
  std::map<unsigned, Value> starts_;
};

void access(Translator& t, AccessKind kind, unsigned bytes, const Address& address,
            std::vector<Value> values) {
  t.emit(Builder::access(address.space, memory_mode(kind, bytes), address.base, address.offset,
                         std::move(values)));
}

// A register whose elements lie apart in memory.
void access_parts(Translator& t, AccessKind kind, const isa::Fragment& fragment,
                  Addresser& addresser, unsigned reg, Value value) {
  const unsigned bits = bits_of(fragment.element);
  Value packed = t.literal(0);
  for (unsigned part = 0; part < fragment.per_register(); ++part) {
    const Address address = addresser.of(reg * fragment.per_register() + part);
    const Value element = kind == AccessKind::load
                              ? t.temporary(Width::narrow)
                              : t.derive("shr.u32", Width::narrow, {value, t.literal(part * bits)});
    access(t, kind, bits / 8, address, {element});
    if (kind != AccessKind::load) continue;
    packed = part == 0 ? element
                       : t.derive("mad.lo.s32", Width::narrow,
                                  {element, t.literal(1U << (part * bits)), packed});
  }
  if (kind == AccessKind::load) t.emit(t.builder().move(value, packed));
}

}  // namespace

std::vector<Value> fragment_values(Translator& t, const ptx::Operand& operand,
                                   const isa::Fragment& fragment, bool results) {
  const Type type = fragment.element == isa::Element::f64 ? Type::b64 : Type::b32;
  return t.values(operand, fragment.registers, type, results);
}

void transfer_fragment(Translator& t, const isa::Fragment& fragment, AccessKind kind,
                       bool lines_are_contiguous) {
  t.need_operands(2, 3);
  const bool loads = kind == AccessKind::load;
  const unsigned bits = bits_of(fragment.element);
  if (bits < 8 && !lines_are_contiguous) t.fail("needs A by rows and B by columns");
  const Value stride = t.instruction().operands.size() == 3
                           ? t.source(t.operand(2), Type::u32)
                           : t.literal(lines_are_contiguous ? fragment.length : fragment.lines);
  Addresser addresser(t, fragment, lines_are_contiguous,
                      t.address(t.operand(loads ? 1 : 0), take_space(t)), stride);
  const std::vector<Value> values = fragment_values(t, t.operand(loads ? 0 : 1), fragment, loads);

  const unsigned needed = fragment.elements() / fragment.per_register();
  const unsigned together = lines_are_contiguous ? fragment.run() / fragment.per_register() : 1;
  for (unsigned reg = 0; reg < needed; reg += together) {
    if (lines_are_contiguous || bits >= 32) {
      access(t, kind, std::max(bits / 8, 4U), addresser.of(reg * fragment.per_register()),
             {values.begin() + reg, values.begin() + reg + together});
    } else {
      access_parts(t, kind, fragment, addresser, reg, values[reg]);
    }
  }
  for (unsigned reg = needed; reg < values.size(); ++reg) {
    t.emit(t.builder().move(values[reg], values[reg % needed]));
  }
}

}  // namespace simtlm::lower
