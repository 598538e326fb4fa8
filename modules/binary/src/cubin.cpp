#include "simtlm/binary/cubin.hpp"

#include <limits>
#include <vector>

#include "bytes.hpp"
#include "elf_file.hpp"

namespace simtlm::binary {
namespace {

// Section .nv.info is a run of these. In the sized format, `value` bytes of data follow.
struct Record {
  std::uint8_t format;
  std::uint8_t attribute;
  std::uint16_t value;
};
struct SymbolValue {
  std::uint32_t symbol;
  std::uint32_t value;
};

constexpr std::uint8_t kSizedFormat = 4;
constexpr std::uint8_t kRegisters = 0x2F;
constexpr std::uint8_t kStackBytes = 0x12;
constexpr std::uint32_t kUnknown = std::numeric_limits<std::uint32_t>::max();
constexpr unsigned char kKernelSymbol = 0x10;  // in st_other

}  // namespace

std::map<std::string, KernelResources> read_kernels(std::string_view cubin) {
  const ElfFile elf(cubin);
  const std::vector<ElfFile::Symbol> symbols = elf.symbols(".symtab");
  std::map<std::string, KernelResources> kernels;
  for (std::string_view info = elf.contents(".nv.info"); !info.empty();) {
    const auto record = field<Record>(info, 0);
    const std::string_view data =
        slice(info, sizeof record, record.format == kSizedFormat ? record.value : 0);
    info.remove_prefix(sizeof record + data.size());
    if (record.attribute != kRegisters && record.attribute != kStackBytes) continue;

    const auto [index, value] = field<SymbolValue>(data, 0);
    if (index >= symbols.size()) fail_damaged("a cubin describes a symbol that it lacks");
    if ((symbols[index].other & kKernelSymbol) == 0) continue;
    KernelResources& kernel = kernels[std::string(symbols[index].name)];
    if (record.attribute == kRegisters) kernel.registers = value;
    if (record.attribute == kStackBytes && value != kUnknown) kernel.stack_bytes = value;
  }
  return kernels;
}

}  // namespace simtlm::binary
