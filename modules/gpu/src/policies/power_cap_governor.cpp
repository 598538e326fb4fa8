// Holds the board's power at a limit: by the clock, and at the slowest clock by the active SMs.
#include <cmath>

#include "block_types.hpp"
#include "simtlm/gpu/governor.hpp"

namespace simtlm::gpu {
namespace {

constexpr double kTolerance = 0.01;
// Only part of the power follows the clock, so a correction for the whole falls short. Below 2,
// the loop settles however large that part is.
constexpr double kGain = 1.5;
constexpr std::uint64_t kSteps = 200;  // of the clock, up to the fastest

class PowerCap final : public Governor {
 public:
  PowerCap(const engine::Parameters& parameters, const Chip& chip)
      : chip_(chip), limit_(double(parameters.number("limit")) / 1e6) {
    if (!chip.volts) throw InputError("the platform has no power monitors");
  }

  Setting decide(const Reading& reading) override {
    Setting setting = reading.setting;
    if (std::abs(reading.watts - limit_) <= kTolerance * limit_) return setting;
    const double over = std::max(reading.watts / limit_, 0.5) - 1;
    const double factor = 1 / (1 + kGain * over);
    const bool spares_sms = setting.active_sms < chip_.nominal.active_sms;
    if (over > 0 ? setting.core_hertz > chip_.min_hertz : !spares_sms) {
      setting.core_hertz = fastest_within(factor * load_at(setting.core_hertz));
    } else if (over < 0 || reading.powered_sms == setting.active_sms) {  // the last have drained
      setting.active_sms = std::lround(factor * setting.active_sms);
    }
    return setting;
  }

 private:
  // What the chip's switching power is proportional to.
  double load_at(std::uint64_t hertz) const {
    const double volts = chip_.volts(hertz);
    return double(hertz) * volts * volts;
  }

  std::uint64_t fastest_within(double load) const {
    std::uint64_t step = kSteps;
    while (step > 0 && load_at(chip_.max_hertz * step / kSteps) > load) --step;
    return chip_.max_hertz * step / kSteps;
  }

  const Chip& chip_;
  double limit_;
};

}  // namespace

void add_power_cap_governor(engine::Registry& registry) {
  add_governor<PowerCap>(registry, "power_cap",
                         {{"limit", engine::Quantity::power, "", 1'000'000, 100'000'000'000,
                           "the power of each GPU, such as 150W"}});
}

}  // namespace simtlm::gpu
