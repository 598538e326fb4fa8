#include "memory_block.hpp"

namespace simtlm::testing {
namespace {

using ::testing::HasSubstr;

TEST_F(MemoryBlock, RefusesContradictions) {
  EXPECT_THAT(refusal("l1_cache", {{"size", "256"}}), HasSubstr("one set of 4 ways needs 512B"));
  EXPECT_THAT(refusal("l2_slice", {{"size", "32KiB"}}, 32), HasSubstr("32 slices needs 64KiB"));
  EXPECT_THAT(refusal("l2_slice", {{"size", "2KiB"}, {"far_latency", "1"}}),
              HasSubstr("needs 4KiB"));
  EXPECT_THAT(refusal("dram", {{"banks", "12"}}), HasSubstr("multiple of bank_groups"));
  EXPECT_THAT(refusal("dram", {{"burst_bytes", "48"}}), HasSubstr("power of two"));
  EXPECT_THAT(refusal("dram", {{"row_bytes", "200"}}), HasSubstr("whole lines"));
  EXPECT_THAT(refusal("dram", {{"timing.refi", "150"}}), HasSubstr("between refreshes"));
}

}  // namespace
}  // namespace simtlm::testing
