#include <fmt/core.h>
#include <lz4.h>
#include <zstd.h>

#include "bytes.hpp"
#include "simtlm/binary/fatbin.hpp"

namespace simtlm::binary {
namespace {

constexpr std::uint64_t kMaxEntryBytes = std::uint64_t{1} << 30;

// The most that each format can make of one byte, so that a false size is refused unallocated.
constexpr std::uint64_t kLz4Ratio = 255;
constexpr std::uint64_t kZstdRatio = 32768;

std::string decompress(const Entry& entry) {
  const bool is_lz4 = entry.compression == Entry::Compression::lz4;
  const std::string_view stored = entry.stored;
  if (entry.bytes > stored.size() * (is_lz4 ? kLz4Ratio : kZstdRatio)) {
    fail_damaged("an entry's size is impossible");
  }
  std::string bytes(entry.bytes, '\0');
  const std::size_t size =
      is_lz4 ? LZ4_decompress_safe(stored.data(), bytes.data(), static_cast<int>(stored.size()),
                                   static_cast<int>(bytes.size()))
             : ZSTD_decompress(bytes.data(), bytes.size(), stored.data(), stored.size());
  if (size != bytes.size()) fail_damaged("an entry does not decompress to its stated size");
  return bytes;
}

}  // namespace

std::string Entry::contents() const {
  if (bytes > kMaxEntryBytes || stored.size() > kMaxEntryBytes) {
    throw Unsupported(
        fmt::format("device code of more than {} MiB is not supported", kMaxEntryBytes >> 20));
  }
  std::string result = compression == Compression::none ? std::string(stored) : decompress(*this);
  if (kind == Kind::ptx) result.resize(result.find_last_not_of('\0') + 1);
  return result;
}

}  // namespace simtlm::binary
