#include "simtlm/calibrate/readings.hpp"

#include <fmt/core.h>

#include <boost/algorithm/string/trim.hpp>

#include "simtlm/table/reader.hpp"

namespace simtlm::calibrate {
namespace {

using table::Record;
using table::Table;

constexpr const char* kFormat = "1";

// The text of a line "# KEY: TEXT", less what a spreadsheet would add round it.
std::optional<std::string> note(const Table& table, const std::string& key) {
  const std::string start = "# " + key + ':';
  for (const std::string& line : table.preamble) {
    const std::size_t at = line.find(start);
    if (at > 1) continue;
    return boost::trim_copy_if(line.substr(at + start.size()), [](char letter) {
      return std::string_view(" \t\",;").find(letter) != std::string_view::npos;
    });
  }
  return std::nullopt;
}

}  // namespace

const Reading* Readings::find(std::string_view benchmark, std::string_view setting) const {
  for (const Reading& row : rows) {
    if (row.benchmark == benchmark && row.setting == setting) return &row;
  }
  return nullptr;
}

Readings parse_readings(std::string_view text, const std::string& source) {
  const Table table = table::read_table(text, source, {"benchmark", "setting", "value", "unit"});
  if (const std::string format = note(table, "format").value_or(kFormat); format != kFormat) {
    throw InputError({source},
                     fmt::format("its format is {}, and this simtlm reads {}", format, kFormat));
  }
  Readings readings{source, note(table, "device").value_or(""), {}};
  for (const Record& record : table.records) {
    const auto cell = [&](const char* name) { return record.cell(table.column(name)); };
    if (cell("benchmark").empty() || cell("unit").empty()) {
      throw InputError(record.place, "expected a benchmark, its setting, a value and a unit");
    }
    if (readings.find(cell("benchmark"), cell("setting")) != nullptr) {
      throw InputError(record.place, fmt::format("{} is here twice", cell("benchmark")));
    }
    readings.rows.push_back({cell("benchmark"), cell("setting"),
                             table.number(record, table.column("value")), cell("unit"),
                             record.place});
  }
  if (readings.rows.empty()) throw InputError({source}, "it has no readings");
  return readings;
}

std::optional<double> Difference::error() const {
  if (card.value == 0) return std::nullopt;
  return model / card.value - 1;
}

void require_same_units(const Readings& card, const Readings& model) {
  for (const Reading& row : card.rows) {
    const Reading* other = model.find(row.benchmark, row.setting);
    if (other == nullptr || other->unit == row.unit) continue;
    throw InputError({card.source}, fmt::format("{} is in {}, but in {} for {}", row.benchmark,
                                                row.unit, other->unit, model.source));
  }
}

std::vector<Difference> compare(const Readings& card, const Readings& model) {
  require_same_units(card, model);
  std::vector<Difference> differences;
  for (const Reading& row : card.rows) {
    const Reading* other = model.find(row.benchmark, row.setting);
    if (other != nullptr) differences.push_back({row, other->value});
  }
  if (differences.empty()) {
    throw InputError({card.source}, "it has no reading in common with " + model.source);
  }
  return differences;
}

}  // namespace simtlm::calibrate
