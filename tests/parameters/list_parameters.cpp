// Prints every parameter of every registered block type, with tabs between its type, its name
// and, if it has a few, its choices.
#include <fmt/format.h>

#include "simtlm/gpu/blocks.hpp"

// SystemC's library holds main(), which calls this.
extern "C" __attribute__((visibility("default"))) int sc_main(int, char**) {
  using simtlm::engine::Quantity;
  simtlm::engine::Registry registry;
  simtlm::gpu::register_blocks(registry);
  registry.declare_policy_parameters();
  for (const std::string& type : registry.block_names()) {
    for (const simtlm::engine::ParameterSpec& spec : registry.find(type)->parameters) {
      std::string choices;
      if (spec.quantity == Quantity::flag) choices = "false|true";
      if (spec.quantity == Quantity::choice) choices = spec.among;
      if (spec.quantity == Quantity::policy) {
        choices = fmt::format("{}", fmt::join(registry.policy_names(spec.among), "|"));
      }
      fmt::print("{}\t{}\t{}\n", type, spec.name, choices);
    }
  }
  return 0;
}
