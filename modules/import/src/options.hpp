// The options of a configuration file, and which of them have been used.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "simtlm/import/gpgpusim.hpp"

namespace simtlm::importer {

struct Option {
  std::string name;  // as written
  std::string value;
  Place place;  // with no line for a default

  bool given() const { return place.line != 0; }
  // Its value, or else a part of it, as a whole number.
  std::uint32_t number(std::uint32_t min = 0) const { return number_in(value, min); }
  std::uint32_t number_in(std::string_view part, std::uint32_t min = 0) const;
  bool flag() const;
  // "NAME is 'VALUE', but WHY"
  [[noreturn]] void refuse(const std::string& why) const;
};

// The pieces between any of the separators, without empty ones.
std::vector<std::string> split(std::string_view text, std::string_view separators);

class Options {
 public:
  // GPGPU-Sim's "-name value", where # starts a comment and quotes join words.
  static Options read_config(const std::string& file);
  // Adds BookSim's "name = value;", where // starts a comment.
  void read_icnt(const std::string& file, const Place& named_at);

  // The last one of this name, or else the fallback. Older versions' spellings are found too.
  Option peek(const std::string& name, const std::string& fallback = "") const;
  // The same, for an option that is used, but for the part named.
  Option take(const std::string& name, const std::string& fallback = "",
              const std::string& unused_part = "");
  bool any_taken() const;
  std::vector<Leftover> leftovers() const;

 private:
  struct Entry {
    Option option;
    std::string key;
    bool taken = false;
    std::string unused_part = {};
  };

  void add(Option option);

  std::string file_;
  std::vector<Entry> entries_;
};

}  // namespace simtlm::importer
