#include "npy.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <cstring>

namespace simtlm::workload {
namespace {

constexpr std::string_view kMagic = "\x93NUMPY";

void skip(std::string_view& text, std::string_view letters) {
  text.remove_prefix(std::min(text.size(), text.find_first_not_of(letters)));
}

// The header is a Python dictionary. Returns the text from a key's value on, or none.
std::string_view value_of(std::string_view header, std::string_view key) {
  const std::size_t at = header.find(key);
  if (at == std::string_view::npos) return {};
  header.remove_prefix(at + key.size());
  skip(header, "'\": ");
  return header;
}

// Empty unless the text starts with a tuple of integers.
std::vector<std::uint64_t> parse_shape(std::string_view text) {
  if (text.substr(0, 1) != "(") return {};
  std::vector<std::uint64_t> shape;
  for (text.remove_prefix(1); skip(text, ", L"), text.substr(0, 1) != ")";) {
    const auto [end, error] = std::from_chars(text.begin(), text.end(), shape.emplace_back());
    if (error != std::errc()) return {};
    text.remove_prefix(end - text.begin());
  }
  if (shape.empty()) shape.push_back(1);
  return shape;
}

}  // namespace

bool is_npy(std::string_view bytes) { return bytes.substr(0, kMagic.size()) == kMagic; }

NpyArray read_npy(std::string_view bytes, const yaml::Node& file) {
  const auto require = [&](bool holds, std::string_view what) {
    if (!holds) file.refuse(fmt::format("'{}' {}", file.scalar, what));
  };
  constexpr std::size_t kLengthAt = kMagic.size() + 2;
  require(is_npy(bytes) && bytes.size() >= kLengthAt + 4, "is not a .npy file");
  const int version = static_cast<unsigned char>(bytes[kMagic.size()]);
  require(version >= 1 && version <= 3, "has an unknown version of the .npy format");
  const std::size_t length_bytes = version == 1 ? 2 : 4;
  std::uint32_t length = 0;
  std::memcpy(&length, &bytes[kLengthAt], length_bytes);
  const std::string_view header = bytes.substr(kLengthAt + length_bytes, length);

  NpyArray array{nullptr, parse_shape(value_of(header, "shape")),
                 kLengthAt + length_bytes + length};
  std::string_view code = value_of(header, "descr");
  code = code.substr(0, code.find_first_of("'\""));
  require(header.size() == length && !array.shape.empty() && !code.empty(), "has a damaged header");
  array.type = find_numpy_type(code.substr(1));
  require(array.type != nullptr, fmt::format("holds '{}', not plain integers or floats", code));
  require(code[0] != '>',
          "is big-endian; save it with astype('<" + std::string(code.substr(1)) + "')");
  require(array.shape.size() == 1 || value_of(header, "fortran_order").substr(0, 5) == "False",
          "is in Fortran order; save it with numpy.ascontiguousarray");
  return array;
}

}  // namespace simtlm::workload
