// The little of libelf that programs and cubins need.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

struct Elf;
struct Elf_Scn;

namespace simtlm::binary {

class ElfFile {
 public:
  struct Symbol {
    std::string_view name;
    bool is_defined = false;
    unsigned char other = 0;  // st_other
    std::uint16_t section = 0;
    std::uint64_t bytes = 0;
  };

  // Nothing is copied. Throws InputError if the bytes are not a sound ELF file.
  explicit ElfFile(std::string_view bytes);

  static bool is_elf(std::string_view bytes);

  // Each is empty if the file has no such section.
  std::string_view contents(std::string_view section) const;
  std::vector<Symbol> symbols(std::string_view section) const;
  std::vector<std::string_view> dynamic_strings(std::int64_t tag) const;

 private:
  Elf_Scn* find(std::string_view name) const;
  std::string_view string_at(std::size_t section, std::size_t offset) const;

  std::string_view bytes_;
  std::unique_ptr<Elf, int (*)(Elf*)> elf_;
};

}  // namespace simtlm::binary
