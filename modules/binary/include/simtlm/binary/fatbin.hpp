// The containers in which nvcc stores device code. Everything here throws InputError for bytes
// that are damaged, and holds views of the bytes that it was given.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace simtlm::binary {

// One form of a translation unit, for one architecture.
struct Entry {
  enum class Kind : std::uint8_t { ptx, cubin, other };
  enum class Compression : std::uint8_t { none, lz4, zstd };

  Kind kind = Kind::other;
  Compression compression = Compression::none;
  unsigned architecture = 0;  // 75 for sm_75
  bool is_specific = false;   // for that architecture alone, as sm_90a is
  std::string_view source;    // the source file's name, if recorded
  std::string_view stored;
  std::uint64_t bytes = 0;  // when decompressed

  std::string contents() const;  // decompresses; PTX loses its closing NULs
};

struct Container {
  std::vector<Entry> entries;

  // The newest entry of a kind that `architecture` can run, or else the oldest; null if none.
  const Entry* choose(Entry::Kind kind, unsigned architecture) const;
};

// The containers that follow one another in a section or a .fatbin file. Decompresses nothing.
std::vector<Container> read_containers(std::string_view bytes);

// What a program registers with one call of __cudaRegisterFatBinary.
struct Fatbin {
  Container image;                 // after a device link, this holds only cubins
  std::vector<Container> objects;  // and these are the separately compiled objects
};

// `wrapper` is that call's argument, or a bare container, in this process's memory.
Fatbin read_fatbin(const void* wrapper);

}  // namespace simtlm::binary
