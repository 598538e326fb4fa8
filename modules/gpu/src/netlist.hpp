// A platform's blocks, built and bound, with the engine that runs them.
#pragma once

#include <map>
#include <memory>
#include <vector>

#include "simtlm/engine/block.hpp"
#include "simtlm/gpu/hardware.hpp"

namespace simtlm::gpu {

class Netlist : public sc_core::sc_module {
 public:
  // The hardware must outlive it.
  Netlist(const sc_core::sc_module_name& name, const Hardware& hardware,
          const engine::EngineOptions& options);
  ~Netlist() override;

  engine::Engine& engine() { return engine_; }

  // The first block of a type that the platform is known to have.
  template <typename T>
  T& find(const std::string& type) {
    std::size_t number = 0;
    while (spec_of(number).type->name != type) ++number;
    return dynamic_cast<T&>(*blocks_[number]);
  }

 private:
  const platform::BlockSpec& spec_of(std::size_t instance) const {
    return hardware_.platform.specs[hardware_.platform.instances[instance].spec];
  }
  void build(unsigned number, const std::vector<std::vector<unsigned>>& children);

  const Hardware& hardware_;
  engine::Engine engine_;
  std::map<std::string, const engine::Clock*> clocks_;
  std::vector<std::unique_ptr<engine::Block>> blocks_;  // by instance
};

}  // namespace simtlm::gpu
