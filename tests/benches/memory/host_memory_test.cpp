// The way to host memory: an SM's port, the link, and the home that GPUs share.
#include <gmock/gmock.h>

#include "simtlm/memory/blocks.hpp"
#include "simtlm/noc/blocks.hpp"
#include "support/memory_probes.hpp"

namespace simtlm::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;

// A link takes 100 cycles and moves 16 bytes a cycle, each way. The host takes 20 cycles.
class HostPath : public ::testing::Test {
 protected:
  HostPath() {
    noc::register_blocks(bench.registry);
    memory::register_blocks(bench.registry);
  }
  void add_link(engine::Port& host, unsigned requesters, Settings settings = {}) {
    settings.insert({{"latency", "100ns"}, {"bandwidth", "16GB/s"}});
    engine::Block& link = bench.add("host_link", settings, {{"in", requesters}});
    link.port("out").bind(host);
    for (unsigned input = 0; input < requesters; ++input) add_requester(link.port("in", input));
  }
  void add_requester(engine::Port& target) {
    from.push_back(&bench.add_probe<Requester>());
    from.back()->port("out").bind(target);
  }
  engine::Block& add_host(unsigned links = 1) {
    return bench.add("host_memory", {{"latency", "20ns"}}, {{"in", links}});
  }
  void run() {
    for (Requester* requester : from) requester->start(bench);
    bench.run();
  }

  Bench bench;
  std::vector<Requester*> from;
};

TEST_F(HostPath, MovesBytesAndCachesNothing) {
  add_link(add_host().port("in"), 1);
  from[0]->bytes.resize(engine::kLineBytes);
  from[0]->write(0, 0).write_only(3, 77);        // 100 + 2 + 20 + 1 + 100
  const Request& read = from[0]->read(1000, 0);  // 100 + 1 + 20 + 2 + 100
  from[0]->read(2000, 0);
  run();
  EXPECT_THAT(from[0]->answered, ElementsAre(223, 1223, 2223));
  EXPECT_EQ(read.word(3), 77U);
  EXPECT_EQ(bench.engine.lookahead(), 100 * kNanosecond);
  EXPECT_EQ(bench.engine.take_counts(0), (engine::Counts{{"host_link.requests", 3},
                                                         {"host_link.bytes_to_host", 32},
                                                         {"host_link.bytes_from_host", 64}}));
}

TEST_F(HostPath, EachDirectionHasItsOwnBandwidth) {
  add_link(add_host().port("in"), 2);
  for (const unsigned line : {0, 1, 2}) {
    from[0]->read(0, line, 15);   // at the host by 101, 102 and 103; then 8 cycles each from 121
    from[1]->write(0, line, 15);  // there by 111, 119 and 127; acknowledged after the reads' data
  }
  run();
  EXPECT_THAT(from[0]->answered, ElementsAre(229, 237, 245));
  EXPECT_THAT(from[1]->answered, ElementsAre(246, 247, 248));
}

TEST_F(HostPath, HoldsBackARequesterWithTooManyInFlight) {
  add_link(add_host().port("in"), 1, {{"requests", "2"}});
  for (const unsigned line : {0, 1, 2}) from[0]->read(0, line);
  run();
  EXPECT_THAT(from[0]->sent, ElementsAre(0, 0, 223));
  EXPECT_THAT(from[0]->answered, ElementsAre(223, 225, 446));
}

TEST_F(HostPath, WaitsForAFullHostAndAFullRequester) {
  auto& host = bench.add_probe<Responder>(50);
  host.capacity = 1;
  add_link(host.port("in"), 1);
  from[0]->refusing = true;
  for (const unsigned line : {0, 1, 2}) from[0]->read(0, line);  // served by 151, 201 and 251
  bench.at(320, [&] {
    EXPECT_THAT(bench.engine.describe_waits(), ElementsAre(HasSubstr("2 requests to host")));
    from[0]->take_responses_again();
  });
  run();
  EXPECT_THAT(from[0]->answered, ElementsAre(253, 320, 353));
}

TEST_F(HostPath, AtomicsOfTwoGpusMeetInOrderOfArrival) {
  engine::Block& host = add_host(2);
  for (const unsigned link : {0, 1}) add_link(host.port("in", link), 1);
  std::array<std::byte, engine::kLineBytes> line{};
  const auto add = [&](unsigned gpu, Cycle cycle, std::uint32_t operand) -> const Request& {
    Request& request = from[gpu]->add(cycle, Kind::atomic, 0, 0);
    request.home = line.data();
    request.add_lane(0, 5, operand);
    return request;
  };
  const Request &second = add(0, 1, 10), &first = add(1, 0, 1), &third = add(1, 1, 100);
  run();
  EXPECT_THAT((Cycles{first.result(0), second.result(0), third.result(0)}), ElementsAre(0, 1, 11));
  EXPECT_EQ(word_at(line.data(), 5), 111U);
  EXPECT_THAT(from[0]->answered, ElementsAre(223));  // 100 + 1 + 20 + 1 + 100, on its own wires
  EXPECT_THAT(from[1]->answered, ElementsAre(222, 223));
}

TEST_F(HostPath, AnSmsPortPacesStoresAndAtomicsAndNamesItsHalf) {
  engine::Block& port =
      bench.add("sm_port", {{"write_bytes_per_cycle", "32"}}, {{"in", 1}}, {2, 4});
  auto& l2 = bench.add_probe<Responder>(100);
  port.port("out").bind(l2.port("in"));
  port.port("host").bind(bench.add_probe<Responder>(100).port("in"));
  add_requester(port.port("in"));
  from[0]->write(0, 0, 15);                              // an address and four sectors
  Request& exchange = from[0]->add(0, Kind::atomic, 1);  // three of an address and a sector
  for (unsigned lane = 0; lane < 3; ++lane) exchange.add_lane(lane, 0, 1);
  from[0]->read(0, 2, 15);
  run();
  EXPECT_THAT(from[0]->answered, ElementsAre(100, 105, 111));
  EXPECT_EQ(exchange.half, 1);
}

TEST_F(HostPath, AFullLinkDoesNotHoldUpAnotherCachesWayToL2) {
  engine::Block& port = bench.add("sm_port", {}, {{"in", 2}});
  auto& l2 = bench.add_probe<Responder>(5);
  auto& host = bench.add_probe<Responder>(200);
  host.capacity = 1;
  port.port("out").bind(l2.port("in"));
  port.port("host").bind(host.port("in"));
  for (const unsigned input : {0, 1}) add_requester(port.port("in", input));
  constexpr std::uint64_t kFirstHostLine = engine::kHostAddresses / engine::kLineBytes;
  from[0]->read(0, kFirstHostLine);
  from[0]->read(0, kFirstHostLine + 1);
  from[1]->read(10, kFirstHostLine - 1);
  run();
  EXPECT_THAT(from[0]->answered, ElementsAre(200, 400));
  EXPECT_THAT(from[1]->answered, ElementsAre(15));
  EXPECT_THAT(bench.engine.describe_waits(), IsEmpty());
}

}  // namespace
}  // namespace simtlm::testing
