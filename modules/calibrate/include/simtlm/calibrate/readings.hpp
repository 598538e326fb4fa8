// What the microbenchmarks print.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "simtlm/base/error.hpp"

namespace simtlm::calibrate {

struct Reading {
  std::string benchmark;  // "fp32.fma.throughput"
  std::string setting;    // "warps=4"; empty if the benchmark has one point
  double value = 0;
  std::string unit;
  Place place = {};
};

struct Readings {
  std::string source;  // a file, or a platform
  std::string device;
  std::vector<Reading> rows;

  const Reading* find(std::string_view benchmark, std::string_view setting) const;
};

// Throws InputError.
Readings parse_readings(std::string_view text, const std::string& source);

struct Difference {
  Reading card;
  double model = 0;

  // As a fraction of the card's value, unless that is 0.
  std::optional<double> error() const;
};

// Throws InputError if a point that both have is in two units.
void require_same_units(const Readings& card, const Readings& model);

// For each point that both have, in the card's order. Throws InputError if there is none.
std::vector<Difference> compare(const Readings& card, const Readings& model);

}  // namespace simtlm::calibrate
