#include "simtlm/sm/tally.hpp"

#include <utility>

#include "simtlm/base/bits.hpp"
#include "simtlm/engine/line.hpp"

namespace simtlm::sm {
namespace {

using isa::AccessKind;

// These bound what a profile takes of the host's memory and of the results.
constexpr std::size_t kMostStages = 40;
constexpr std::size_t kMostRows = 1 << 15;

// Atomics within so many bytes have one home, and wait for each other.
constexpr std::uint64_t kPlaceBytes = 256;
constexpr std::size_t kPlaces = 127;

// In the order of isa::AccessKind.
constexpr std::array<unsigned, 4> kKindTraits = {0, access::kWrites, access::kAtomic,
                                                 access::kAtomic | access::kWrites};

void count_lines(std::uint64_t* counts, const LineRequest* lines, unsigned count, unsigned repeats,
                 isa::LaneMask lanes, unsigned lane_bytes) {
  constexpr std::array<std::uint8_t, 16> kBits = {0, 1, 1, 2, 1, 2, 2, 3, 1, 2, 2, 3, 2, 3, 3, 4};
  unsigned sectors = 0;
  for (unsigned i = 0; i < count; ++i) sectors += kBits[lines[i].sectors];
  sectors *= repeats;
  const unsigned bytes = isa::count_lanes(lanes) * lane_bytes;
  ++counts[access::kRequests];
  counts[access::kTransactions] += count * repeats;
  counts[access::kSectors] += sectors;
  counts[access::kUsedBytes] += std::min(bytes, sectors * engine::kSectorBytes);
}

void add_each(std::vector<std::uint64_t>& sums, const std::vector<std::uint64_t>& more) {
  sums.resize(std::max(sums.size(), more.size()));
  for (std::size_t i = 0; i < more.size(); ++i) sums[i] += more[i];
}

std::uint64_t largest(const std::vector<std::uint64_t>& values) {
  return values.empty() ? 0 : *std::max_element(values.begin(), values.end());
}

void add_row(std::vector<Profile::Row>& rows, std::uint32_t pc, const std::uint64_t* counts,
             unsigned size) {
  while (size != 0 && counts[size - 1] == 0) --size;
  if (size != 0) rows.push_back({pc, {counts, counts + size}});
}

}  // namespace

Tally::Tally(const TallyPlan& plan)
    : plan_(plan),
      stages_(plan.stage_starts.empty()
                  ? std::clamp<std::size_t>(kMostRows / (plan.ops + 1), 2, kMostStages)
                  : std::min(plan.stage_starts.size(), kMostStages)),
      stalls_(plan.stalls ? plan.ops : 0) {}

void Tally::add_tables(std::size_t count) {
  while (tables_.size() < count) tables_.emplace_back(plan_.ops);
}

std::uint64_t* Tally::add_access(isa::OpTally& op) {
  return op.access = accesses_.emplace_back().data();
}

void Tally::count_stage(Block& block) {
  ++stages_[block.stage].visits;
  stages_[block.stage].longest += block.longest;
  block.path += std::exchange(block.longest, 0);
}

void Tally::end_stage(Block& block, std::uint32_t next_pc) {
  count_stage(block);
  const std::vector<std::uint32_t>& starts = plan_.stage_starts;
  const auto has_next = [&] { return block.stage + 1 < stages_.size(); };
  if (starts.empty()) {
    block.stage += has_next() ? 1 : 0;
  } else {
    while (has_next() && starts[block.stage + 1] <= next_pc) ++block.stage;
  }
}

void Tally::end_block(Block& block) {
  count_stage(block);
  longest_block_ = std::max(longest_block_, block.path);
  if (block.index >= plan_.first_wave) return;
  first_wave_.resize(plan_.sms);
  first_wave_[block.index % plan_.sms] += block.issued;
}

void Tally::count_global(isa::OpTally& op, const isa::GlobalAccess& global,
                         const LineRequest* lines, unsigned count, bool cached, bool combined) {
  if (count == 0) return;
  std::uint64_t* counts = access_of(op);
  const bool is_texture = global.caching == isa::GlobalAccess::Caching::texture;
  counts[access::kTraits] |= kKindTraits[unsigned(global.kind)] |
                             (cached && global.kind == AccessKind::load ? access::kCached : 0) |
                             (is_texture ? access::kTexture : 0);
  count_lines(counts, lines, count, 1, global.lanes, global.bytes);
  if (global.kind < AccessKind::atomic) return;
  for (unsigned i = 0; i < count; ++i) {
    counts[access::kAtomicTurns] += count_turns(global, lines[i], combined);
  }
}

// Lanes with one address take turns, and so do a line's sectors.
unsigned Tally::count_turns(const isa::GlobalAccess& global, const LineRequest& line,
                            bool combined) {
  std::array<std::uint8_t, engine::kLineBytes> lanes_at{};
  unsigned turns = count_bits(line.sectors);
  for (const unsigned lane : SetBits(combined ? 0 : line.lanes)) {
    turns = std::max<unsigned>(turns, ++lanes_at[global.address[lane] % engine::kLineBytes]);
  }
  const std::uint64_t address = global.address[lowest_bit(line.lanes)];
  const isa::Allocation* allocation =
      global.allocation != nullptr ? global.allocation : plan_.memory->find(address);
  turns_.resize(kPlaces);
  turns_[(address - allocation->address + allocation->physical) / kPlaceBytes % kPlaces] += turns;
  return turns;
}

void Tally::count_local(isa::OpTally& op, const isa::OnChipAccess& local, const LineRequest* lines,
                        unsigned count) {
  if (count == 0) return;
  std::uint64_t* counts = access_of(op);
  counts[access::kTraits] |= kKindTraits[unsigned(local.kind)] | access::kLocal;
  count_lines(counts, lines, count, ceil_div(local.bytes, 4), local.lanes, local.bytes);
}

void Tally::add(const Tally& other) {
  for (std::size_t index = 0; index < stages_.size(); ++index) {
    stages_[index].visits += other.stages_[index].visits;
    stages_[index].longest += other.stages_[index].longest;
  }
  for (unsigned index = 0; index < other.tables_.size(); ++index) {
    Table& table = table_at(index);
    const Table& more = other.tables_[index];
    for (const isa::OpTally& op : more) {
      if (op.issues == 0) continue;
      isa::OpTally& sum = table[&op - more.data()];
      sum.issues += op.issues;
      sum.lanes += op.lanes;
      if (op.access == nullptr) continue;
      std::uint64_t* counts = access_of(sum);
      counts[access::kTraits] |= op.access[access::kTraits];
      for (unsigned field = 1; field < access::kFields; ++field) counts[field] += op.access[field];
    }
  }
  for (std::size_t pc = 0; pc < stalls_.size(); ++pc) {
    for (unsigned i = 0; i < protocols::kStalls; ++i) stalls_[pc][i] += other.stalls_[pc][i];
  }
  longest_block_ = std::max(longest_block_, other.longest_block_);
  add_each(first_wave_, other.first_wave_);
  add_each(turns_, other.turns_);
}

void Tally::describe_ops(unsigned index, Profile::Stage& stage) const {
  const std::vector<std::uint32_t>& starts = plan_.stage_starts;
  const unsigned table = starts.empty() ? index : 0;
  if (table >= tables_.size()) return;
  const Table& ops = tables_[table];
  const std::uint32_t first = starts.empty() ? 0 : starts[index];
  const std::uint32_t end =
      starts.empty() || index + 1 == stages_.size() ? plan_.ops : starts[index + 1];
  for (std::uint32_t pc = first; pc < end; ++pc) {
    const isa::OpTally& op = ops[pc];
    if (op.issues == 0) continue;
    const bool goes_on =
        pc != first && ops[pc - 1].issues == op.issues && ops[pc - 1].lanes == op.lanes;
    if (!goes_on) stage.runs.push_back({pc, 0, op.issues, op.lanes});
    ++stage.runs.back().size;
    if (op.access != nullptr) add_row(stage.accesses, pc, op.access, access::kFields);
  }
}

void Tally::describe(Profile& profile) const {
  for (unsigned index = 0; index < stages_.size(); ++index) {
    Profile::Stage stage{stages_[index].visits, stages_[index].longest, {}, {}};
    describe_ops(index, stage);
    if (!stage.runs.empty()) profile.stages.push_back(std::move(stage));
  }
  for (std::uint32_t pc = 0; pc < stalls_.size(); ++pc) {
    add_row(profile.stalls, pc, stalls_[pc].data(), protocols::kStalls);
  }
  profile.longest_block = longest_block_;
  profile.busiest_sm = largest(first_wave_);
  profile.hottest_turns = largest(turns_);
}

void Tallies::describe(Profile& profile) const {
  Tally sum(plan_);
  for (const std::unique_ptr<Tally>& tally : by_sm_) {
    if (tally) sum.add(*tally);
  }
  sum.describe(profile);
}

}  // namespace simtlm::sm
