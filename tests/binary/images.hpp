// Builds fat binaries and ELF files byte by byte, by offset rather than through the reader's types.
#pragma once

#include <elf.h>
#include <lz4.h>
#include <zstd.h>

#include <cstdint>
#include <string>
#include <vector>

namespace simtlm::binary::images {

constexpr std::uint16_t kPtx = 1;
constexpr std::uint16_t kCubin = 2;
constexpr std::uint64_t kLz4 = 0x2000;
constexpr std::uint64_t kZstd = 0x8000;
constexpr std::uint64_t kSpecific = 0x100000;

template <typename Value>
std::string bytes_of(const Value& value) {
  return {reinterpret_cast<const char*>(&value), sizeof value};
}

template <typename Value>
void put(std::string& bytes, std::size_t offset, Value value) {
  bytes.replace(offset, sizeof value, bytes_of(value));
}

inline void pad(std::string& bytes) { bytes.resize((bytes.size() + 7) / 8 * 8); }

inline std::string entry(std::uint16_t kind, std::uint32_t architecture, const std::string& data,
                         std::uint64_t flags = 0) {
  std::string header = std::string(0x40, '\0') + "file.cu" + '\0';
  std::string payload = data;
  if ((flags & (kLz4 | kZstd)) != 0) {
    payload.resize(data.size() + 1024);
    payload.resize(
        (flags & kLz4) != 0
            ? LZ4_compress_default(data.data(), payload.data(), data.size(), payload.size())
            : ZSTD_compress(payload.data(), payload.size(), data.data(), data.size(), 1));
    put<std::uint32_t>(header, 0x10, payload.size());
    put<std::uint64_t>(header, 0x38, data.size());
  }
  pad(payload);
  put(header, 0x00, kind);
  put<std::uint32_t>(header, 0x04, header.size());
  put<std::uint64_t>(header, 0x08, payload.size());
  put(header, 0x1C, architecture);
  put<std::uint32_t>(header, 0x20, 0x40);
  put<std::uint32_t>(header, 0x24, 7);
  put(header, 0x28, flags | 0x11);
  return header + payload;
}

inline std::string container(const std::string& entries) {
  return bytes_of(0x00100001BA55ED50ULL) + bytes_of<std::uint64_t>(entries.size()) + entries;
}

// Section 1 holds all strings, of sections and of symbols alike.
class ElfImage {
 public:
  std::uint32_t string(const std::string& text) {
    strings_ += text + '\0';
    return strings_.size() - text.size() - 1;
  }

  std::string symbol(const std::string& name, std::uint16_t section, unsigned char other = 0) {
    return bytes_of(Elf64_Sym{string(name), 0, other, section, 0, 0});
  }

  std::string dynamic(std::int64_t tag, const std::string& text) {
    return bytes_of(Elf64_Dyn{tag, {string(text)}});
  }

  void add(const std::string& name, std::uint32_t type, const std::string& data) {
    sections_.push_back({string(name), type, 0, 0, body_.size(), data.size(), 1, 0, 8, 0});
    body_ += data;
    pad(body_);
  }

  std::string bytes() const {
    std::string file = body_ + strings_;
    pad(file);
    Elf64_Ehdr header{};
    std::string(ELFMAG "\2\1\1").copy(reinterpret_cast<char*>(header.e_ident), EI_NIDENT);
    header.e_version = EV_CURRENT;
    header.e_shoff = file.size();
    header.e_shentsize = sizeof(Elf64_Shdr);
    header.e_shnum = sections_.size() + 2;
    header.e_shstrndx = 1;
    put(file, 0, header);
    file += bytes_of(Elf64_Shdr{});
    file += bytes_of(Elf64_Shdr{0, SHT_STRTAB, 0, 0, body_.size(), strings_.size(), 0, 0, 1, 0});
    for (const Elf64_Shdr& section : sections_) file += bytes_of(section);
    return file;
  }

 private:
  std::string strings_ = std::string(1, '\0');
  std::string body_ = std::string(sizeof(Elf64_Ehdr), '\0');
  std::vector<Elf64_Shdr> sections_;
};

inline std::string info_record(char attribute, std::uint32_t symbol, std::uint32_t value) {
  return std::string{4, attribute, 8, 0} + bytes_of(symbol) + bytes_of(value);
}

// A kernel with 96 bytes of stack, and a device function, which is no kernel.
inline std::string cubin(const std::string& kernel, std::uint32_t registers) {
  ElfImage elf;
  std::string symbols = elf.symbol("", 0);
  symbols += elf.symbol("helper", 1);
  symbols += elf.symbol(kernel, 1, 0x10);
  elf.add(".symtab", SHT_SYMTAB, symbols);
  elf.add(".nv.info", SHT_LOPROC,
          std::string{3, 0x1B, 40, 0} + info_record(0x2F, 1, 9) + info_record(0x2F, 2, registers) +
              info_record(0x11, 2, 32) + info_record(0x12, 2, 96));
  return elf.bytes();
}

}  // namespace simtlm::binary::images
