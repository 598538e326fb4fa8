#include "options.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <charconv>

#include "simtlm/base/text.hpp"
#include "simtlm/yaml/source.hpp"

namespace simtlm::importer {
namespace {

constexpr const char* kSpace = " \t\r\n\f\v";
constexpr std::size_t kMaxOptions = 4096;

// Version 4 put "gpgpu_" before many names, and renamed a few.
std::string key_of(std::string name) {
  constexpr std::string_view kPrefix = "-gpgpu_";
  if (name.rfind(kPrefix, 0) == 0) name.replace(0, kPrefix.size(), "-");
  if (name == "-rop_latency") return "-l2_rop_latency";
  return name == "-adaptive_volta_cache_config" ? "-adaptive_cache_config" : name;
}

struct Word {
  std::string text;
  Place place;

  bool is_option() const {
    return text.size() > 1 && text[0] == '-' && std::isalpha(static_cast<unsigned char>(text[1]));
  }
};

// Each of the `signs` is a word of its own.
std::vector<Word> read_words(const std::string& file, const Place& named_at,
                             std::string_view comment, const std::string& signs) {
  const std::string source = yaml::read_source(file, named_at);
  std::vector<Word> words;
  std::uint32_t number = 1;
  for (std::size_t start = 0; start < source.size(); ++number) {
    const std::size_t end = std::min(source.find('\n', start), source.size());
    std::string_view line(&source[start], end - start);
    line = line.substr(0, line.find(comment));
    for (std::size_t at = 0; (at = line.find_first_not_of(kSpace, at)) != line.npos;) {
      const std::size_t past = std::max(at + 1, line.find_first_of(kSpace + signs, at));
      words.push_back(
          {std::string(line.substr(at, past - at)), {file, number, std::uint32_t(at + 1)}});
      at = past;
    }
    start = end + 1;
  }
  return words;
}

// Joins the words up to the closing quote, and leaves `word` at the last.
std::string quoted_value(std::vector<Word>::const_iterator& word,
                         std::vector<Word>::const_iterator end) {
  const Place opening = word->place;
  std::string value = word->text.substr(1);
  while (value.empty() || value.back() != '"') {
    if (++word == end || word->is_option()) throw InputError(opening, "this quote is not closed");
    value += ' ' + word->text;
  }
  value.pop_back();
  return value;
}

}  // namespace

std::uint32_t Option::number_in(std::string_view part, std::uint32_t min) const {
  // Small enough that products of a few cannot overflow.
  constexpr std::uint32_t kMax = 1 << 24;
  std::uint32_t number = 0;
  const auto [stop, error] = std::from_chars(part.begin(), part.end(), number);
  if (error == std::errc() && stop == part.end() && number >= min && number <= kMax) return number;
  const std::string subject = part.size() == value.size() ? "" : fmt::format("'{}' ", part);
  refuse(fmt::format("{}must be a whole number from {} to {}", subject, min, kMax));
}

bool Option::flag() const {
  if (!value.empty() && value != "0" && value != "1") refuse("must be 0 or 1");
  return value != "0";
}

void Option::refuse(const std::string& why) const {
  if (value.empty()) throw InputError(place, name + " has no value");
  throw InputError(place, fmt::format("{} is '{}', but {}", name, value, why));
}

std::vector<std::string> split(std::string_view text, std::string_view separators) {
  std::vector<std::string> pieces;
  for (std::size_t at = 0; (at = text.find_first_not_of(separators, at)) != text.npos;) {
    at += pieces.emplace_back(text.substr(at, text.find_first_of(separators, at) - at)).size();
  }
  return pieces;
}

Options Options::read_config(const std::string& file) {
  Options options;
  options.file_ = file;
  const std::vector<Word> words = read_words(file, {}, "#", "");
  for (auto word = words.begin(); word != words.end(); ++word) {
    if (!word->is_option()) {
      throw InputError(word->place, fmt::format("found '{}' where an option such as -gpgpu_n_mem "
                                                "must stand",
                                                word->text));
    }
    Option option{word->text, "", word->place};
    if (word + 1 != words.end() && !word[1].is_option()) {
      ++word;
      option.value = word->text[0] == '"' ? quoted_value(word, words.end()) : word->text;
    }
    options.add(std::move(option));
  }
  return options;
}

void Options::read_icnt(const std::string& file, const Place& named_at) {
  const std::vector<Word> words = read_words(file, named_at, "//", "=;");
  for (auto word = words.begin(); word != words.end(); ++word) {
    Option option{word->text, "", word->place};
    const bool assigns = !word->is_option() && ++word != words.end() && word->text == "=";
    while (assigns && ++word != words.end() && word->text != ";" && word->text != "=") {
      option.value += word->text;
    }
    if (!assigns || word == words.end() || word->text != ";") {
      throw InputError(option.place, fmt::format("expected '{} = VALUE;'", option.name));
    }
    add(std::move(option));
  }
}

// A later one replaces an earlier one, as in GPGPU-Sim.
void Options::add(Option option) {
  if (entries_.size() == kMaxOptions) throw InputError(option.place, "there are too many options");
  const std::string key = key_of(option.name);
  for (Entry& entry : entries_) {
    if (entry.key != key) continue;
    entry.option = std::move(option);
    return;
  }
  entries_.push_back({std::move(option), key});
}

Option Options::peek(const std::string& name, const std::string& fallback) const {
  for (const Entry& entry : entries_) {
    if (entry.key == key_of(name)) return entry.option;
  }
  return {name, fallback, {file_}};
}

Option Options::take(const std::string& name, const std::string& fallback,
                     const std::string& unused_part) {
  for (Entry& entry : entries_) {
    if (entry.key != key_of(name)) continue;
    entry.taken = true;
    entry.unused_part = unused_part;
  }
  return peek(name, fallback);
}

bool Options::any_taken() const {
  return std::any_of(entries_.begin(), entries_.end(),
                     [](const Entry& each) { return each.taken; });
}

std::vector<Leftover> Options::leftovers() const {
  std::vector<Leftover> leftovers;
  for (const Entry& entry : entries_) {
    if (entry.taken && entry.unused_part.empty()) continue;
    leftovers.push_back({entry.option.name, entry.option.value, entry.unused_part});
  }
  return leftovers;
}

}  // namespace simtlm::importer
