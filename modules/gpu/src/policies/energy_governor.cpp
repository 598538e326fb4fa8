// Slows the chip while DRAM is the bottleneck, which lets its voltage fall at little cost in time.
#include "block_types.hpp"
#include "simtlm/gpu/governor.hpp"

namespace simtlm::gpu {
namespace {

class EnergyGovernor final : public Governor {
 public:
  EnergyGovernor(const engine::Parameters& parameters, const Chip& chip)
      : chip_(chip),
        busy_(double(parameters.number("busy_percent")) / 100),
        read_bytes_(chip.counter("dram.read_bytes")),
        write_bytes_(chip.counter("dram.write_bytes")) {}

  Setting decide(const Reading& reading) override {
    const double use = double(reading.counts[read_bytes_] + reading.counts[write_bytes_]) /
                       reading.seconds / double(chip_.dram_bytes_per_second);
    Setting setting = chip_.nominal;
    if (use >= busy_) setting.core_hertz = setting.core_hertz * 4 / 5;
    return setting;
  }

 private:
  const Chip& chip_;
  double busy_;
  std::size_t read_bytes_;
  std::size_t write_bytes_;
};

}  // namespace

void add_energy_governor(engine::Registry& registry) {
  add_governor<EnergyGovernor>(
      registry, "energy",
      {{"busy_percent", engine::Quantity::count, "70", 1, 100,
        "of its peak bandwidth, from which DRAM counts as the bottleneck"}});
}

}  // namespace simtlm::gpu
