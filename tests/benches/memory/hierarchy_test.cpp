#include "benches/memory/hierarchy.hpp"

#include <gtest/gtest.h>

#include <random>

namespace simtlm::testing {
namespace {

// The expected figures are a Tesla V100's, from RRZE-HPC's gpu-benches. Its SM adds two cycles.
class V100 : public ::testing::Test {
 protected:
  // Blocks of 64 lines, dealt to the SMs in turn.
  static std::uint64_t streamed(unsigned sm, std::uint64_t n) {
    return (n / 64 * 80 + sm) * 64 + n % 64;
  }
  // Of a dependent chain through so many lines, from `first` on, in a scattered order.
  double latency(std::uint64_t first, std::uint64_t lines) {
    return gpu.cycles_per_request(1, 1, 2000, [=](Request& request, unsigned, std::uint64_t n) {
      request.aim(Kind::read, first + n * 104'729 % lines, 1);
    });
  }

  Hierarchy gpu;
};

TEST_F(V100, HasTheSiliconsLatencies) {
  gpu.bench.at(0, [&] { gpu.warm(4096); });
  EXPECT_NEAR(latency(0, 2000), 210, 1);
  latency(0, 64);
  EXPECT_NEAR(latency(0, 64), 26, 0.1);
  EXPECT_NEAR(latency(1 << 20, 1 << 19), 425, 10);
}

TEST_F(V100, HasTheSiliconsL2Bandwidth) {
  gpu.bench.at(0, [&] { gpu.warm(32'768); });
  const auto sweep = [](Request& request, unsigned sm, std::uint64_t n) {
    request.aim(Kind::read, (sm * 409 + n) % 32'768, 15);
  };
  EXPECT_NEAR(gpu.gigabytes_per_second(128, 1500, sweep), 2400, 120);
  EXPECT_NEAR(128 / gpu.cycles_per_request(1, 256, 10'000, sweep), 64, 2);
}

TEST_F(V100, ReadsAtTheSiliconsRate) {
  const double rate = gpu.gigabytes_per_second(
      128, 1536,
      [](Request& request, unsigned sm, auto n) { request.aim(Kind::read, streamed(sm, n), 15); });
  EXPECT_NEAR(rate, 860, 38);  // the pins carry 898
}

// A small L2 reaches its steady state sooner. What it holds at the end never reached DRAM.
class SmallV100 : public ::testing::Test {
 protected:
  double dram_rate(unsigned writes_in_two) {
    gpu.gigabytes_per_second(128, 2048, [=](Request& request, unsigned sm, std::uint64_t n) {
      const std::uint64_t line = writes_in_two == 2 ? n : n / 2 + n % 2 * 65'536;
      request.aim(n % 2 < writes_in_two ? Kind::write : Kind::read,
                  (line / 64 * 80 + sm) * 64 + line % 64, 15);
    });
    engine::Counts counts = gpu.bench.engine.take_counts(0);
    return double((counts["dram.read_bytes"] + counts["dram.write_bytes"]) * kNanosecond) /
           double(gpu.elapsed());
  }

  Hierarchy gpu{{80, 32, {{"l2_slice", {{"size", "1MiB"}}}}}};
};

TEST_F(SmallV100, WritesAtTheSiliconsRate) { EXPECT_NEAR(dram_rate(2), 890, 45); }
TEST_F(SmallV100, CopiesAtTheSiliconsRate) { EXPECT_NEAR(dram_rate(1), 800, 40); }

// Every kind of request, from SMs that share lines. Word w of a line is written only by SM w, which
// must always read back its own latest value. Word 31 is a counter to which all of them add.
class RandomTraffic {
 public:
  static constexpr unsigned kSms = 6;
  static constexpr unsigned kLines = 96;
  static constexpr unsigned kCounter = 31;

  RandomTraffic(const Design& design, const engine::EngineOptions& options)
      : gpu(design, options), bytes_(kLines * engine::kLineBytes), sms_(kSms) {
    for (unsigned sm = 0; sm < kSms; ++sm) {
      gpu.sms[sm]->inspect = [this, sm](const Request& response) { inspect(response, sm); };
    }
  }

  void start(Time pause = 10 * kMicrosecond) {
    std::fill(bytes_.begin(), bytes_.end(), std::byte{0});
    for (unsigned sm = 0; sm < kSms; ++sm) {
      sms_[sm] = {};
      sms_[sm].random.seed(sm);
    }
    started_ = gpu.bench.engine.now() + pause;
    gpu.start(
        kSms, 12, 1500, [this](Request& request, unsigned sm, auto) { prepare(request, sm); },
        pause);
  }

  // Checks the data, and returns a digest of every response's time and bytes, with the counters.
  engine::Counts finish() {
    engine::Counts outcome = gpu.bench.engine.take_counts(0);
    std::uint64_t uncounted = 0;
    for (unsigned sm = 0; sm < kSms; ++sm) {
      EXPECT_TRUE(gpu.sms[sm]->finished());
      EXPECT_EQ(sms_[sm].wrong, 0);
      for (unsigned line = 0; line < kLines; ++line) {
        EXPECT_EQ(word_at(home_of(line), own_word(sm)), sms_[sm].latest[line]);
      }
      uncounted += sms_[sm].increments;
      outcome["digest " + std::to_string(sm)] = sms_[sm].digest;
    }
    for (unsigned line = 0; line < kLines; ++line) uncounted -= word_at(home_of(line), kCounter);
    EXPECT_EQ(uncounted, 0);
    EXPECT_TRUE(gpu.bench.engine.describe_waits().empty());
    return outcome;
  }

  Hierarchy gpu;

 private:
  struct Sm {
    std::mt19937 random;
    std::array<std::uint32_t, kLines> latest{};
    std::uint64_t increments = 0;
    std::uint64_t wrong = 0;
    std::uint64_t digest = 0;
  };

  static unsigned own_word(unsigned sm) { return 5 * sm; }
  std::byte* home_of(std::uint64_t line) { return &bytes_[line * engine::kLineBytes]; }

  void prepare(Request& request, unsigned number) {
    Sm& sm = sms_[number];
    const unsigned line = sm.random() % (sm.random() % 2 == 0 ? 4 : kLines);
    const unsigned word = own_word(number);
    const unsigned choice = sm.random() % 32;
    request.aim(Kind::read, line, sm.random() % 16 | 1U << word / 8);
    request.home = home_of(line);
    request.caching = sm.random() % 8 == 0 ? Caching::home_only : Caching::all_levels;
    request.time += sm.random() % 3 * kNanosecond;
    request.tag = sm.latest[line];
    request.half = number % 2;
    if (choice < 7) {
      request.kind = Kind::write;
      request.write_only(word, sm.latest[line] = sm.random());
    } else if (choice < 10) {
      request.aim(choice == 7 ? Kind::reduction : Kind::atomic, line, 0);
      request.add_lane(0, word, 3);
      request.add_lane(1, kCounter, 1);
      sm.latest[line] += 3;
      ++sm.increments;
    } else if (choice < 14) {
      request.aim(choice < 12 ? Kind::read : Kind::write, 1000 * (number + 1) + line,
                  request.sectors);
      request.home = nullptr;
      request.caching = Caching::write_back;
    } else if (choice == 14) {
      request.kind = Kind::invalidate;
      request.tag = sm.random() % 8 == 0 ? 512 : 0;
    }
  }

  void inspect(const Request& response, unsigned number) {
    Sm& sm = sms_[number];
    const auto absorb = [&](std::uint64_t value) {
      sm.digest = (sm.digest ^ value) * 0x100000001B3;
    };
    absorb(response.time - started_);
    if (response.kind == Kind::atomic) {
      sm.wrong += response.result(0) != response.tag ? 1 : 0;
      absorb(response.result(1));
    } else if (response.kind == Kind::read && response.home != nullptr) {
      sm.wrong += response.word(own_word(number)) != response.tag ? 1 : 0;
      for (unsigned word = 0; word < 32; ++word) {
        if ((response.sectors >> word / 8 & 1) != 0) absorb(response.word(word));
      }
    }
  }

  std::vector<std::byte> bytes_;
  std::vector<Sm> sms_;
  Time started_ = 0;
};

Design roomy() {
  return {RandomTraffic::kSms,
          3,
          {{"l1_cache", {{"size", "2KiB"}}}, {"l2_slice", {{"size", "12KiB"}}}}};
}

// Everything that can fill up does.
Design cramped() {
  return {
      RandomTraffic::kSms,
      3,
      {{"l1_cache", {{"size", "384"}, {"ways", "1"}, {"mshrs", "1"}, {"fill", "line"}}},
       {"crossbar",
        {{"latency", "2"}, {"queue", "1"}, {"flit_bytes", "16"}, {"arbitration", "round_robin"}}},
       {"l2_slice",
        {{"size", "3KiB"},
         {"ways", "2"},
         {"mshrs", "1"},
         {"queue", "0"},
         {"replacement", "random"}}},
       {"dram", {{"queue", "1"}, {"policy", "fcfs"}, {"refresh", "all_banks"}, {"latency", "0"}}}}};
}

// Credits run out, while many packets contend for each output.
Design narrow() {
  Design design = roomy();
  design.settings["crossbar"] = {
      {"latency", "5"}, {"queue", "2"}, {"flit_bytes", "8"}, {"arbitration", "round_robin"}};
  design.settings["dram"] = {{"queue", "4"}};
  return design;
}

// Copies, crossings and early write-backs, with little room for any.
Design split() {
  Design design = roomy();
  design.settings["l2_slice"] = {
      {"size", "6KiB"}, {"ways", "4"}, {"dirty_ways", "1"}, {"far_latency", "40"}, {"mshrs", "2"}};
  design.settings["dram"] = {{"queue", "2"}};
  return design;
}

class Traffic : public ::testing::TestWithParam<std::string> {
 protected:
  static Design design() {
    const std::map<std::string, Design> designs = {
        {"roomy", roomy()}, {"cramped", cramped()}, {"narrow", narrow()}, {"split", split()}};
    return designs.at(GetParam());
  }
};

TEST_P(Traffic, KeepsItsDataAndGivesOneAnswerForAnyThreadsAndWindow) {
  const engine::EngineOptions options[] = {
      {1, kNever, 0}, {1, 300, 0}, {2, kNever, 0}, {3, 1111, 0}, {4, kNever, 20}};
  std::deque<RandomTraffic> runs;
  for (const engine::EngineOptions& option : options) runs.emplace_back(design(), option).start();
  for (RandomTraffic& run : runs) run.gpu.bench.run();
  const engine::Counts expected = runs[0].finish();
  EXPECT_GT(expected.at("dram.write_bytes"), 0);
  EXPECT_GT(expected.at("l1_cache.writeback_sectors"), 0);
  for (std::size_t run = 1; run < runs.size(); ++run)
    EXPECT_EQ(runs[run].finish(), expected) << run;
}

TEST_P(Traffic, GivesTheSameAnswerAfterAResetInMidFlightAndAtAnotherTime) {
  RandomTraffic fresh(design(), {});
  RandomTraffic reused(design(), {});
  fresh.start();
  reused.start();
  reused.gpu.bench.at(12'000, [&] {
    EXPECT_FALSE(reused.gpu.bench.engine.describe_waits().empty());
    reused.gpu.bench.engine.reset();
    reused.gpu.bench.engine.take_counts(0);
    reused.start(12'345);
  });
  fresh.gpu.bench.run();
  reused.gpu.bench.run();
  EXPECT_EQ(reused.finish(), fresh.finish());
}

INSTANTIATE_TEST_SUITE_P(Designs, Traffic,
                         ::testing::Values("roomy", "cramped", "narrow", "split"));

}  // namespace
}  // namespace simtlm::testing
