// mma, wmma, ldmatrix, stmatrix and movmatrix.
#include <fmt/core.h>

#include <algorithm>

#include "recipes.hpp"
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

// A step of HMMA.884, an HMMA.1688, or an HMMA.16816.
unsigned passes_per_instruction(unsigned architecture) {
  return architecture < kTuring ? 1 : architecture < kAmpere ? 4 : 8;
}

struct Extent {
  std::uint16_t m, n, k;
};

enum Family : std::uint8_t { kDense, kSparse, kWmma };

struct Form {
  Family family;
  unsigned bits;  // of the elements of A and B
  Extent extent;
};

// clang-format off
constexpr Form kForms[] = {
    {kDense, 64, {8, 8, 4}},
    {kDense, 64, {16, 8, 4}},  {kDense, 64, {16, 8, 8}},  {kDense, 64, {16, 8, 16}},
    {kDense, 32, {16, 8, 4}},  {kDense, 32, {16, 8, 8}},
    {kDense, 16, {8, 8, 4}},   {kDense, 16, {16, 8, 8}},  {kDense, 16, {16, 8, 16}},
    {kDense, 8, {8, 8, 16}},   {kDense, 8, {16, 8, 16}},  {kDense, 8, {16, 8, 32}},
    {kDense, 4, {8, 8, 32}},   {kDense, 4, {16, 8, 32}},  {kDense, 4, {16, 8, 64}},
    {kDense, 1, {8, 8, 128}},  {kDense, 1, {16, 8, 128}}, {kDense, 1, {16, 8, 256}},
    {kSparse, 32, {16, 8, 8}},  {kSparse, 32, {16, 8, 16}},
    {kSparse, 16, {16, 8, 16}}, {kSparse, 16, {16, 8, 32}},
    {kSparse, 8, {16, 8, 32}},  {kSparse, 8, {16, 8, 64}},
    {kSparse, 4, {16, 8, 64}},  {kSparse, 4, {16, 8, 128}},
    {kWmma, 64, {8, 8, 4}},
    {kWmma, 32, {16, 16, 8}},
    {kWmma, 16, {16, 16, 16}}, {kWmma, 16, {32, 8, 16}},  {kWmma, 16, {8, 32, 16}},
    {kWmma, 8, {16, 16, 16}},  {kWmma, 8, {32, 8, 16}},   {kWmma, 8, {8, 32, 16}},
    {kWmma, 4, {8, 8, 32}},
    {kWmma, 1, {8, 8, 128}},
};
// clang-format on

// With no `input`, any form of that shape will do.
Extent need_extent(Translator& t, Family wanted, std::optional<Element> input) {
  for (const auto& [family, bits, extent] : kForms) {
    if (family != wanted || (input && bits != bits_of(*input))) continue;
    if (t.modifiers().take(fmt::format("m{}n{}k{}", extent.m, extent.n, extent.k))) return extent;
  }
  t.refuse("has no shape that is supported for its types");
}

std::vector<Element> take_elements(Translator& t) {
  std::vector<Element> elements;
  while (const std::optional<unsigned> element =
             t.modifiers().take_one({"e4m3", "e5m2", "f16", "bf16", "tf32", "f32", "f64", "s32",
                                     "s8", "u8", "s4", "u4", "b1"})) {
    elements.push_back(static_cast<Element>(*element));
  }
  return elements;
}

Element accumulator_for(Element input) {
  return input == Element::f64 ? input : input >= Element::s32 ? Element::s32 : Element::f32;
}

bool suits(Element accumulator, Element input) {
  return accumulator == accumulator_for(input) ||
         (accumulator == Element::f16 && input <= Element::f16);
}

bool can_multiply(Element a, Element b) {
  return a == b ||
         (bits_of(a) == bits_of(b) && bits_of(a) <= 8 && accumulator_for(a) == accumulator_for(b));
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
  if (types.size() != 4 || !can_multiply(types[1], types[2]) || !suits(types[0], types[1]) ||
      !suits(types[3], types[1])) {
    t.fail("needs types that suit each other for D, A, B and C");
  }
  isa::MatrixProduct product;
  const bool wmma = t.instruction().opcode == "wmma";
  product.sparse = !wmma && t.modifiers().take_one({"sp", "sp::ordered_metadata"});
  const Extent extent = need_extent(t, wmma ? kWmma : product.sparse ? kSparse : kDense, types[1]);
  product.a_by_columns = t.need_one({"row", "col"}) == 1;
  product.b_by_rows = t.need_one({"row", "col"}) == 0;
  product.in_quad_pairs = extent.k == 4 && bits_of(types[1]) == 16;
  if (!wmma && !product.in_quad_pairs && (product.a_by_columns || product.b_by_rows)) {
    t.fail("needs .row.col");
  }
  product.saturates = types[0] == Element::s32 && t.modifiers().take("satfinite");
  if (types[1] == Element::f64) {
    product.rounding = t.modifiers().take_one({"rn", "rz", "rm", "rp"}).value_or(0);
  }
  if (types[1] == Element::b1) {
    product.counts_differences = t.need_one({"and", "xor"}) == 1;
    t.need_one({"popc"});
  }
  const unsigned products = product.in_quad_pairs ? 4 : 1;
  product.d = make_fragment(t, Role::accumulator, types[0], extent, products);
  const Extent stored = {extent.m, extent.n, std::uint16_t(extent.k / (product.sparse ? 2 : 1))};
  product.a = make_fragment(t, Role::a, types[1], stored, products);
  product.b = make_fragment(t, Role::b, types[2], extent, products);
  product.c = make_fragment(t, Role::accumulator, types[3], extent, products);
  return product;
}

}  // namespace

void translate_mma(Translator& t) {
  take_sync_aligned(t);
  isa::MatrixProduct product = take_product(t);
  t.need_operands(product.sparse ? 6 : 4);
  std::vector<Value> sources;
  unsigned operand = 1;
  for (Fragment* fragment : {&product.a, &product.b, &product.c}) {
    const std::vector<Value> values = fragment_values(t, t.operand(operand++), *fragment, false);
    fragment->registers = fragment->elements() / fragment->per_register();
    sources.insert(sources.end(), values.begin(), values.begin() + fragment->registers);
  }
  if (product.sparse) {
    sources.push_back(t.source(t.operand(4), Type::b32));
    const unsigned choices = 4 / product.metadata_lanes();
    const std::uint64_t selector = t.integer(t.operand(5));
    if (selector >= choices)
      t.fail(t.operand(5), fmt::format("needs a selector below {}", choices));
    product.selector = selector;
  }
  Instruction& instruction = t.emit(
      Builder::perform(isa::multiply_matrices, Unit::tensor, order::kSequenced,
                       fragment_values(t, t.operand(0), product.d, true), std::move(sources)));
  const unsigned bits =
      product.a.lines * product.a.length * product.c.length * bits_of(product.a.element);
  const unsigned passes = std::max(bits / (16 * kProductsPerPass), 1U);
  const unsigned each = std::min(passes, passes_per_instruction(t.builder().architecture()));
  instruction.op.passes = passes;
  instruction.costs.assign(passes / each, {Unit::tensor, false, std::uint8_t(each)});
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
      need_extent(t, kWmma, role == Role::accumulator ? std::nullopt : std::optional(types[0]));
  const bool by_rows = t.need_one({"row", "col"}) == 0;
  transfer_fragment(t, make_fragment(t, role, types[0], extent),
                    action == 0 ? isa::AccessKind::load : isa::AccessKind::store,
                    by_rows == (role != Role::b));
}

void translate_matrix_access(Translator& t) {
  take_sync_aligned(t);
  if (!t.modifiers().take("m8n8") || !t.modifiers().take("b16")) {
    t.refuse("is supported only with .m8n8 and .b16");
  }
  t.need_operands(2);
  const bool loads = t.instruction().opcode == "ldmatrix";
  const isa::MatrixMoveMode mode = {std::uint16_t(1U << t.need_one({"x1", "x2", "x4"})),
                                    t.modifiers().take("trans")};
  const Address address = t.address(t.operand(loads ? 1 : 0), take_space(t));
  Instruction access =
      Builder::perform(loads ? isa::load_matrices : isa::store_matrices, Unit::memory,
                       (loads ? order::kReads : order::kWrites) | order::kSequenced);
  (loads ? access.results : access.sources) =
      t.values(t.operand(loads ? 0 : 1), mode.matrices, Type::b32, loads);
  access.sources.push_back(t.resize(address.base, Width::narrow));
  access.space = Space::shared;
  access.op.mode = isa::pack(mode);
  access.op.offset = address.offset;
  t.emit(std::move(access));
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
