// mma, wmma, ldmatrix and movmatrix.
#include <fmt/core.h>

#include <algorithm>

#include "translate/fragments.hpp"
#include "translate/opcodes.hpp"

namespace simtlm::lower {
namespace {

using isa::Element;
using isa::Fragment;
using ptx::Type;
using Role = Fragment::Role;

// One pass of the tensor unit does so many products of halves, or as many bits' worth of others.
constexpr unsigned kProductsPerPass = 256;
// wmma's fragments of halves have this many registers, whatever their shape.
constexpr unsigned kWmmaHalfRegisters = 8;

struct Extent {
  std::uint16_t m, n, k;
};

struct Form {
  bool wmma;
  unsigned bits;  // of the elements of A and B
  Extent extent;
};

// clang-format off
constexpr Form kForms[] = {
    {false, 64, {8, 8, 4}},
    {false, 32, {16, 8, 4}},  {false, 32, {16, 8, 8}},
    {false, 16, {8, 8, 4}},   {false, 16, {16, 8, 8}},  {false, 16, {16, 8, 16}},
    {false, 8, {8, 8, 16}},   {false, 8, {16, 8, 16}},  {false, 8, {16, 8, 32}},
    {false, 4, {8, 8, 32}},   {false, 4, {16, 8, 32}},  {false, 4, {16, 8, 64}},
    {false, 1, {8, 8, 128}},  {false, 1, {16, 8, 128}}, {false, 1, {16, 8, 256}},
    {true, 64, {8, 8, 4}},
    {true, 32, {16, 16, 8}},
    {true, 16, {16, 16, 16}}, {true, 16, {32, 8, 16}},  {true, 16, {8, 32, 16}},
    {true, 8, {16, 16, 16}},  {true, 8, {32, 8, 16}},   {true, 8, {8, 32, 16}},
    {true, 4, {8, 8, 32}},
    {true, 1, {8, 8, 128}},
};
// clang-format on

// With no `input`, any form of that shape will do.
Extent need_extent(Translator& t, std::optional<Element> input) {
  for (const auto& [wmma, bits, extent] : kForms) {
    if (wmma != (t.instruction().opcode == "wmma") || (input && bits != bits_of(*input))) continue;
    if (t.modifiers().take(fmt::format("m{}n{}k{}", extent.m, extent.n, extent.k))) return extent;
  }
  t.refuse("has no shape that is supported for its types");
}

std::vector<Element> take_elements(Translator& t) {
  std::vector<Element> elements;
  while (const std::optional<unsigned> element = t.modifiers().take_one(
             {"f16", "bf16", "tf32", "f32", "f64", "s32", "s8", "u8", "s4", "u4", "b1"})) {
    elements.push_back(static_cast<Element>(*element));
  }
  return elements;
}

Element accumulator_for(Element input) {
  return input == Element::f64 ? input : input >= Element::s32 ? Element::s32 : Element::f32;
}

bool suits(Element accumulator, Element input) {
  return accumulator == accumulator_for(input) || (accumulator == input && input == Element::f16);
}

Fragment make_fragment(const Translator& t, Role role, Element element, const Extent& extent,
                       unsigned products = 1) {
  const bool accumulates = role == Role::accumulator;
  if (accumulates ? !suits(element, element) : element == Element::f32 || element == Element::s32) {
    t.fail("has a type that its matrix cannot have");
  }
  Fragment fragment{role, element,
                    std::uint16_t((role == Role::b ? extent.n : extent.m) * products),
                    accumulates ? extent.n : extent.k};
  const bool padded = t.instruction().opcode == "wmma" && element == Element::f16 && !accumulates;
  fragment.registers = padded ? kWmmaHalfRegisters : fragment.elements() / fragment.per_register();
  return fragment;
}

void take_sync_aligned(Translator& t) {
  t.need_one({"sync"});
  t.modifiers().take("aligned");
}

isa::MatrixProduct take_product(Translator& t) {
  std::vector<Element> types = take_elements(t);
  if (types.size() == 2) types.insert(types.begin() + 1, 2, Element::f16);
  if (types.size() != 4 || bits_of(types[1]) != bits_of(types[2]) || !suits(types[0], types[1]) ||
      !suits(types[3], types[1])) {
    t.fail("needs types that suit each other for D, A, B and C");
  }
  const Extent extent = need_extent(t, types[1]);
  isa::MatrixProduct product;
  product.a_by_columns = t.need_one({"row", "col"}) == 1;
  product.b_by_rows = t.need_one({"row", "col"}) == 0;
  product.in_quad_pairs = extent.k == 4 && bits_of(types[1]) == 16;
  if (t.instruction().opcode == "mma" && !product.in_quad_pairs &&
      (product.a_by_columns || product.b_by_rows)) {
    t.fail("needs .row.col");
  }
  product.saturates = types[0] == Element::s32 && t.modifiers().take("satfinite");
  if (types[1] == Element::f64) t.modifiers().take("rn");
  if (types[1] == Element::b1) {
    product.counts_differences = t.need_one({"and", "xor"}) == 1;
    t.need_one({"popc"});
  }
  const unsigned products = product.in_quad_pairs ? 4 : 1;
  product.d = make_fragment(t, Role::accumulator, types[0], extent, products);
  product.a = make_fragment(t, Role::a, types[1], extent, products);
  product.b = make_fragment(t, Role::b, types[2], extent, products);
  product.c = make_fragment(t, Role::accumulator, types[3], extent, products);
  return product;
}

}  // namespace

void translate_mma(Translator& t) {
  take_sync_aligned(t);
  t.need_operands(4);
  isa::MatrixProduct product = take_product(t);
  std::vector<Value> sources;
  unsigned operand = 1;
  for (Fragment* fragment : {&product.a, &product.b, &product.c}) {
    const std::vector<Value> values = fragment_values(t, t.operand(operand++), *fragment, false);
    fragment->registers = fragment->elements() / fragment->per_register();
    sources.insert(sources.end(), values.begin(), values.begin() + fragment->registers);
  }
  Instruction& instruction = t.emit(
      Builder::perform(isa::multiply_matrices, Unit::tensor, order::kSequenced,
                       fragment_values(t, t.operand(0), product.d, true), std::move(sources)));
  const unsigned bits =
      product.a.lines * product.a.length * product.c.length * bits_of(product.a.element);
  instruction.op.passes = std::max(bits / (16 * kProductsPerPass), 1U);
  instruction.op.mode = t.builder().add_product(product);
}

void translate_wmma(Translator& t) {
  const unsigned action = t.need_one({"load", "store", "mma"});
  if (action == 2) return translate_mma(t);
  take_sync_aligned(t);
  const auto role =
      static_cast<Role>(action == 0 ? t.need_one({"a", "b", "c"}) : 2 + t.need_one({"d"}));
  const std::vector<Element> types = take_elements(t);
  if (types.size() != 1) t.fail("needs one type");
  const Extent extent =
      need_extent(t, role == Role::accumulator ? std::nullopt : std::optional(types[0]));
  const bool by_rows = t.need_one({"row", "col"}) == 0;
  transfer_fragment(t, make_fragment(t, role, types[0], extent),
                    action == 0 ? isa::AccessKind::load : isa::AccessKind::store,
                    by_rows == (role != Role::b));
}

void translate_ldmatrix(Translator& t) {
  take_sync_aligned(t);
  t.need_one({"m8n8"});
  t.need_one({"b16"});
  t.need_operands(2);
  const isa::MatrixLoadMode mode = {std::uint16_t(1U << t.need_one({"x1", "x2", "x4"})),
                                    t.modifiers().take("trans")};
  const Address address = t.address(t.operand(1), take_space(t));
  std::vector<Value> results = t.values(t.operand(0), mode.matrices, Type::b32, true);
  Instruction& load =
      t.emit(Builder::perform(isa::load_matrices, Unit::memory, order::kReads | order::kSequenced,
                              std::move(results), {t.resize(address.base, Width::narrow)}));
  load.space = Space::shared;
  load.op.mode = isa::pack(mode);
  load.op.offset = address.offset;
}

void translate_movmatrix(Translator& t) {
  take_sync_aligned(t);
  for (const char* word : {"m8n8", "trans", "b16"}) t.need_one({word});
  t.need_operands(2);
  t.emit(Builder::perform(isa::transpose_matrix, Unit::memory, order::kSequenced,
                          {t.result(t.operand(0), Type::b32)},
                          {t.source(t.operand(1), Type::b32)}));
}

}  // namespace simtlm::lower
