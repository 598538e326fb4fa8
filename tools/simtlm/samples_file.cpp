#include "samples_file.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <numeric>

#include "figures.hpp"

namespace simtlm::cli {
namespace {

constexpr unsigned kFormat = 1;
constexpr const char* kFirstColumns =
    "cycle,kernel,ipc,power_w,launch,device,cycles,time_s,duration_s,core_hz,powered_sms,";

template <typename Number>
void append(std::string& row, Number number) {
  if (number == 0) {  // as most are
    row += '0';
    row += ',';
    return;
  }
  std::array<char, 32> text;
  char* end = std::to_chars(text.data(), text.data() + text.size() - 1, number).ptr;
  *end++ = ',';
  row.append(text.data(), end - text.data());
}

}  // namespace

SamplesFile::SamplesFile(const std::string& path, const gpu::SampleLayout& layout)
    : file_(path),
      instructions_(std::find(layout.counters.begin(), layout.counters.end(), "warp_instructions") -
                    layout.counters.begin()),
      row_(kFirstColumns) {
  const auto add_name = [this](const std::string& name) {
    if (name.find_first_of("=+-@\t\r\n,\"") != std::string::npos) return add_text(name);
    row_ += name + ',';
  };
  for (const std::string& component : layout.components) add_name("power_w." + component);
  for (const std::string& counter : layout.counters) add_name(counter);
  add_name("format");
  if (file_.is_open()) start();
}

void SamplesFile::start() {
  if (!row_.empty()) end_row();
}

void SamplesFile::add(const gpu::Sample& sample) {
  start();
  const double seconds = double(sample.duration) / kSecond;
  append(row_, sample.cycle);
  add_text(sample.kernel);
  append(row_, ratio(double(sample.counts.at(instructions_)), double(sample.cycles)));
  if (sample.energy.empty()) {
    row_ += ',';
  } else {
    append(row_, ratio(std::accumulate(sample.energy.begin(), sample.energy.end(), 0.0), seconds));
  }
  append(row_, sample.launch);
  append(row_, sample.gpu);
  append(row_, sample.cycles);
  append(row_, double(sample.time) / kSecond);
  append(row_, seconds);
  append(row_, sample.core_hertz);
  append(row_, sample.powered_sms);
  for (const double joules : sample.energy) append(row_, ratio(joules, seconds));
  for (const std::uint64_t count : sample.counts) append(row_, count);
  append(row_, kFormat);
  end_row();
}

// A spreadsheet takes even a quoted cell for a formula, unless an apostrophe comes first.
void SamplesFile::add_text(const std::string& text) {
  row_ += text.find_first_of("=+-@\t\r\n") == 0 ? "\"'" : "\"";
  for (const char letter : text) {
    if (letter == '"') row_ += '"';
    row_ += letter;
  }
  row_ += "\",";
}

void SamplesFile::end_row() {
  row_.back() = '\n';
  file_.append(row_);
  row_.clear();
}

}  // namespace simtlm::cli
