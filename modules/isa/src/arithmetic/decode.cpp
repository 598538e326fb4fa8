// Finds the form that an instruction has, or says why it has none.
#include <algorithm>
#include <map>
#include <stdexcept>

#include "arithmetic/shape.hpp"
#include "arithmetic/spelling.hpp"
#include "simtlm/isa/arithmetic.hpp"

namespace simtlm::isa {
namespace arithmetic {
namespace {

constexpr Family (*kFamilies[])() = {
    approximate_forms, bit_field_forms, carry_forms,        comparison_forms,
    conversion_forms,  floating_forms,  integer_forms,      logic_forms,
    move_forms,        half_forms,      scalar_video_forms, simd_video_forms,
};

struct Row {
  const Form* form;
  Syntax syntax;
  Shape shape;
};
using Table = std::map<std::string_view, std::vector<Row>>;

const Table& rows_by_opcode() {
  static const Table table = [] {
    Table rows;
    for (const auto family : kFamilies) {
      for (const Form& form : family()) {
        const Row row{&form, Syntax(form.syntax), Shape(form)};
        for (const std::string_view opcode : row.syntax.opcodes()) rows[opcode].push_back(row);
      }
    }
    return rows;
  }();
  return table;
}

// Each word is a unit, with "&" before it if it does not wait for the last, and "*n" to repeat it.
std::vector<Cost> parse_costs(std::string_view text) {
  std::vector<Cost> costs;
  for (const std::string_view word : split(text, " ")) {
    const Words parts = split(word, "&*");
    const auto* unit = std::find(kUnitNames.begin(), kUnitNames.end(), parts[0]);
    if (unit == kUnitNames.end())
      throw std::logic_error("no unit in the cost " + std::string(word));
    const std::size_t count = parts.size() > 1 ? std::stoul(std::string(parts[1])) : 1;
    costs.insert(costs.end(), count, Cost{Unit(unit - kUnitNames.begin()), word[0] != '&'});
  }
  return costs;
}

[[noreturn]] void reject_modifiers(const Site& site, const Spelling& spelling,
                                   const std::vector<Row>& rows) {
  for (const std::string& word : site.instruction.modifiers) {
    const auto mentions = [&](const Row& row) { return row.syntax.mentions(word); };
    if (std::none_of(rows.begin(), rows.end(), mentions))
      site.fail("has the unknown modifier ." + word);
    if (std::count(spelling.flags.begin(), spelling.flags.end(), word) > 1) {
      site.fail("repeats ." + word);
    }
  }
  std::string types;
  for (const std::string_view type : spelling.types) types.append(".").append(type);
  std::string forms;
  for (const Row& row : rows) {
    if (!row.syntax.accepts_types(spelling)) continue;
    const std::string form =
        " " + site.instruction.opcode + row.syntax.describe_flags() + types + ",";
    if (forms.find(form) == std::string::npos) forms += form;
  }
  if (forms.empty()) site.fail(types.empty() ? "needs a type" : "has no form for " + types);
  forms.pop_back();
  site.fail("has missing or conflicting modifiers; its forms are" + forms);
}

Arithmetic decode(const Site& site, const std::vector<Row>& rows, HostVectors vectors) {
  const Spelling spelling(site.instruction);
  const Mode mode = spelling.mode();
  std::optional<Mismatch> nearest;
  for (const Row& row : rows) {
    if (!row.syntax.accepts(spelling)) continue;
    Arithmetic decoded;
    decoded.mode = mode.bits;
    if (auto mismatch = row.shape.bind(site, mode, decoded)) {
      if (!nearest || mismatch->progress > nearest->progress) nearest = std::move(mismatch);
      continue;
    }
    if (row.form->refine != nullptr) decoded.mode = row.form->refine(site, Mode{decoded.mode}).bits;
    decoded.compute = row.form->handlers.by_host[std::size_t(vectors)];
    decoded.costs = parse_costs(row.form->costs);
    return decoded;
  }
  if (nearest) site.fail(nearest->complaint);
  reject_modifiers(site, spelling, rows);
}

}  // namespace

bool Site::has(std::string_view modifier) const {
  const auto& modifiers = instruction.modifiers;
  return std::find(modifiers.begin(), modifiers.end(), modifier) != modifiers.end();
}

void Site::fail(const std::string& complaint) const {
  throw InputError(function.place(instruction.position), instruction.spelling() + " " + complaint);
}

}  // namespace arithmetic

std::optional<Arithmetic> decode_arithmetic(const ptx::Instruction& instruction,
                                            const ptx::Function& function, HostVectors vectors) {
  const auto& table = arithmetic::rows_by_opcode();
  const auto found = table.find(instruction.opcode);
  if (found == table.end()) return std::nullopt;
  const arithmetic::Site site{instruction, function};
  if (site.has("b128")) {
    throw Unsupported(function.place(instruction.position),
                      instruction.spelling() + " needs 128-bit registers, which are not supported");
  }
  return arithmetic::decode(site, found->second, vectors);
}

std::vector<std::string> arithmetic_opcodes() {
  std::vector<std::string> opcodes;
  for (const auto& entry : arithmetic::rows_by_opcode()) opcodes.emplace_back(entry.first);
  return opcodes;
}

}  // namespace simtlm::isa
