// The defaults describe one HBM2 channel at 877 MHz, with its two pseudo-channels taken as one.
// The timings are estimates, typical of that generation.
#include "dram_parameters.hpp"

#include <string>

#include "simtlm/base/bits.hpp"
#include "simtlm/memory/dram_scheduler.hpp"

namespace simtlm::memory {
namespace {

using engine::Quantity;

struct TimingSpec {
  const char* name;
  Cycle DramSpec::*field;
  const char* fallback;
  const char* help;
};

constexpr TimingSpec kTimings[] = {
    {"timing.rcd", &DramSpec::rcd, "12", "tRCD: from activation to a column command"},
    {"timing.rp", &DramSpec::rp, "12", "tRP: from precharge to activation"},
    {"timing.ras", &DramSpec::ras, "29", "tRAS: from activation to precharge"},
    {"timing.rc", &DramSpec::rc, "41", "tRC: between activations of one bank"},
    {"timing.cl", &DramSpec::cl, "12", "tCL: from a read command to its data"},
    {"timing.wl", &DramSpec::wl, "4", "tWL: from a write command to its data"},
    {"timing.wr", &DramSpec::wr, "14", "tWR: from the end of write data to precharge"},
    {"timing.wtr", &DramSpec::wtr, "6", "tWTR: from the end of write data to a read command"},
    {"timing.rtp", &DramSpec::rtp, "4", "tRTP: from a read command to precharge"},
    {"timing.rrd", &DramSpec::rrd, "2", "tRRD: between activations of different banks"},
    {"timing.faw", &DramSpec::faw, "12", "tFAW: the window that holds at most four activations"},
    {"timing.ccd", &DramSpec::ccd, "2", "tCCD_L: between bursts in one bank group"},
    {"timing.rtw", &DramSpec::rtw, "2", "the idle bus between read data and write data"},
    {"timing.refi", &DramSpec::refi, "3420", "tREFI: between refreshes of one bank"},
    {"timing.rfc", &DramSpec::rfc, "140", "tRFC: how long a refresh holds its banks"},
};

}  // namespace

std::vector<engine::ParameterSpec> dram_parameters() {
  std::vector<engine::ParameterSpec> specs = {
      {"policy", Quantity::policy, "frfcfs", 0, 0, "which request goes next", DramScheduler::kKind},
      {"queue", Quantity::count, "48", 1, 1024, "reads that may wait, and as many writes"},
      {"write_batch", Quantity::count, "24", 1, 1024,
       "writes that gather, and then go together, while reads wait; at most the queue"},
      {"write_wait", Quantity::cycles, "0", 0, 100'000,
       "after the latest write, before less than a batch may use an idle bus"},
      {"latency", Quantity::cycles, "97", 0, 100'000,
       "what the controller, its interface and the wires add to a read"},
      {"bus_bytes", Quantity::bytes, "32", 1, 1024, "what the pins carry in a cycle of this clock"},
      {"burst_bytes", Quantity::bytes, "32", 8, 128, "what one column command moves"},
      {"overhead", Quantity::count, "0", 0, 1000,
       "idle bus cycles for each 100 with data: losses that the timings do not explain"},
      {"banks", Quantity::count, "32", 1, kMaxBanks, "banks in the channel"},
      {"bank_groups", Quantity::count, "8", 1, kMaxBanks, "groups into which the banks divide"},
      {"row_bytes", Quantity::bytes, "1KiB", 128, 65'536, "the size of a bank's row buffer"},
      {"refresh", Quantity::choice, "per_bank", 0, 0, "whether banks refresh in turn or together",
       "per_bank|all_banks|off"},
  };
  for (const TimingSpec& timing : kTimings) {
    specs.push_back({timing.name, Quantity::cycles, timing.fallback, 0, 1'000'000, timing.help});
  }
  return specs;
}

DramSpec dram_spec(const engine::Parameters& parameters) {
  DramSpec spec{};
  spec.banks = parameters.number("banks");
  spec.bank_groups = parameters.number("bank_groups");
  spec.row_bytes = parameters.number("row_bytes");
  spec.bus_bytes = parameters.number("bus_bytes");
  spec.burst_bytes = parameters.number("burst_bytes");
  spec.overhead = parameters.number("overhead");
  spec.refresh = Refresh(parameters.number("refresh"));
  for (const TimingSpec& timing : kTimings) spec.*timing.field = parameters.number(timing.name);
  return spec;
}

void check_dram(const engine::Parameters& parameters, unsigned) {
  const DramSpec spec = dram_spec(parameters);
  if (spec.banks % spec.bank_groups != 0) {
    parameters.refuse(
        "banks", "must be a multiple of bank_groups, which is " + parameters.text("bank_groups"));
  }
  if (!is_power_of_two(spec.burst_bytes))
    parameters.refuse("burst_bytes", "must be a power of two");
  if (spec.row_bytes % 128 != 0) parameters.refuse("row_bytes", "must hold whole lines of 128B");
  const Cycle per_refresh = spec.rp + spec.rfc + spec.rcd;
  if (spec.refresh != Refresh::off && spec.refi <= per_refresh) {
    parameters.refuse("timing.refi", "must exceed rp + rfc + rcd, which is " +
                                         std::to_string(per_refresh) +
                                         ", or no request fits between refreshes");
  }
}

}  // namespace simtlm::memory
