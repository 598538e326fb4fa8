// Bounds-checked reads of little-endian data.
#pragma once

#include <cstdint>
#include <cstring>
#include <string>
#include <string_view>

#include "simtlm/base/error.hpp"

namespace simtlm::binary {

[[noreturn]] inline void fail_damaged(const std::string& why) {
  throw InputError("the device code is damaged: " + why);
}

inline std::string_view slice(std::string_view bytes, std::uint64_t offset, std::uint64_t size) {
  if (offset > bytes.size() || size > bytes.size() - offset) fail_damaged("it is cut short");
  return bytes.substr(offset, size);
}

template <typename Value>
Value field(std::string_view bytes, std::uint64_t offset) {
  Value value;
  std::memcpy(&value, slice(bytes, offset, sizeof value).data(), sizeof value);
  return value;
}

}  // namespace simtlm::binary
