#include "layout.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "simtlm/base/bits.hpp"

namespace simtlm::lower {
namespace {

constexpr std::uint64_t kMostParameterBytes = 32 << 10;
constexpr std::uint64_t kMostSharedBytes = 16 << 20;
constexpr std::uint64_t kMostLocalBytes = 512 << 10;
constexpr std::uint64_t kParameterAlignment = 256;

// Hands out a space from its start upwards.
class Cursor {
 public:
  Cursor(const ptx::Function& function, const char* space, std::uint64_t limit)
      : function_(function), space_(space), limit_(limit) {}

  std::uint32_t take(std::uint64_t bytes, std::uint64_t alignment) {
    const std::uint64_t start = round_up(end_, alignment);
    if (bytes > limit_ || start + bytes > limit_) {
      throw Unsupported(
          function_.place(function_.position),
          fmt::format("'{}' needs more than {} bytes of {}", function_.name, limit_, space_));
    }
    end_ = start + bytes;
    return start;
  }
  std::uint32_t take(const ptx::Variable& variable) {
    return take(variable.bytes, variable.alignment);
  }
  std::uint32_t end() const { return end_; }

 private:
  const ptx::Function& function_;
  const char* space_;
  std::uint64_t limit_;
  std::uint64_t end_ = 0;
};

Cursor local_cursor(const ptx::Function& function) {
  return {function, "local memory", kMostLocalBytes};
}

bool has_opcode(const ptx::Function& function, std::initializer_list<const char*> opcodes) {
  return std::any_of(function.body.begin(), function.body.end(), [&](const ptx::Instruction& i) {
    return std::find(opcodes.begin(), opcodes.end(), i.opcode) != opcodes.end();
  });
}

}  // namespace

const ptx::Variable* variable_of(const ptx::Module& module, const ptx::Function& function,
                                 const ptx::Symbol& symbol) {
  if (symbol.kind == ptx::Symbol::Kind::local) return &function.variables[symbol.index];
  return symbol.kind == ptx::Symbol::Kind::variable ? &module.variables[symbol.index] : nullptr;
}

std::uint64_t slot_bytes(const ptx::Variable* variable) {
  return round_up(variable != nullptr ? std::max<std::uint64_t>(variable->bytes, 1) : 1,
                  isa::kCallAlign);
}

Layout::Layout(const ModuleImage& image, const CallGraph& calls, const Options& options,
               isa::Program& program)
    : image_(image), program_(program) {
  place_parameters(image.syntax.functions[calls.functions().front()]);
  place_shared(calls);
  for (std::uint32_t function : calls.functions()) {
    place_frame(function, calls.is_recursive(function));
  }
  place_local(calls, options);
}

std::optional<Location> Layout::find(const ptx::Variable& variable) const {
  if (const auto own = locations_.find(&variable); own != locations_.end()) return own->second;
  const auto loaded = image_.addresses.find(&variable);
  if (loaded == image_.addresses.end()) return std::nullopt;
  return Location{variable.space == ptx::Space::global ? Space::global : Space::constant,
                  loaded->second};
}

void Layout::place_parameters(const ptx::Function& kernel) {
  program_.constant_variables = image_.constant_variables;
  program_.constant_variable_bytes = image_.constant_bytes;
  program_.parameter_address = round_up(image_.constant_bytes, kParameterAlignment);
  Cursor cursor(kernel, "parameters", kMostParameterBytes);
  for (const ptx::Symbol& symbol : kernel.parameters) {
    const ptx::Variable* parameter = variable_of(image_.syntax, kernel, symbol);
    if (parameter == nullptr) {
      throw InputError(kernel.place(kernel.position), "a kernel's parameters must be in .param");
    }
    const std::uint32_t offset = cursor.take(*parameter);
    program_.parameters.push_back({parameter->name, offset, std::uint32_t(parameter->bytes)});
    locations_[parameter] = {Space::constant, program_.parameter_address + offset};
  }
  program_.parameter_bytes = cursor.end();
}

// Only the variables that the kernel names take room. Those of no size start the dynamic part.
void Layout::place_shared(const CallGraph& calls) {
  const ptx::Module& module = image_.syntax;
  Cursor cursor(module.functions[calls.functions().front()], "shared memory", kMostSharedBytes);
  std::vector<const ptx::Variable*> dynamic;
  for (std::uint32_t number : calls.functions()) {
    const ptx::Function& function = module.functions[number];
    const auto place = [&](const ptx::Symbol& symbol) {
      const ptx::Variable* variable = variable_of(module, function, symbol);
      if (variable == nullptr || variable->space != ptx::Space::shared) return;
      const auto [entry, is_new] = locations_.emplace(variable, Location{Space::shared});
      if (!is_new) return;
      if (variable->bytes == 0) return dynamic.push_back(variable);
      entry->second.offset = cursor.take(*variable);
    };
    for (const ptx::Instruction& instruction : function.body) {
      for (const ptx::Operand& operand : instruction.operands) {
        for_each_symbol(operand, place);
        program_.uses_reserved_shared |= operand.name == isa::kReservedSharedRegister;
      }
    }
  }
  for (const ptx::Variable* variable : dynamic) cursor.take(0, std::max(variable->alignment, 16U));
  for (const ptx::Variable* variable : dynamic) locations_[variable].offset = cursor.end();
  program_.shared_bytes = cursor.end();
}

// A variable that serves one call lies in the call area, where the callee wants it.
void Layout::place_call_values(const ptx::Function& function) {
  std::map<std::uint32_t, std::vector<std::uint32_t>> slots;
  for (const ptx::Instruction& instruction : function.body) {
    const std::optional<CallSite> site = CallSite::of(instruction);
    if (!site) continue;
    Cursor cursor = local_cursor(function);
    cursor.take(isa::kCallArea, 1);
    for (const ptx::Operand* value : site->values) {
      const ptx::Variable* variable = variable_of(image_.syntax, function, value->symbol);
      const std::uint32_t slot = cursor.take(slot_bytes(variable), 1);
      if (value->symbol.kind == ptx::Symbol::Kind::local)
        slots[value->symbol.index].push_back(slot);
    }
    call_area_end_ = std::max<std::uint64_t>(call_area_end_, cursor.end());
  }
  for (const auto& [index, places] : slots) {
    const ptx::Variable& variable = function.variables[index];
    if (places.size() == 1 && variable.space == ptx::Space::param) {
      locations_.emplace(&variable, Location{Space::local, places.front()});
    }
  }
}

void Layout::place_frame(std::uint32_t number, bool recursive) {
  const ptx::Function& function = image_.syntax.functions[number];
  StackFrame& frame = frames_[number];
  frame.uses_stack = recursive || has_opcode(function, {"alloca", "stacksave", "stackrestore"});
  if (!function.is_kernel) {
    const bool makes_calls = has_opcode(function, {"call"});
    Cursor area = local_cursor(function);
    area.take(isa::kCallArea, 1);
    for (const auto* symbols : {&function.results, &function.parameters}) {
      for (const ptx::Symbol& symbol : *symbols) {
        const ptx::Variable* variable = variable_of(image_.syntax, function, symbol);
        const std::uint32_t slot = area.take(slot_bytes(variable), 1);
        if (variable != nullptr) locations_[variable] = {Space::local, slot, makes_calls};
      }
    }
    call_area_end_ = std::max<std::uint64_t>(call_area_end_, area.end());
    frame.saved_bytes = makes_calls ? area.end() : 0;
  }
  place_call_values(function);

  Cursor cursor = local_cursor(function);
  cursor.take(frame.saved_bytes, 1);
  for (const ptx::Variable& variable : function.variables) {
    const bool local = variable.space == ptx::Space::local || variable.space == ptx::Space::param;
    if (!local || locations_.count(&variable) != 0) continue;
    locations_[&variable] = {Space::local, cursor.take(variable), true};
    frame.alignment = std::max(frame.alignment, variable.alignment);
  }
  frame.bytes = cursor.end();
}

// Local memory holds the call area, the frames that need only one copy, and then the stack.
void Layout::place_local(const CallGraph& calls, const Options& options) {
  const bool needs_stack = std::any_of(frames_.begin(), frames_.end(),
                                       [](const auto& entry) { return entry.second.uses_stack; });
  Cursor cursor = local_cursor(image_.syntax.functions[calls.functions().front()]);
  cursor.take(std::max<std::uint64_t>(call_area_end_, needs_stack ? isa::kCallArea : 0), 1);
  for (const ptx::Variable& variable : image_.syntax.variables) {
    if (variable.space == ptx::Space::local) {
      locations_[&variable] = {Space::local, cursor.take(variable)};
    }
  }
  for (auto& [number, frame] : frames_) {
    if (!calls.is_recursive(number)) frame.address = cursor.take(frame.bytes, frame.alignment);
  }
  if (needs_stack) stack_start_ = cursor.take(options.stack_bytes, isa::kCallAlign);
  program_.local_bytes = round_up(cursor.end(), isa::kCallAlign);
}

}  // namespace simtlm::lower
