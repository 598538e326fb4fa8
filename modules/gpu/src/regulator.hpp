// Gives one GPU's governor its readings, and carries out what it decides.
#pragma once

#include "meter.hpp"
#include "netlist.hpp"
#include "simtlm/gpu/governor.hpp"

namespace simtlm::gpu {

// For alarms and control points only.
class Regulator {
 public:
  static bool is_wanted(const Hardware& hardware);

  Regulator(const Meter::Parts& parts, const Netlist& netlist, Meter& meter);

  Time next_alarm() const;
  // Returns whether the setting has changed.
  bool ring();

  // Readings leave out the time in which no kernel is running. A cooperative grid gets every SM,
  // or it might wait for ever for blocks that have none.
  void kernels_changed(bool running, bool cooperative);
  // Call it when an SM that is not active has emptied.
  void count_powered_sms();

 private:
  struct Follower {
    const engine::Clock& clock;
    std::uint64_t nominal_hertz;
  };

  void consult();
  void switch_over();
  void set_active_sms();

  Meter::Parts parts_;
  Meter& meter_;
  Time interval_;
  Time switch_latency_;
  std::vector<Follower> followers_;
  Governor::Chip chip_;
  std::unique_ptr<Governor> governor_;  // null once it has failed
  Governor::Reading reading_;
  Meter::Totals before_;  // when the reading began
  Meter::Totals after_;
  Meter::Totals paused_;  // when the last kernel ended
  Governor::Setting setting_;
  Governor::Setting next_setting_;
  Time switch_time_ = kNever;
  bool running_ = false;
  bool cooperative_ = false;
};

}  // namespace simtlm::gpu
