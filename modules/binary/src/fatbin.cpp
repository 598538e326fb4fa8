// NVIDIA does not document this format. The layout is that of nvcc 12.9 and 13.0.
#include "simtlm/binary/fatbin.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <tuple>

#include "bytes.hpp"

namespace simtlm::binary {
namespace {

constexpr std::uint32_t kWrapperMagic = 0x466243B1;
constexpr std::uint32_t kContainerMagic = 0xBA55ED50;

struct Wrapper {
  std::uint32_t magic;
  std::uint32_t version;  // 2 after a device link
  const void* image;
  const void* const* objects;  // ends with null
};

struct ContainerHeader {
  std::uint32_t magic;
  std::uint16_t version;
  std::uint16_t header_bytes;
  std::uint64_t entries_bytes;
};

struct EntryHeader {
  std::uint16_t kind;
  std::uint16_t format;
  std::uint32_t header_bytes;
  std::uint64_t payload_bytes;  // padded
  std::uint32_t compressed_bytes;
  std::uint32_t options_offset;
  std::uint32_t code_version;
  std::uint32_t architecture;
  std::uint32_t source_offset;
  std::uint32_t source_bytes;
  std::uint64_t flags;
  std::uint64_t reserved;
  std::uint64_t decompressed_bytes;
};
static_assert(sizeof(ContainerHeader) == 16 && sizeof(EntryHeader) == 64);

constexpr std::uint16_t kPtx = 1;
constexpr std::uint16_t kCubin = 2;
constexpr std::uint64_t kLz4Flag = 0x2000;
constexpr std::uint64_t kZstdFlag = 0x8000;
constexpr std::uint64_t kSpecificFlag = 0x100000;

// Removes the entry from the front of `bytes`.
Entry take_entry(std::string_view& bytes) {
  const auto header = field<EntryHeader>(bytes, 0);
  if (header.header_bytes < sizeof header) fail_damaged("an entry's header is too short");
  Entry entry;
  if (header.kind == kPtx) entry.kind = Entry::Kind::ptx;
  if (header.kind == kCubin) entry.kind = Entry::Kind::cubin;
  if ((header.flags & kLz4Flag) != 0) entry.compression = Entry::Compression::lz4;
  if ((header.flags & kZstdFlag) != 0) entry.compression = Entry::Compression::zstd;
  entry.architecture = header.architecture;
  entry.is_specific = (header.flags & kSpecificFlag) != 0;
  entry.source = slice(bytes, header.source_offset, header.source_bytes);
  entry.stored = slice(bytes, header.header_bytes, header.payload_bytes);
  entry.bytes = header.payload_bytes;
  if (entry.compression != Entry::Compression::none) {
    entry.stored = slice(entry.stored, 0, header.compressed_bytes);
    entry.bytes = header.decompressed_bytes;
  }
  bytes.remove_prefix(header.header_bytes + header.payload_bytes);
  return entry;
}

ContainerHeader container_header(std::string_view bytes) {
  const auto header = field<ContainerHeader>(bytes, 0);
  if (header.magic != kContainerMagic) fail_damaged("it is not a fat binary");
  if (header.version != 1) {
    throw Unsupported(fmt::format("fat binaries of version {} are not supported", header.version));
  }
  if (header.header_bytes < sizeof header) fail_damaged("its header is too short");
  return header;
}

Container read_entries(std::string_view bytes) {
  Container container;
  while (!bytes.empty()) container.entries.push_back(take_entry(bytes));
  return container;
}

// Only the container itself says how long it is.
Container container_at(const void* address) {
  if (address == nullptr) fail_damaged("its address is null");
  const auto* start = static_cast<const char*>(address);
  const ContainerHeader header = container_header({start, sizeof header});
  return read_entries({start + header.header_bytes, header.entries_bytes});
}

}  // namespace

const Entry* Container::choose(Entry::Kind kind, unsigned architecture) const {
  const auto merit = [&](const Entry& entry) {
    const std::int64_t number = entry.architecture;
    const bool runs = entry.is_specific ? number == architecture : number <= architecture;
    return std::tuple(runs, runs ? number : -number, runs == entry.is_specific);
  };
  const Entry* best = nullptr;
  for (const Entry& entry : entries) {
    if (entry.kind == kind && (best == nullptr || merit(entry) > merit(*best))) best = &entry;
  }
  return best;
}

std::vector<Container> read_containers(std::string_view bytes) {
  std::vector<Container> containers;
  for (;;) {
    bytes.remove_prefix(std::min(bytes.find_first_not_of('\0'), bytes.size()));  // alignment
    if (bytes.empty()) return containers;
    const ContainerHeader header = container_header(bytes);
    containers.push_back(read_entries(slice(bytes, header.header_bytes, header.entries_bytes)));
    bytes.remove_prefix(header.header_bytes + header.entries_bytes);
  }
}

Fatbin read_fatbin(const void* wrapper) {
  const auto* start = static_cast<const char*>(wrapper);
  if (start == nullptr || field<std::uint32_t>({start, sizeof kWrapperMagic}, 0) != kWrapperMagic) {
    return {container_at(wrapper), {}};
  }
  const auto header = field<Wrapper>({start, sizeof(Wrapper)}, 0);
  if (header.version != 1 && header.version != 2) {
    throw Unsupported(
        fmt::format("fat binary wrappers of version {} are not supported", header.version));
  }
  Fatbin fatbin{container_at(header.image), {}};
  if (header.version == 2 && header.objects != nullptr) {
    for (const void* const* object = header.objects; *object != nullptr; ++object) {
      fatbin.objects.push_back(container_at(*object));
    }
  }
  return fatbin;
}

}  // namespace simtlm::binary
