// CSV with one record on each line, as programs write it and as spreadsheets save it again.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "simtlm/base/error.hpp"

namespace simtlm::calibrate {

struct Record {
  std::vector<std::string> cells;  // without their quotes and outer spaces
  Place place;

  // Empty past the end.
  const std::string& cell(std::size_t column) const;
};

struct Table {
  std::vector<std::string> preamble;  // the lines above the header, and those that start with '#'
  Record header;
  std::vector<Record> records;  // but for empty ones

  // Names match in any case.
  std::optional<std::size_t> find_column(std::string_view name) const;
  // Throws InputError if there is none.
  std::size_t column(std::string_view name) const;
};

// The header is the first line that has all these columns, between commas, semicolons or tabs.
// Throws InputError if there is none.
Table read_table(std::string_view text, const std::string& file,
                 const std::vector<std::string>& columns);

// A finite number with a decimal point. Throws InputError at `place`.
double parse_number(const std::string& text, const Place& place);

}  // namespace simtlm::calibrate
