#include "simtlm/calibrate/csv.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <boost/algorithm/string/trim.hpp>
#include <charconv>
#include <cmath>

#include "simtlm/base/text.hpp"

namespace simtlm::calibrate {
namespace {

constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";

// A quote that is never closed ends with the line: ncu's CSV has the program's own output in it.
std::vector<std::string> split(std::string_view line, char separator) {
  std::vector<std::string> cells(1);
  bool quoted = false;
  for (std::size_t at = 0; at < line.size(); ++at) {
    if (quoted && line.substr(at, 2) == "\"\"") {
      cells.back() += line[++at];
    } else if (line[at] == '"') {
      quoted = !quoted;
    } else if (line[at] == separator && !quoted) {
      cells.emplace_back();
    } else {
      cells.back() += line[at];
    }
  }
  for (std::string& cell : cells) boost::trim(cell);
  return cells;
}

std::vector<std::string_view> lines_of(std::string_view text) {
  if (text.substr(0, kByteOrderMark.size()) == kByteOrderMark) {
    text.remove_prefix(kByteOrderMark.size());
  }
  std::vector<std::string_view> lines;
  while (!text.empty()) {
    lines.push_back(text.substr(0, text.find_first_of("\r\n")));
    text.remove_prefix(lines.back().size());
    text.remove_prefix(text.substr(0, 2) == "\r\n" ? 2 : std::min<std::size_t>(1, text.size()));
  }
  return lines;
}

// Returns the line's separator if it is the header, and otherwise 0.
char try_header(Table& table, std::string_view line, const std::vector<std::string>& columns) {
  for (const char separator : {',', ';', '\t'}) {
    table.header.cells = split(line, separator);
    if (std::all_of(columns.begin(), columns.end(),
                    [&](const std::string& name) { return table.find_column(name); })) {
      return separator;
    }
  }
  return 0;
}

}  // namespace

const std::string& Record::cell(std::size_t column) const {
  static const std::string none;
  return column < cells.size() ? cells[column] : none;
}

std::optional<std::size_t> Table::find_column(std::string_view name) const {
  for (std::size_t column = 0; column < header.cells.size(); ++column) {
    if (lowercase(header.cells[column]) == lowercase(name)) return column;
  }
  return std::nullopt;
}

std::size_t Table::column(std::string_view name) const {
  if (const auto found = find_column(name)) return *found;
  throw InputError(header.place, fmt::format("there is no column '{}'", name));
}

Table read_table(std::string_view text, const std::string& file,
                 const std::vector<std::string>& columns) {
  if (text.find('\0') != std::string_view::npos) {
    throw InputError({file}, "it is not text in UTF-8; save it as plain CSV");
  }
  Table table;
  char separator = 0;
  Place place{file};
  for (const std::string_view line : lines_of(text)) {
    ++place.line;
    if (separator == 0) {
      table.header.place = place;
      separator = try_header(table, line, columns);
      if (separator == 0) table.preamble.emplace_back(line);
      continue;
    }
    Record record{split(line, separator), place};
    while (!record.cells.empty() && record.cells.back().empty()) record.cells.pop_back();
    if (record.cell(0).rfind('#', 0) == 0) {
      table.preamble.emplace_back(line);
    } else if (!record.cells.empty()) {
      table.records.push_back(std::move(record));
    }
  }
  if (separator == 0) {
    throw InputError({file}, fmt::format("no line has the columns {}", fmt::join(columns, ", ")));
  }
  return table;
}

double parse_number(const std::string& text, const Place& place) {
  double value = 0;
  const char* end = text.data() + text.size();
  const auto [stop, error] = std::from_chars(text.data(), end, value);
  if (error != std::errc() || stop != end || !std::isfinite(value)) {
    throw InputError(place, fmt::format("'{}' is not a number such as 1234.5", text));
  }
  return value;
}

}  // namespace simtlm::calibrate
