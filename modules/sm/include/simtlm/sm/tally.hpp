// Counts a launch's profile. SMs that may run at once have a Tally each, and the sum does not
// depend on the host's threads.
#pragma once

#include <algorithm>
#include <array>
#include <deque>
#include <memory>
#include <utility>
#include <vector>

#include "simtlm/isa/tally.hpp"
#include "simtlm/protocols/stall.hpp"
#include "simtlm/sm/banks.hpp"
#include "simtlm/sm/coalescer.hpp"
#include "simtlm/sm/profile.hpp"

namespace simtlm::sm {

struct TallyPlan {
  std::size_t ops = 0;
  unsigned sms = 0;
  std::uint64_t first_wave = 0;  // the blocks that the GPU holds at once
  Banks banks{1};
  const isa::AddressSpace* memory = nullptr;
  bool stalls = false;
  // Where no barrier lies in a loop, each stage is a range of the code that begins at one of these,
  // and one table serves all. Otherwise it is empty, and each stage has a table for all the code.
  std::vector<std::uint32_t> stage_starts = {};
};

class Tally {
 public:
  struct Block {
    std::uint64_t index = 0;
    unsigned stage = 0;
    std::uint64_t longest = 0;  // among the warps that have finished this stage
    std::uint64_t path = 0;     // that, summed over the stages before
    std::uint64_t issued = 0;
  };
  using Stalls = std::array<std::uint64_t, protocols::kStalls>;

  explicit Tally(const TallyPlan& plan);

  // Puts a warp in its block's stage.
  void enter(const Block& block, isa::WarpTally& warp) {
    warp = {table_at(plan_.stage_starts.empty() ? block.stage : 0).data(), 0};
  }
  // The warp has exited, or a barrier has let it go.
  static void leave(Block& block, isa::WarpTally& warp) {
    block.longest = std::max(block.longest, warp.issued);
    block.issued += std::exchange(warp.issued, 0);
  }
  void end_stage(Block& block, std::uint32_t next_pc);
  void end_block(Block& block);

  std::uint64_t* access_of(isa::OpTally& op) {
    return op.access != nullptr ? op.access : add_access(op);
  }
  void count_shared(isa::OpTally& op, const isa::OnChipAccess& shared, unsigned wavefronts) {
    std::uint64_t* counts = access_of(op);
    counts[access::kWavefronts] += wavefronts;
    if (wavefronts > 1)
      counts[access::kConflicts] += wavefronts - std::min(wavefronts, plan_.banks.fewest(shared));
    if (shared.kind >= isa::AccessKind::atomic) counts[access::kTraits] |= access::kAtomic;
  }
  void count_shuffle(isa::OpTally& op) { access_of(op)[access::kTraits] |= access::kShuffle; }
  void count_constant(isa::OpTally& op, unsigned passes) {
    access_of(op)[access::kConstantPasses] += passes;
  }
  // `combined` atomics take one turn.
  void count_global(isa::OpTally& op, const isa::GlobalAccess& global, const LineRequest* lines,
                    unsigned count, bool cached, bool combined);
  void count_local(isa::OpTally& op, const isa::OnChipAccess& local, const LineRequest* lines,
                   unsigned count);

  bool counts_stalls() const { return !stalls_.empty(); }
  Stalls& stalls_at(std::uint32_t pc) { return stalls_[pc]; }

  void add(const Tally& other);
  void describe(Profile& profile) const;

 private:
  struct Stage {
    std::uint64_t visits = 0;
    std::uint64_t longest = 0;
  };
  using Table = std::vector<isa::OpTally>;  // by pc

  Table& table_at(unsigned index) {
    if (index >= tables_.size()) add_tables(index + 1);
    return tables_[index];
  }
  void add_tables(std::size_t count);
  void count_stage(Block& block);
  void describe_ops(unsigned index, Profile::Stage& stage) const;
  std::uint64_t* add_access(isa::OpTally& op);
  unsigned count_turns(const isa::GlobalAccess& global, const LineRequest& line, bool combined);

  const TallyPlan& plan_;
  std::vector<Stage> stages_;
  std::vector<Table> tables_;
  std::deque<access::Counts> accesses_;
  std::vector<Stalls> stalls_;
  std::uint64_t longest_block_ = 0;
  std::vector<std::uint64_t> first_wave_;  // micro-ops, by block number modulo the SMs
  std::vector<std::uint64_t> turns_;       // of atomics, by a hash of their place
};

// A launch's tallies, at most one for each SM.
class Tallies {
 public:
  explicit Tallies(const TallyPlan& plan) : plan_(plan), by_sm_(plan.sms) {}
  Tallies(const Tallies&) = delete;
  Tallies& operator=(const Tallies&) = delete;

  const TallyPlan& plan() const { return plan_; }
  Tally& of(unsigned sm) {
    if (!by_sm_[sm]) by_sm_[sm] = std::make_unique<Tally>(plan_);
    return *by_sm_[sm];
  }
  // Only while no SM runs.
  void describe(Profile& profile) const;

 private:
  TallyPlan plan_;
  std::vector<std::unique_ptr<Tally>> by_sm_;
};

}  // namespace simtlm::sm
