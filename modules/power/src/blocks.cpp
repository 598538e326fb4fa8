#include "simtlm/power/blocks.hpp"

#include "coefficients.hpp"
#include "monitor.hpp"
#include "probes.hpp"

namespace simtlm::power {
namespace {

using engine::Quantity;

void declare_coefficients(engine::BlockType& type) {
  constexpr std::uint64_t kMost = 10'000'000'000;  // 10 kW, or 10 microjoules
  for (const Coefficient& coefficient : coefficients_of(type.name)) {
    const bool watts = Term{"", coefficient.basis}.in_watts();
    type.parameters.push_back({coefficient.name, watts ? Quantity::power : Quantity::energy, "", 0,
                               kMost, (watts ? "power: " : "energy: ") + coefficient.help});
  }
}

engine::BlockType model_type() {
  engine::BlockType type{
      kModelType,
      "Prices what the monitors in it count, and what the board draws regardless",
      engine::make_block<engine::Block>,
      {
          {"nominal_voltage", Quantity::voltage, "", 100, 5000, "at which the coefficients hold"},
          {"voltages", Quantity::list, "", 0, 0,
           "the chip's supply by core clock, such as [0.8V at 800MHz, 1V at 1380MHz]"},
      }};
  type.check = [](const engine::Parameters& model, unsigned) { const VoltageCurve valid(model); };
  declare_coefficients(type);
  return type;
}

template <typename Probe>
engine::BlockType monitor_type(const char* name, const char* help) {
  using Side = engine::PortSpec::Side;
  constexpr const char* kProtocol = Probe::Payload::kProtocol;
  engine::BlockType type{
      name,
      help,
      engine::make_block<Monitor<Probe>>,
      {{"link", Quantity::text, "", 0, 0, "where it stands: a port, or 'l2.out -> dram.in'"}},
      {{"in", Side::target, kProtocol}, {"out", Side::initiator, kProtocol}},
      Probe::counters()};
  type.monitor = true;
  declare_coefficients(type);
  return type;
}

}  // namespace

void register_blocks(engine::Registry& registry) {
  registry.add(model_type());
  registry.add(monitor_type<IssueProbe>("issue_monitor", "Counts what a warp scheduler issues"));
  registry.add(monitor_type<SharedProbe>("shared_monitor", "Counts accesses to shared memory"));
  registry.add(monitor_type<MemoryProbe>("memory_monitor", "Counts memory traffic on the chip"));
  registry.add(monitor_type<MemoryProbe>("dram_monitor", "Counts traffic to DRAM"));
  registry.add(monitor_type<MemoryProbe>("host_monitor", "Counts traffic to the host's memory"));
}

}  // namespace simtlm::power
