#include "simtlm/binary/cubin.hpp"

#include <algorithm>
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

// From sm_70 on, an instruction has 128 bits, of which the lowest 12 are its opcode.
constexpr unsigned kFirstWideArchitecture = 70;
constexpr std::size_t kInstructionBytes = 16;
constexpr std::uint16_t kOpcodeMask = 0xFFF;
constexpr std::uint16_t kNop = 0x918;

// The code ends in a branch to itself, and then NOPs.
std::size_t unpadded_bytes(std::string_view code) {
  std::size_t end = code.size() / kInstructionBytes * kInstructionBytes;
  while (end != 0) {
    end -= kInstructionBytes;
    if ((field<std::uint16_t>(code, end) & kOpcodeMask) != kNop) break;
  }
  return end;
}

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

std::map<std::string, unsigned> count_instructions(std::string_view cubin, unsigned architecture) {
  std::map<std::string, unsigned> counts;
  if (architecture < kFirstWideArchitecture) return counts;
  const ElfFile elf(cubin);
  const std::vector<ElfFile::Symbol> symbols = elf.symbols(".symtab");
  std::map<std::uint16_t, std::uint64_t> slow_bytes;  // by section, whose end they fill
  for (const ElfFile::Symbol& symbol : symbols) {
    const bool is_slow_path = symbol.name.find("$__cuda_") != std::string_view::npos &&
                              symbol.name.find("slowpath") != std::string_view::npos;
    if (is_slow_path) slow_bytes[symbol.section] += symbol.bytes;
  }
  for (const ElfFile::Symbol& symbol : symbols) {
    if ((symbol.other & kKernelSymbol) == 0 || !symbol.is_defined) continue;
    const std::string name(symbol.name);
    const std::string_view code = elf.contents(".text." + name);
    const std::uint64_t slow = std::min<std::uint64_t>(slow_bytes[symbol.section], code.size());
    counts[name] =
        std::min<std::uint64_t>(unpadded_bytes(code), code.size() - slow) / kInstructionBytes;
  }
  return counts;
}

}  // namespace simtlm::binary
