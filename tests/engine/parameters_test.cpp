#include "simtlm/engine/parameters.hpp"

#include <gmock/gmock.h>

#include "simtlm/engine/registry.hpp"

namespace simtlm::engine {
namespace {

using ::testing::HasSubstr;
using ::testing::ThrowsMessage;

TEST(Quantity, ReadsUnitsAsPeopleWriteThem) {
  const struct {
    Quantity quantity;
    const char* text;
    std::uint64_t value;
  } cases[] = {
      {Quantity::frequency, "1380MHz", 1'380'000'000},
      {Quantity::frequency, " 1.38 GHz ", 1'380'000'000},
      {Quantity::frequency, "1380 mhz", 1'380'000'000},
      {Quantity::bytes, "6MiB", 6 << 20},
      {Quantity::bytes, "96 KB", 96 << 10},
      {Quantity::bytes, "1.5m", 3 << 19},
      {Quantity::bytes, "128", 128},
      {Quantity::duration, "2.5us", 2'500'000},
      {Quantity::bandwidth, "12 GB/s", 12'000'000'000},
      {Quantity::cycles, "4 cycles", 4},
  };
  for (const auto& c : cases)
    EXPECT_EQ(parse_quantity(c.quantity, c.text, "x", {}), c.value) << c.text;
}

TEST(Quantity, RefusesWhatIsAmbiguousOrImpossible) {
  const struct {
    Quantity quantity;
    const char* text;
    const char* message;
  } cases[] = {
      {Quantity::frequency, "1380", "a number and a unit (Hz, kHz, MHz, GHz)"},
      {Quantity::frequency, "1,38 GHz", "a number and a unit"},
      {Quantity::bytes, "6 MHz", "a number and a unit"},
      {Quantity::bytes, "0.1KiB", "not a whole number of bytes"},
      {Quantity::count, "2.5", "not whole"},
      {Quantity::count, "-1", "negative"},
      {Quantity::count, "1e30", "too large"},
      {Quantity::count, "nan", "too large"},
      {Quantity::count, "", "a whole number"},
  };
  for (const auto& c : cases) {
    EXPECT_THAT([&] { parse_quantity(c.quantity, c.text, "x", {}); },
                ThrowsMessage<InputError>(HasSubstr(c.message)));
  }
}

TEST(Quantity, PrintsExactly) {
  EXPECT_EQ(format_quantity(Quantity::bytes, 6 << 20), "6MiB");
  EXPECT_EQ(format_quantity(Quantity::bytes, 1025), "1025B");
  EXPECT_EQ(format_quantity(Quantity::bytes, 0), "0B");
  EXPECT_EQ(format_quantity(Quantity::frequency, 1'380'000'000), "1380MHz");
  EXPECT_EQ(format_quantity(Quantity::power, 14'500'000), "14.5W");
  EXPECT_EQ(format_quantity(Quantity::energy, 1610), "1.61pJ");
  EXPECT_EQ(format_quantity(Quantity::energy, 497), "497fJ");
}

class BlockParameters : public ::testing::Test {
 protected:
  const std::vector<ParameterSpec> specs = {
      {"ways", Quantity::count, "4", 1, 16, ""},
      {"size", Quantity::bytes, "", 128, 1024, "its capacity"},
      {"fill", Quantity::choice, "sector", 0, 0, "", "sector|line"},
      {"warm", Quantity::flag, "false", 0, 1, ""},
  };
  Registry registry;
  Parameters parameters{specs, registry, "l1", {"gpu.yaml", 3}};

  void expect_refusal(const char* name, const char* text, const char* message) {
    EXPECT_THAT(
        [&] {
          parameters.set(name, text, {"gpu.yaml", 7, 5});
        },
        ThrowsMessage<InputError>(::testing::StrEq(message)));
  }
};

TEST_F(BlockParameters, HaveDefaultsAndNormalSpellings) {
  parameters.set("fill", "LINE", {});
  parameters.set("warm", "Yes", {});
  EXPECT_EQ(parameters.number("ways"), 4U);
  EXPECT_EQ(parameters.number("fill"), 1U);
  EXPECT_EQ(parameters.text("fill"), "line");
  EXPECT_EQ(parameters.text("warm"), "true");
}

TEST_F(BlockParameters, NameThePlaceOfEachMistake) {
  expect_refusal("wayz", "2", "gpu.yaml:7:5: unknown key 'l1.wayz'; did you mean 'ways'?");
  expect_refusal("ways", "17", "gpu.yaml:7:5: l1.ways is 17, but must be from 1 to 16");
  expect_refusal("fill", "everything",
                 "gpu.yaml:7:5: l1.fill cannot be 'everything'; the choices are sector, line");
  EXPECT_THAT([&] { parameters.require_complete(); },
              ThrowsMessage<InputError>(HasSubstr("gpu.yaml:3: l1 needs 'size'")));
}

}  // namespace
}  // namespace simtlm::engine
