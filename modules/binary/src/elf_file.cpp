#include "elf_file.hpp"

#include <gelf.h>

#include "bytes.hpp"

namespace simtlm::binary {
namespace {

[[noreturn]] void fail_elf() { throw InputError("the ELF image is damaged"); }

Elf* open_elf(std::string_view bytes) {
  if (!ElfFile::is_elf(bytes) || elf_version(EV_CURRENT) == EV_NONE) fail_elf();
  // libelf only reads, but its signature predates const.
  Elf* elf = elf_memory(const_cast<char*>(bytes.data()), bytes.size());
  if (elf == nullptr) fail_elf();
  return elf;
}

GElf_Shdr header_of(Elf_Scn* section) {
  GElf_Shdr header;
  if (gelf_getshdr(section, &header) == nullptr) fail_elf();
  return header;
}

Elf_Data* table_of(Elf_Scn* section) {
  Elf_Data* data = elf_getdata(section, nullptr);
  if (data == nullptr) fail_elf();
  return data;
}

}  // namespace

bool ElfFile::is_elf(std::string_view bytes) { return bytes.substr(0, SELFMAG) == ELFMAG; }

ElfFile::ElfFile(std::string_view bytes) : bytes_(bytes), elf_(open_elf(bytes), elf_end) {
  GElf_Ehdr header;
  if (gelf_getehdr(elf_.get(), &header) == nullptr) fail_elf();
  // libelf takes a file whose table of sections is cut off for one that has none.
  if (header.e_shnum != 0 && elf_nextscn(elf_.get(), nullptr) == nullptr) fail_elf();
}

std::string_view ElfFile::contents(std::string_view section) const {
  Elf_Scn* found = find(section);
  if (found == nullptr) return {};
  const GElf_Shdr header = header_of(found);
  if (header.sh_type == SHT_NOBITS) return {};
  return slice(bytes_, header.sh_offset, header.sh_size);
}

std::vector<ElfFile::Symbol> ElfFile::symbols(std::string_view section) const {
  std::vector<Symbol> result;
  Elf_Scn* found = find(section);
  if (found == nullptr) return result;
  Elf_Data* table = table_of(found);
  const std::size_t names = header_of(found).sh_link;
  GElf_Sym symbol;
  for (int i = 0; gelf_getsym(table, i, &symbol) != nullptr; ++i) {
    result.push_back({string_at(names, symbol.st_name), symbol.st_shndx != SHN_UNDEF,
                      symbol.st_other, symbol.st_shndx, symbol.st_size});
  }
  return result;
}

std::vector<std::string_view> ElfFile::dynamic_strings(std::int64_t tag) const {
  std::vector<std::string_view> result;
  Elf_Scn* found = find(".dynamic");
  if (found == nullptr) return result;
  Elf_Data* table = table_of(found);
  const std::size_t names = header_of(found).sh_link;
  GElf_Dyn entry;
  for (int i = 0; gelf_getdyn(table, i, &entry) != nullptr && entry.d_tag != DT_NULL; ++i) {
    if (entry.d_tag == tag) result.push_back(string_at(names, entry.d_un.d_val));
  }
  return result;
}

Elf_Scn* ElfFile::find(std::string_view name) const {
  std::size_t names = 0;
  if (elf_getshdrstrndx(elf_.get(), &names) != 0) fail_elf();
  Elf_Scn* section = nullptr;
  while ((section = elf_nextscn(elf_.get(), section)) != nullptr) {
    if (string_at(names, header_of(section).sh_name) == name) break;
  }
  return section;
}

std::string_view ElfFile::string_at(std::size_t section, std::size_t offset) const {
  const char* text = elf_strptr(elf_.get(), section, offset);
  if (text == nullptr) fail_elf();
  return text;
}

}  // namespace simtlm::binary
