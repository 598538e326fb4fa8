#include "counters.hpp"

#include <set>

#include "simtlm/gpu/samples.hpp"
#include "simtlm/power/model.hpp"

namespace simtlm::gpu {

int scheduler_cycles_of(const std::string& counter) {
  if (counter == "dual_issues") return -1;
  return counter == "warp_instructions" || counter.rfind("stalls.", 0) == 0 ? 1 : 0;
}

std::vector<std::string> counter_names(const platform::Platform& platform) {
  std::set<std::string> names;
  for (const platform::BlockSpec& spec : platform.specs) {
    for (const engine::CounterSpec& counter : spec.type->counters) {
      names.insert(counter.name_in(spec.name));
    }
  }
  return {names.begin(), names.end()};
}

SampleLayout sample_layout(const Hardware& hardware) {
  SampleLayout layout{{}, counter_names(hardware.platform)};
  layout.counters.emplace_back(kIdleStalls);
  if (const auto model = power::Model::of(hardware.platform)) {
    layout.components = model->components();
  }
  return layout;
}

}  // namespace simtlm::gpu
