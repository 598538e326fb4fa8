#include "simtlm/memory/dram_channel.hpp"

#include "simtlm/base/bits.hpp"

namespace simtlm::memory {

DramChannel::DramChannel(const DramSpec& spec)
    : spec_(spec), columns_(spec.row_bytes), bank_map_(spec.banks), group_map_(spec.bank_groups) {
  restart(0);
}

void DramChannel::restart(Cycle now) {
  rows_.assign(spec_.banks, kClosed);
  banks_.assign(spec_.banks, {});
  group_ready_.assign(spec_.bank_groups, 0);
  window_ends_ = {};
  overhead_owed_ = 0;
  activate_ready_ = read_ready_ = write_ready_ = 0;
  if (spec_.refresh == Refresh::off) return;
  for (unsigned bank = 0; bank < spec_.banks; ++bank) {
    const unsigned turn = spec_.refresh == Refresh::per_bank ? bank + 1 : spec_.banks;
    banks_[bank].next_refresh = now + spec_.refi * turn / spec_.banks;
  }
}

DramRequest DramChannel::decode(std::uint64_t address, unsigned bytes, bool write,
                                Cycle arrival) const {
  const auto [bank, row] = bank_map_.hashed(columns_.linear(address).round);
  const unsigned bursts = (bytes + spec_.burst_bytes - 1) / spec_.burst_bytes;
  const unsigned bus_cycles = (bursts * spec_.burst_bytes + spec_.bus_bytes - 1) / spec_.bus_bytes;
  return {nullptr,
          arrival,
          row,
          std::uint8_t(bank),
          std::uint8_t(group_map_.linear(bank).bucket),
          std::uint8_t(bursts),
          write,
          std::uint8_t(bus_cycles)};
}

// Only the latest refresh that fell due can still be under way, and any closes the row.
void DramChannel::refresh_first(Plan& plan, const DramRequest& request) const {
  const Bank& bank = banks_[request.bank];
  const Cycle due = plan.column - (plan.column - bank.next_refresh) % spec_.refi;
  Cycle start = due;
  if (due == bank.next_refresh && rows_[request.bank] != kClosed) {
    start = std::max(due, bank.precharge_ready) + spec_.rp;
  }
  activate(plan, bank, std::max(request.arrival, start + spec_.rfc));
  plan.next_refresh = due + spec_.refi;
}

Cycle DramChannel::commit(const DramRequest& request, const Plan& plan) {
  Bank& bank = banks_[request.bank];
  bank.next_refresh = plan.next_refresh;
  if (plan.activation != kNever) {
    rows_[request.bank] = request.row;
    bank.activate_ready = plan.activation + spec_.rc;
    bank.precharge_ready = plan.activation + spec_.ras;
    window_ends_[oldest_window_] = plan.activation + spec_.faw;
    oldest_window_ = (oldest_window_ + 1) % window_ends_.size();
    activate_ready_ = std::max(plan.activation + spec_.rrd, window_ends_[oldest_window_]);
  }
  // A controller interleaves the bursts of different groups, so tCCD limits a group's rate.
  group_ready_[request.group] = plan.column + request.bursts * spec_.ccd;
  const Cycle commands_end = plan.column + request.bus_cycles;
  const Cycle data_end = commands_end + (request.write ? spec_.wl : spec_.cl);
  if (request.write) {
    write_ready_ = commands_end;
    read_ready_ = data_end + spec_.wtr;
    bank.precharge_ready = std::max(bank.precharge_ready, data_end + spec_.wr);
  } else {
    read_ready_ = commands_end;
    write_ready_ = std::max(commands_end + spec_.wl, data_end + spec_.rtw) - spec_.wl;
    bank.precharge_ready = std::max(bank.precharge_ready, commands_end - 1 + spec_.rtp);
  }
  if (spec_.overhead != 0) {
    overhead_owed_ += request.bus_cycles * spec_.overhead;
    read_ready_ += overhead_owed_ / 100;
    write_ready_ += overhead_owed_ / 100;
    overhead_owed_ %= 100;
  }
  return data_end;
}

}  // namespace simtlm::memory
