// List scheduling between fences, against rough latencies that hold for any platform.
#include <algorithm>
#include <unordered_map>

#include "liveness.hpp"
#include "passes/passes.hpp"
#include "recipes.hpp"

namespace simtlm::lower {
namespace {

// An instruction passes at most so many others, and those that have passed hold only as many words
// of results as the budget has room for. Without a limit every load would start at once.
constexpr std::size_t kWindow = 64;
constexpr std::uint32_t kLeastWordsAhead = 8;

// ptxas spends registers on overlap up to the next count at which an SM would hold fewer warps.
std::uint32_t budget_for(std::uint32_t words) {
  constexpr std::array<std::uint32_t, 10> kSteps = {32, 40, 48, 56, 64, 72, 80, 96, 128, 168};
  const auto* step = std::lower_bound(kSteps.begin(), kSteps.end(), words + kSpareRegisters);
  return step == kSteps.end() ? kMostRegisters : *step;
}

std::uint32_t latency_of(const Instruction& instruction) {
  // By Unit.
  constexpr std::array<std::uint32_t, isa::kUnits> kLatencies = {4, 4, 8, 6, 18, 14, 24, 4, 1, 24};
  constexpr std::uint32_t kOffChip = 300;
  if (instruction.shape == Shape::texel_fetch) return kOffChip;
  const bool off_chip = instruction.shape == Shape::access && instruction.op.unit == Unit::memory &&
                        instruction.space != Space::shared && instruction.space != Space::constant;
  return off_chip ? kOffChip : kLatencies[static_cast<unsigned>(instruction.op.unit)];
}

// A predicate that outlives its block is a guard, which is read long before the other operands.
std::uint32_t latency_beyond_block(const Instruction& instruction) {
  constexpr std::uint32_t kGuardLatency = 12;
  if (instruction.results.empty()) return 0;
  return instruction.results[0].width == Width::predicate ? kGuardLatency : latency_of(instruction);
}

bool is_barrier(const Instruction& instruction) { return instruction.op.perform == isa::barrier; }

// Arithmetic and loads of constants do not care what other warps have done.
bool may_pass_barrier(const Instruction& instruction) {
  if (instruction.has_effects()) return false;
  return instruction.op.unit != Unit::memory || instruction.space == Space::constant;
}

bool may_conflict(const Instruction& a, const Instruction& b) {
  return ((a.order | b.order) & order::kWrites) != 0 && a.space != Space::constant &&
         b.space != Space::constant &&
         (a.space == b.space || a.space == Space::generic || b.space == Space::generic);
}

// Whether a plain load misses a plain store, given that their base has not changed. Shared memory
// is left in order, for programs that pass values among lanes without saying so.
bool lie_apart(const Instruction& store, const Instruction& load) {
  const auto is_plain = [](const Instruction& access, Order order) {
    return access.shape == Shape::access && access.order == order &&
           access.space == Space::global && access.sources[0].is_register();
  };
  if (!is_plain(store, order::kWrites) || !is_plain(load, order::kReads) ||
      !(store.sources[0] == load.sources[0])) {
    return false;
  }
  const std::int64_t distance = std::int64_t{load.op.offset} - store.op.offset;
  return distance >= store.memory().bytes() || -distance >= load.memory().bytes();
}

class Scheduler {
 public:
  Scheduler(Instruction* code, std::size_t count) : code_(code), nodes_(count) {
    for (std::uint32_t i = 0; i < count; ++i) add_dependences(i);
    for (std::size_t i = count; i-- > 0;) {
      nodes_[i].height = latency_beyond_block(code[i]);
      for (const Edge& edge : nodes_[i].edges) {
        nodes_[i].height = std::max(nodes_[i].height, edge.latency + nodes_[edge.to].height);
      }
    }
  }

  void run(std::uint32_t most_words_ahead) {
    std::vector<Instruction> ordered;
    ordered.reserve(nodes_.size());
    std::uint32_t oldest = 0;
    std::uint32_t words_ahead = 0;
    for (std::uint64_t now = 0; oldest < nodes_.size(); ++now) {
      const std::uint32_t chosen = words_ahead < most_words_ahead ? choose(oldest, now) : oldest;
      Node& node = nodes_[chosen];
      now = std::max(now, node.earliest);
      for (const Edge& edge : node.edges) {
        --nodes_[edge.to].waits;
        nodes_[edge.to].earliest = std::max(nodes_[edge.to].earliest, now + edge.latency);
      }
      node.done = true;
      words_ahead += node.words;
      ordered.push_back(std::move(code_[chosen]));
      for (; oldest < nodes_.size() && nodes_[oldest].done; ++oldest) {
        words_ahead -= nodes_[oldest].words;
      }
    }
    std::move(ordered.begin(), ordered.end(), code_);
  }

 private:
  struct Edge {
    std::uint32_t to;
    std::uint32_t latency;
  };
  struct Node {
    std::vector<Edge> edges;
    std::uint32_t waits = 0;
    std::uint32_t words = 0;
    std::uint64_t height = 0;
    std::uint64_t earliest = 0;
    std::uint32_t base_writer = kNone;  // of an access
    bool done = false;
  };
  // A register, the sequence of volatile accesses, or that of barriers.
  struct Resource {
    std::uint32_t writer = kNone;
    std::vector<std::uint32_t> readers;
  };

  void follow(std::uint32_t before, std::uint32_t after, std::uint32_t latency) {
    if (before == kNone || before == after) return;
    nodes_[before].edges.push_back({after, latency});
    ++nodes_[after].waits;
  }

  void read(Resource& resource, std::uint32_t node) {
    const bool waits = resource.writer != kNone;
    follow(resource.writer, node, waits ? latency_of(code_[resource.writer]) : 0);
    resource.readers.push_back(node);
  }

  void write(Resource& resource, std::uint32_t node) {
    follow(resource.writer, node, 0);
    for (std::uint32_t reader : resource.readers) follow(reader, node, 0);
    resource = {node, {}};
  }

  void add_dependences(std::uint32_t node) {
    const Instruction& instruction = code_[node];
    instruction.for_each_read([&](std::uint32_t reg) { read(registers_[reg], node); });
    if (instruction.shape == Shape::access && instruction.sources[0].is_register()) {
      nodes_[node].base_writer = registers_[instruction.sources[0].index].writer;
    }
    for (const Value& result : instruction.results) {
      if (!result.is_register()) continue;
      write(registers_[result.index], node);
      nodes_[node].words += static_cast<unsigned>(result.width);
    }
    if ((instruction.order & order::kSequenced) != 0) write(sequence_, node);
    if (is_barrier(instruction)) {
      write(barriers_, node);
    } else if (!may_pass_barrier(instruction)) {
      read(barriers_, node);
    }
    if ((instruction.order & (order::kReads | order::kWrites)) != 0) order_accesses(node);
  }

  // Only the accesses within the window could be passed.
  void order_accesses(std::uint32_t node) {
    const Instruction& access = code_[node];
    for (auto other = accesses_.rbegin(); other != accesses_.rend() && node - *other <= kWindow;
         ++other) {
      const Instruction& earlier = code_[*other];
      const bool same_base = nodes_[node].base_writer == nodes_[*other].base_writer;
      if (may_conflict(earlier, access) && !(same_base && lie_apart(earlier, access))) {
        follow(*other, node, 0);
      }
    }
    accesses_.push_back(node);
  }

  // Of those that can start soonest, the one with the longest chain after it.
  std::uint32_t choose(std::uint32_t oldest, std::uint64_t now) const {
    const auto start = [&](std::uint32_t i) { return std::max(now, nodes_[i].earliest); };
    std::uint32_t best = oldest;
    for (std::uint32_t i = oldest + 1; i < std::min(nodes_.size(), oldest + kWindow); ++i) {
      if (nodes_[i].done || nodes_[i].waits != 0) continue;
      const bool taller = nodes_[i].height > nodes_[best].height;
      if (start(i) < start(best) || (start(i) == start(best) && taller)) best = i;
    }
    return best;
  }

  Instruction* code_;
  std::vector<Node> nodes_;
  std::unordered_map<std::uint32_t, Resource> registers_;
  std::vector<std::uint32_t> accesses_;
  Resource sequence_;
  Resource barriers_;
};

}  // namespace

void schedule(Function& function) {
  const std::vector<std::uint32_t> peaks = peak_words_by_block(function);
  function.register_budget = budget_for(*std::max_element(peaks.begin(), peaks.end()));
  for (std::size_t b = 0; b < peaks.size(); ++b) {
    Block& block = function.blocks[b];
    const std::uint32_t taken = peaks[b] + kSpareRegisters;
    const std::uint32_t room = std::max(function.register_budget, taken + kLeastWordsAhead) - taken;
    std::size_t start = 0;
    for (std::size_t end = 0; end <= block.code.size(); ++end) {
      if (end < block.code.size() &&
          ((block.code[end].order & order::kFence) == 0 || is_barrier(block.code[end]))) {
        continue;
      }
      if (end - start > 1) Scheduler(&block.code[start], end - start).run(room);
      start = end + 1;
    }
  }
}

}  // namespace simtlm::lower
