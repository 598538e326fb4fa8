#include "simtlm/memory/dram_channel.hpp"

#include <gtest/gtest.h>

namespace simtlm::memory {
namespace {

// Eight banks in four groups, 32 bytes a cycle, and no rule but those that a case sets.
DramSpec unconstrained() {
  DramSpec spec{};
  spec.banks = 8;
  spec.bank_groups = 4;
  spec.row_bytes = 1024;
  spec.bus_bytes = spec.burst_bytes = 32;
  spec.refresh = Refresh::off;
  return spec;
}

struct Access {
  std::uint8_t bank;
  std::uint64_t row = 0;
  bool write = false;
  Cycle arrival = 0;
};

// The first column command of each access, which is of a whole line: four cycles of data.
std::vector<Cycle> columns(const DramSpec& spec, const std::vector<Access>& accesses) {
  DramChannel channel(spec);
  std::vector<Cycle> cycles;
  for (const auto& [bank, row, write, arrival] : accesses) {
    const DramRequest request{nullptr, arrival, row, bank, std::uint8_t(bank % 4), 4, write, 4};
    const DramChannel::Plan plan = channel.plan(request, 0);
    channel.commit(request, plan);
    cycles.push_back(plan.column);
  }
  return cycles;
}

TEST(DramChannel, ObeysEachTiming) {
  struct Case {
    const char* name;
    Cycle DramSpec::*timing;
    std::vector<Access> accesses;
    std::vector<Cycle> columns;  // when the timing is 50
  };
  const Case cases[] = {
      {"tRCD overlaps across banks", &DramSpec::rcd, {{0}, {1}, {0}}, {50, 54, 58}},
      {"tRP, from the last burst at 3", &DramSpec::rp, {{0}, {0, 1}}, {0, 53}},
      {"tRAS", &DramSpec::ras, {{0}, {0, 1}}, {0, 50}},
      {"tRC", &DramSpec::rc, {{0}, {1}, {0, 1}}, {0, 4, 50}},
      {"tRTP, from the last burst at 3", &DramSpec::rtp, {{0}, {0}, {0, 1}}, {0, 4, 57}},
      {"tWR", &DramSpec::wr, {{0, 0, true}, {0, 1, true}}, {0, 54}},
      {"tWTR", &DramSpec::wtr, {{0, 0, true}, {1, 0, true}, {2}}, {0, 4, 58}},
      {"tWL delays a read", &DramSpec::wl, {{0, 0, true}, {1}}, {0, 54}},
      {"tCL delays a write", &DramSpec::cl, {{0}, {1}, {2, 0, true}}, {0, 4, 58}},
      {"read to write", &DramSpec::rtw, {{0}, {1, 0, true}, {2}}, {0, 54, 58}},
      {"tRRD", &DramSpec::rrd, {{0}, {1}, {0}, {2}}, {0, 50, 54, 100}},
      {"tFAW", &DramSpec::faw, {{0}, {1}, {2}, {3}, {4}}, {0, 4, 8, 12, 50}},
      {"tCCD, four bursts in a group", &DramSpec::ccd, {{0}, {1}, {4}}, {0, 4, 200}},
  };
  for (const Case& test : cases) {
    DramSpec spec = unconstrained();
    spec.*test.timing = 50;
    EXPECT_EQ(columns(spec, test.accesses), test.columns) << test.name;
  }
}

TEST(DramChannel, RefreshClosesRowsAndHoldsBanks) {
  DramSpec spec = unconstrained();
  spec.rcd = 10;
  spec.rp = 5;
  spec.refi = 800;
  spec.rfc = 60;
  spec.refresh = Refresh::all_banks;
  // An open bank precharges first. Long afterwards, only the latest refresh matters.
  EXPECT_EQ(columns(spec, {{0},
                           {1, 0, false, 801},
                           {0, 0, false, 802},
                           {0, 0, false, 80'010},
                           {0, 0, false, 81'000}}),
            (std::vector<Cycle>{10, 870, 875, 80'070, 81'010}));
  // Bank n's turn is at 100 (n + 1).
  spec.refresh = Refresh::per_bank;
  EXPECT_EQ(columns(spec, {{1, 0, false, 101}, {0, 0, false, 102}}),
            (std::vector<Cycle>{111, 170}));
}

TEST(DramChannel, DecodesRowsAndWholeBursts) {
  DramSpec spec = unconstrained();
  spec.burst_bytes = 64;
  const DramChannel channel(spec);
  const DramRequest request = channel.decode(5 * 1024 + 896, 32, false, 0);
  EXPECT_EQ(request.bank, 5);
  EXPECT_EQ(request.group, 1);
  EXPECT_EQ(request.row, 0);
  EXPECT_EQ(request.bus_cycles, 2);
  EXPECT_EQ(channel.decode(3 * 8 * 1024, 32, false, 0).row, 3);
}

}  // namespace
}  // namespace simtlm::memory
