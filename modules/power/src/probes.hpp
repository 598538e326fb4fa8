// What the monitors count, on each protocol.
#pragma once

#include <algorithm>

#include "simtlm/base/bits.hpp"
#include "simtlm/engine/memory_payload.hpp"
#include "simtlm/protocols/issue_payload.hpp"
#include "simtlm/protocols/shared_payload.hpp"
#include "tally.hpp"

namespace simtlm::power {

// Each probe's counters() are in the order of its Counter.
class IssueProbe {
 public:
  using Payload = protocols::IssuePayload;
  enum Counter : unsigned { kInstructions, kAwakeCycles, kAwakeLaneCycles, kOperands, kLanes };
  using Counts = Tally<kLanes + isa::kUnits>;

  static std::vector<engine::CounterSpec> counters() {
    std::vector<engine::CounterSpec> specs = {
        {"{}.instructions", "warp instructions"},
        {"{}.awake_cycles", "cycles in which a scheduler had warps, and did not sleep"},
        {"{}.awake_lane_cycles", "the same, times the active lanes of its next instruction"},
        {"{}.operands", "registers read and written, once for each active lane"},
    };
    for (const std::string unit : isa::kUnitNames) {
      specs.push_back({"{}." + unit + "_lanes", "active lanes, times their passes through it"});
    }
    return specs;
  }

  void completed(const Payload& issue, Counts& counts) {
    const isa::MicroOp& op = *issue.op;
    const unsigned lanes = issue.lanes;
    const Cycle awake = std::min(issue.cycle + 1 - counted_until_, kLongestWait);
    counted_until_ = issue.cycle + 1;
    if (issue.kind == Payload::Kind::warp_left) --warps_;
    counts[kAwakeCycles] += awake;
    counts[kAwakeLaneCycles] += awake * lanes;
    counts[kInstructions] += 1;
    counts[kOperands] += std::min<unsigned>(op.register_count, kMostOperands) * lanes;
    counts[kLanes + unsigned(op.unit)] += op.passes * lanes;
  }
  void answered(const Payload& news, Counts&) {
    if (news.kind == Payload::Kind::warp_left) --warps_;
    if (news.kind == Payload::Kind::warp_started && warps_++ == 0) counted_until_ = news.cycle;
  }

 private:
  // A scheduler that issues nothing for longer counts as asleep for the rest.
  static constexpr Cycle kLongestWait = 1024;
  // Each step of a matrix product waits for whole fragments, but moves only two registers of each.
  static constexpr unsigned kMostOperands = 8;

  Cycle counted_until_ = 0;
  unsigned warps_ = 0;
};

struct SharedProbe {
  using Payload = protocols::SharedPayload;
  enum Counter : unsigned { kRequests, kWavefronts };
  using Counts = Tally<kWavefronts + 1>;

  static std::vector<engine::CounterSpec> counters() {
    return {{"{}.requests", "accesses and shuffles"},
            {"{}.wavefronts", "their passes through the banks"}};
  }

  static void completed(const Payload& access, Counts& counts) {
    counts[kRequests] += 1;
    counts[kWavefronts] += access.wavefronts;
  }
  static void answered(const Payload& access, Counts& counts) { completed(access, counts); }
};

// Counts a request when it is answered, since only then is it known how it was served.
struct MemoryProbe {
  using Payload = engine::MemoryPayload;
  enum Counter : unsigned { kRequests, kBytes, kHits, kActivations };
  using Counts = Tally<kActivations + 1>;

  static std::vector<engine::CounterSpec> counters() {
    return {{"{}.requests", "each for part of one line"},
            {"{}.bytes", "in whole sectors"},
            {"{}.hits", "requests that the next cache held whole, or whose DRAM row was open"},
            {"{}.activations", "requests that opened a DRAM row"}};
  }

  static void completed(const Payload& request, Counts& counts) {
    if (request.kind == Payload::Kind::invalidate) return;
    counts[kRequests] += 1;
    counts[kBytes] += engine::kSectorBytes * count_bits(request.sectors);
    counts[kHits] += request.served == Payload::Served::hit ? 1 : 0;
    counts[kActivations] += request.served == Payload::Served::opened_row ? 1 : 0;
  }
  static void answered(const Payload& response, Counts& counts) { completed(response, counts); }
};

}  // namespace simtlm::power
