// A block declares each parameter once. Validation, --set and messages all come from that.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "simtlm/base/error.hpp"

namespace simtlm::engine {

enum class Quantity : std::uint8_t {
  count,
  cycles,     // of the block's clock
  bytes,      // 96 KB and 96KiB are both 1024-based
  frequency,  // kept in hertz
  duration,   // kept in picoseconds
  bandwidth,  // kept in bytes per second; GB/s is decimal
  energy,     // kept in femtojoules
  power,      // kept in microwatts
  voltage,    // kept in millivolts
  flag,
  choice,  // one of the words in `among`, which '|' separates
  policy,  // one of the registry's policies of the kind in `among`
  text,
  list,  // of texts: a YAML list, or one text with commas
};

struct ParameterSpec {
  std::string name;  // dots make nested keys: "fp32.latency"
  Quantity quantity;
  std::string fallback;  // as a user would write it; empty if the platform must give it
  std::uint64_t min;
  std::uint64_t max;
  std::string help;
  std::string among = {};
  std::string policy = {};  // that declared it, if one did
};

// Reads a number with its unit, such as "1.38 GHz". Throws InputError at `place`, naming `what`.
std::uint64_t parse_quantity(Quantity quantity, std::string_view text, const std::string& what,
                             const Place& place);
// The inverse: exact, in the largest unit that keeps it readable.
std::string format_quantity(Quantity quantity, std::uint64_t value);

class Registry;

// The checked values of one block's parameters.
class Parameters {
 public:
  struct Item {
    std::string text;
    Place place;
  };
  struct Value {
    std::uint64_t number = 0;  // for a flag, 0 or 1; for a choice, its index
    std::string text;          // in its normal spelling
    Place place;
    std::vector<Item> items = {};  // of a list
  };

  Parameters() = default;
  // `path` and `place` are the block's, for messages. Starts with the defaults.
  Parameters(const std::vector<ParameterSpec>& specs, const Registry& registry, std::string path,
             Place place);

  // Throws InputError for an unknown name, with the nearest match, or for a bad value.
  void set(const std::string& name, std::string_view text, const Place& place);
  void set_list(const std::string& name, const std::vector<Item>& items, const Place& place);
  // Throws InputError if a parameter with no default was never set.
  void require_complete() const;

  std::uint64_t number(const std::string& name) const { return values_.at(name).number; }
  const std::string& text(const std::string& name) const { return values_.at(name).text; }
  const std::vector<Item>& items(const std::string& name) const { return values_.at(name).items; }
  const std::map<std::string, Value>& values() const { return values_; }

  // Those whose names begin with `group` and a dot, by the rest of their names. Only for reading.
  Parameters group(const std::string& group) const;

  // Throws InputError at the place that gave the parameter its value: "PATH is VALUE, but WHY".
  [[noreturn]] void refuse(const std::string& name, const std::string& why) const;

 private:
  const ParameterSpec& spec_of(const std::string& name, const Place& place) const;
  std::vector<std::string> words_of(const ParameterSpec& spec) const;

  const std::vector<ParameterSpec>* specs_ = nullptr;
  const Registry* registry_ = nullptr;
  std::string path_;
  Place place_;
  std::map<std::string, Value> values_;
};

}  // namespace simtlm::engine
