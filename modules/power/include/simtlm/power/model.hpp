// Turns the monitors' counts into energy. docs/power.md gives the equations.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "simtlm/base/time.hpp"
#include "simtlm/platform/platform.hpp"
#include "simtlm/power/voltage.hpp"

namespace simtlm::power {

// What is in force over a stretch of time, in one GPU.
struct OperatingPoint {
  std::uint64_t core_hertz = 0;  // the SMs' clock, which decides the chip's voltage
  std::uint64_t dram_hertz = 0;
  unsigned powered_sms = 0;  // the others neither leak nor get a clock
};

// Joules, in the order of Model::components().
using Energy = std::vector<double>;

double total_of(const Energy& energy);

// One coefficient of the platform, and what it is multiplied by.
struct Term {
  enum class Basis : std::uint8_t {
    event,          // joules for each count
    counted_cycle,  // watts, during core cycles that a monitor counts
    time,           // watts
    sm_time,        // watts for each powered SM
    sm_cycle,       // joules for each powered SM and core cycle
    dram_cycle,     // joules for each cycle of the DRAM's clock
  };

  std::string path;  // in the platform: "power.l1.byte"
  Basis basis = Basis::event;
  bool on_chip = true;  // so it goes with the square of the voltage
  double value = 0;     // in joules or watts, at the nominal voltage
  unsigned component = 0;
  unsigned counter = 0;  // only if counted()

  bool counted() const { return basis <= Basis::counted_cycle; }
  bool in_watts() const { return basis >= Basis::counted_cycle && basis <= Basis::sm_time; }
  // Its energy is `value` times this, at the nominal voltage.
  double exposure(double count, double seconds, const OperatingPoint& point) const;
};

// At one operating point, energy is linear in counts and in time. So a run may be cut into
// stretches anywhere, and must be wherever the point changes: their energies add up to the whole.
// A stretch costs add_activity for each kernel's counts, and add_standing once for the GPU, which
// kernels that run together share.
class Model {
 public:
  // Empty if the platform has no monitors. Throws InputError.
  static std::optional<Model> of(const platform::Platform& platform);

  const std::vector<std::string>& components() const { return components_; }
  // The names of the counters that cost energy, such as "power.l1.bytes".
  const std::vector<std::string>& counters() const { return counters_; }
  const std::vector<Term>& terms() const { return terms_; }
  // The platform's own clocks, with every SM powered.
  const OperatingPoint& nominal_point() const { return nominal_point_; }
  const VoltageCurve& voltages() const { return voltages_; }
  double nominal_volts() const { return nominal_volts_; }
  // What on-chip terms are multiplied by.
  double chip_scale(std::uint64_t core_hertz) const;

  Energy zero() const { return Energy(components_.size()); }
  // `counts` are in the order of counters().
  void add_activity(const std::vector<std::uint64_t>& counts, const OperatingPoint& point,
                    Energy& energy) const;
  // The same by name. A counter that is absent is zero.
  void add_activity(const std::map<std::string, std::uint64_t>& counts, const OperatingPoint& point,
                    Energy& energy) const;
  // `share` of what the board draws whatever it runs.
  void add_standing(Time span, const OperatingPoint& point, double share, Energy& energy) const;

  std::map<std::string, double> by_name(const Energy& energy) const;

 private:
  explicit Model(const platform::BlockSpec& model);
  void add_terms(const platform::BlockSpec& spec);

  VoltageCurve voltages_;
  double nominal_volts_;
  OperatingPoint nominal_point_;
  std::vector<std::string> components_;
  std::vector<std::string> counters_;
  std::vector<Term> terms_;
};

}  // namespace simtlm::power
