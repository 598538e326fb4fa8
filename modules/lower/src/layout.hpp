// Where a kernel's variables, and those of all that it calls, lie in each space.
#pragma once

#include <map>
#include <unordered_map>

#include "call_graph.hpp"
#include "ir.hpp"
#include "module_image.hpp"

namespace simtlm::lower {

struct Location {
  Space space = Space::global;
  std::uint64_t offset = 0;
  bool in_frame = false;  // the offset is from the start of its function's frame
};

// A function's part of local memory. One that makes calls needs the call area for them, so its
// frame starts with a copy of local memory up to the end of its own parameters.
struct StackFrame {
  std::uint32_t saved_bytes = 0;
  std::uint32_t bytes = 0;
  std::uint32_t alignment = isa::kCallAlign;
  std::optional<std::uint32_t> address;  // a recursive function's is on the stack
  bool uses_stack = false;
};

class Layout {
 public:
  // Sets the program's parameters and the sizes of its spaces.
  Layout(const ModuleImage& image, const CallGraph& calls, const Options& options,
         isa::Program& program);

  // Nothing for a variable that is declared but not defined.
  std::optional<Location> find(const ptx::Variable& variable) const;
  const StackFrame& frame(std::uint32_t function) const { return frames_.at(function); }
  std::optional<std::uint32_t> stack_start() const { return stack_start_; }

 private:
  void place_parameters(const ptx::Function& kernel);
  void place_shared(const CallGraph& calls);
  void place_call_values(const ptx::Function& function);
  void place_frame(std::uint32_t number, bool recursive);
  void place_local(const CallGraph& calls, const Options& options);

  const ModuleImage& image_;
  isa::Program& program_;
  std::unordered_map<const ptx::Variable*, Location> locations_;
  std::map<std::uint32_t, StackFrame> frames_;
  std::uint64_t call_area_end_ = 0;
  std::optional<std::uint32_t> stack_start_;
};

// The variable that a symbol names, or null.
const ptx::Variable* variable_of(const ptx::Module& module, const ptx::Function& function,
                                 const ptx::Symbol& symbol);

// The room in the call area for a value: the variable's, or that of a register or literal.
std::uint64_t slot_bytes(const ptx::Variable* variable);

}  // namespace simtlm::lower
