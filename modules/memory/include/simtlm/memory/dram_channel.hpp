// The banks and the data bus of one DRAM channel, and the rules between their commands. All times
// are cycles of the command clock.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <vector>

#include "simtlm/base/interleaver.hpp"
#include "simtlm/base/time.hpp"

namespace simtlm::engine {
struct MemoryPayload;
}

namespace simtlm::memory {

constexpr unsigned kMaxBanks = 64;

enum class Refresh : std::uint8_t { per_bank, all_banks, off };

// The timings are named as in a datasheet, less the leading t.
struct DramSpec {
  unsigned banks, bank_groups, row_bytes, bus_bytes, burst_bytes;
  Refresh refresh;
  Cycle rcd, rp, ras, rc, cl, wl, wr, wtr, rtp, rrd, faw, ccd, rtw, refi, rfc;
  unsigned overhead;  // idle bus cycles for each 100 with data
};

struct DramRequest {
  engine::MemoryPayload* payload;
  Cycle arrival;
  std::uint64_t row;
  std::uint8_t bank;
  std::uint8_t group;
  std::uint8_t bursts;
  bool write;
  std::uint8_t bus_cycles;
  std::uint8_t launch = 0;
};

// A request is placed whole, when its column commands are due. Its precharge and activation are
// put as early as the rules allow after its arrival, so they overlap with other banks' data.
class DramChannel {
 public:
  struct Plan {
    Cycle activation;  // kNever for a row hit
    Cycle column;      // of its first column command
    Cycle next_refresh;
  };

  explicit DramChannel(const DramSpec& spec);

  // Closes every row, and counts the refresh interval from `now`.
  void restart(Cycle now);

  // Consecutive addresses fill a row; consecutive rows go to different banks and groups.
  DramRequest decode(std::uint64_t address, unsigned bytes, bool write, Cycle arrival) const;

  bool is_open(const DramRequest& request) const { return rows_[request.bank] == request.row; }
  // The earliest column command that the data bus allows.
  Cycle bus_ready(bool write) const { return write ? write_ready_ : read_ready_; }

  // The earliest that the request could be served, with no column command before `now`.
  Plan plan(const DramRequest& request, Cycle now) const {
    const Bank& bank = banks_[request.bank];
    Plan plan{
        kNever,
        std::max({now, request.arrival, bus_ready(request.write), group_ready_[request.group]}),
        bank.next_refresh};
    if (!is_open(request)) {
      const Cycle closed = rows_[request.bank] == kClosed
                               ? request.arrival
                               : std::max(request.arrival, bank.precharge_ready) + spec_.rp;
      activate(plan, bank, closed);
    }
    if (plan.column >= bank.next_refresh) refresh_first(plan, request);
    return plan;
  }

  // Carries a fresh plan out, and returns the cycle at which its data has crossed the bus.
  Cycle commit(const DramRequest& request, const Plan& plan);

 private:
  static constexpr std::uint64_t kClosed = ~std::uint64_t{0};

  struct Bank {
    Cycle activate_ready = 0;
    Cycle precharge_ready = 0;
    Cycle next_refresh = kNever;
  };

  void activate(Plan& plan, const Bank& bank, Cycle not_before) const {
    plan.activation = std::max({not_before, bank.activate_ready, activate_ready_});
    plan.column = std::max(plan.column, plan.activation + spec_.rcd);
  }
  void refresh_first(Plan& plan, const DramRequest& request) const;

  DramSpec spec_;
  Interleaver columns_;
  Interleaver bank_map_;
  Interleaver group_map_;
  std::vector<std::uint64_t> rows_;  // the open one of each bank
  std::vector<Bank> banks_;
  std::vector<Cycle> group_ready_;
  std::array<Cycle, 4> window_ends_{};  // of the latest four activations
  unsigned oldest_window_ = 0;
  unsigned overhead_owed_ = 0;  // in hundredths of a cycle
  Cycle activate_ready_ = 0;
  Cycle read_ready_ = 0;
  Cycle write_ready_ = 0;
};

}  // namespace simtlm::memory
