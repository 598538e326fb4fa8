#include "mix.hpp"

#include <fmt/core.h>

#include <array>
#include <map>

#include "simtlm/binary/cubin.hpp"
#include "terminal.hpp"

namespace simtlm::cli {
namespace {

struct Compiled {
  std::string instructions = "-";
  std::string registers = "-";
  std::string target = "-";
};

std::map<std::string, Compiled> read_cubins(const std::vector<binary::Container>& containers,
                                            unsigned architecture) {
  std::map<std::string, Compiled> kernels;
  for (const binary::Container& container : containers) {
    const binary::Entry* entry = container.choose(binary::Entry::Kind::cubin, architecture);
    if (entry == nullptr) continue;
    const std::string cubin = entry->contents();
    for (const auto& [name, resources] : binary::read_kernels(cubin)) {
      kernels[name].registers = std::to_string(resources.registers);
      kernels[name].target = fmt::format("sm_{}", entry->architecture);
    }
    for (const auto& [name, count] : binary::count_instructions(cubin, entry->architecture)) {
      kernels[name].instructions = std::to_string(count);
    }
  }
  return kernels;
}

// Each cell is as wide as its column's title.
std::string row_of(const isa::Program& program, const Compiled& compiled) {
  std::array<unsigned, isa::kUnits> counts{};
  for (const isa::MicroOp& op : program.ops) ++counts[unsigned(op.unit)];
  std::string row = fmt::format("{:>9} {:>5}", program.ops.size(), compiled.instructions);
  for (unsigned unit = 0; unit < isa::kUnits; ++unit) {
    row += fmt::format(" {:>{}}", counts[unit], fmt::format("{:5}", isa::kUnitNames[unit]).size());
  }
  return row + fmt::format(" {:>9} {:>15} {:>9} {}\n", program.live_registers, compiled.registers,
                           compiled.target, printable(program.name));
}

}  // namespace

std::string mix_table(const std::vector<ptx::Module>& modules,
                      const std::vector<binary::Container>& containers,
                      const lower::Options& options) {
  std::string table = "micro_ops cubin";
  for (const char* unit : isa::kUnitNames) table += fmt::format(" {:>5}", unit);
  table += " registers cubin_registers cubin_for kernel\n";
  std::map<std::string, Compiled> compiled = read_cubins(containers, options.architecture);
  for (const ptx::Module& syntax : modules) {
    const lower::Module module(syntax, nullptr);
    for (const std::string& name : module.kernels()) {
      table += row_of(*module.lower(name, options), compiled[name]);
    }
  }
  return table;
}

}  // namespace simtlm::cli
