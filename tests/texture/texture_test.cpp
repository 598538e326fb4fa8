// Texture and surface instructions. Expected values are worked out by hand from the PTX manual and
// the Programming Guide's appendix "Texture Fetching", with the roundings of docs/textures.md. The
// replay of a card's record, in tests/record, covers those in depth.
#include <gmock/gmock.h>

#include "simtlm/base/error.hpp"
#include "simtlm/isa/floats.hpp"
#include "simtlm/isa/functional_grid.hpp"
#include "support/kernel.hpp"

namespace simtlm::isa {
namespace {

using ::testing::ElementsAre;
using ::testing::ElementsAreArray;
using ::testing::HasSubstr;
using ::testing::ThrowsMessage;
using Kind = TexelFormat::Kind;
using Words = std::vector<std::uint32_t>;

std::uint32_t bits(float value) { return bit_cast<std::uint32_t>(value); }

class NoServices : public Services {
  void print(std::string_view /*text*/) override { ADD_FAILURE(); }
  std::uint64_t heap_allocate(std::uint64_t /*bytes*/) override { return 0; }
  bool heap_free(std::uint64_t /*address*/) override { return false; }
};

// The body finds the first object's handle in %d0, and leaves its results in %r0 to %r3.
class Probe : public testing::Kernel {
 public:
  explicit Probe(const std::string& body, unsigned threads = 1)
      : Kernel("mov.u64 %d0, 1;" + body +
                   "mad.wide.u32 %d7, %t, 16, %base; st.global.v4.b32 [%d7], {%r0, %r1, %r2, %r3};",
               1, threads) {}

  Image place(const Words& contents, std::array<std::uint32_t, 3> size) {
    const Image image{kAddress + 4 * next_, 16, size};
    for (std::uint32_t value : contents) word(next_++) = value;
    next_ = round_up(next_, 4);
    return image;
  }

  // Floats, 4 by 4 with two more levels. Each is x + 10 * y + 100 * slice + 1000 * level.
  Texture ramp(std::uint32_t slices) {
    Texture texture;
    for (std::uint32_t level = 0, side = 4; side != 0; ++level, side /= 2) {
      Words texels;
      for (std::uint32_t n = 0; n < 4 * side * slices; ++n) {
        const std::uint32_t y = n / 4 % side, slice = n / 4 / side;
        texels.push_back(bits(float(n % 4 + 10 * y + 100 * slice + 1000 * level)));
      }
      texture.levels.push_back(place(texels, {side, side, slices}));
    }
    return texture;
  }

  // Returns the fault's message, if there is one.
  std::string run() {
    NoServices services;
    FunctionalGrid grid(*launch, 1, services);
    const bool finished = grid.run(100000) == FunctionalGrid::State::finished;
    issued = grid.counters().at("warp_instructions");
    return finished ? "" : "fault: " + grid.fault().message;
  }

  static constexpr std::size_t kFirstTexel = 1024;
  std::uint64_t issued = 0;

 private:
  std::size_t next_ = kFirstTexel;
};

std::string fetch(const std::string& form, const std::string& point, const std::string& more = "") {
  return form + " {%r0, %r1, %r2, %r3}, [%d0, {" + point + "}]" + more + ";";
}

std::string tex(const std::string& geometry, const std::string& point,
                const std::string& more = "") {
  return fetch("tex." + geometry + ".v4.f32.f32", point, more);
}

Sampler sampler(bool linear, AddressMode mode = AddressMode::clamp, bool normalised = false) {
  Sampler made;
  made.modes = {mode, mode, mode};
  made.linear = linear;
  made.normalised_coordinates = normalised;
  made.border = {bits(-8)};
  return made;
}

Sampler mipmaps(bool between, float bias = 0, float least = 0, float greatest = 9) {
  Sampler made = sampler(false, AddressMode::clamp, true);
  made.linear_between_levels = between;
  made.level_bias = bias;
  made.least_level = least;
  made.greatest_level = greatest;
  return made;
}

struct Sample {
  Sampler sampler;
  std::string body;
  float expected;
};

void expect_samples(const std::vector<Sample>& samples) {
  for (const auto& [how, body, expected] : samples) {
    Probe probe(body);
    Texture texture = probe.ramp(12);
    texture.sampler = how;
    probe.textures().add(texture);
    ASSERT_EQ(probe.run(), "") << body;
    EXPECT_EQ(bit_cast<float>(probe.word(0)), expected) << body;
  }
}

TEST(Texture, AppliesAddressModes) {
  expect_samples({
      {sampler(false), tex("2d", "1.99, 2.0"), 21},
      {sampler(false), tex("3d", "3.5, 1.0, 7.0, 0.0"), 713},
      {sampler(false), tex("a1d", "12, 2.0"), 1102},
      {sampler(false, AddressMode::wrap, true), tex("a2d", "3, 0.5, 0.25, 0.0"), 312},
      {sampler(false), tex("2d", "-3.0, 1e30"), 30},
      {sampler(false), tex("2d", "0f7FC00000, 1.0"), 10},
      {sampler(false), tex("2d", "1.5, 2.5", ", {2, -1}"), 13},
      {sampler(false, AddressMode::border), tex("2d", "4.0, 0.0"), -8},
      {sampler(false, AddressMode::wrap, true), tex("2d", "1.25, -0.125"), 31},
      {sampler(false, AddressMode::mirror, true), tex("2d", "1.3, -0.125"), 2},
      {sampler(true, AddressMode::wrap, true), tex("1d", "0.0"), 1.5},
      {sampler(true, AddressMode::border), tex("2d", "3.75, 0.5"), 0.75 * 3 + 0.25 * -8},
      {sampler(true, AddressMode::border), tex("1d", "3.75"), 0.375 * 3 + 0.625 * -8},
      {sampler(false, AddressMode::border), tex("2d", "0f80000001, 1.0"), 10},
      {sampler(false, AddressMode::wrap, true), tex("2d", "1e30, -10000001.0"), 0},
  });
}

TEST(Texture, FiltersWithEightBitFractions) {
  expect_samples({
      {sampler(true), tex("1d", "1.5"), 1},
      {sampler(true), tex("1d", "1.6"), 1 + 26.0 / 256},
      {sampler(true), tex("2d", "1.75, 2.0"), 1.25 + 15},
      {sampler(true), tex("3d", "1.0, 0.75, 2.25, 0.0"), 0.5 + 2.5 + 175},
      {sampler(true), tex("a1d", "2, 1.0"), 200.5},
      {sampler(true), tex("a2d", "99, 1.0, 1.0, 0.0"), 1105.5},
  });
}

TEST(Texture, IntegerCoordinatesReadZeroOutsideUnlessALevelIsNamed) {
  expect_samples({
      {sampler(true), fetch("tex.2d.v4.f32.s32", "3, 0"), 3},
      {sampler(true), fetch("tex.2d.v4.f32.s32", "4, 0"), 0},
      {sampler(true), fetch("tex.1d.v4.f32.s32", "3"), 0},  // it is not over linear memory
      {sampler(true), fetch("tex.2d.v4.f32.s32", "1, -1"), 0},
      {sampler(true), fetch("tex.3d.v4.f32.s32", "1, 2, 3, 0"), 321},
      {sampler(true), fetch("tex.level.2d.v4.f32.s32", "1, 1", ", 1"), 1011},
      {sampler(true), fetch("tex.level.2d.v4.f32.s32", "-1, 7", ", 1"), 1010},
  });
}

// Each direction has 0.75 and 0.25 across its face, and so meets one of the 16 texels' centres.
TEST(Texture, FindsTheFacesOfCubes) {
  expect_samples({
      {sampler(false), tex("cube", "1.0, 0.75, 0.25, 0.0"), 1},
      {sampler(false), tex("cube", "-1.0, 0.75, 0.25, 0.0"), 102},
      {sampler(false), tex("cube", "0.75, 1.0, 0.25, 0.0"), 223},
      {sampler(false), tex("cube", "0.75, -1.0, 0.25, 0.0"), 313},
      {sampler(false), tex("cube", "1.5, 0.5, 2.0, 0.0"), 413},
      {sampler(true), tex("acube", "1, 0.75, 0.25, -1.0"), 1110},
  });
}

TEST(Texture, ChoosesAndBlendsLevels) {
  const auto at_level = [](const char* level) { return tex("level.2d", "0.8, 0.3", level); };
  expect_samples({
      {mipmaps(false), at_level(", 0.4"), 13},
      {mipmaps(false), at_level(", 0.6"), 1001},
      {mipmaps(false), at_level(", 7.0"), 2000},
      {mipmaps(true), at_level(", 0.25"), 0.75 * 13 + 0.25 * 1001},
      {mipmaps(true, 1), at_level(", 0.0"), 1001},
      {mipmaps(true, 0, 1), at_level(", -3.0"), 1001},
      {mipmaps(true, 0, 0, 0), at_level(", 2.0"), 13},
      {mipmaps(true, -20), at_level(", 16.0"), 1001},
      {mipmaps(true, 1, 1), tex("2d", "0.8, 0.3"), 1001},
      {mipmaps(true), tex("grad.2d", "0.8, 0.3", ", {0.25, 0.0}, {0.0, 0.5}"), 1001},
      {mipmaps(true), tex("grad.2d", "0.8, 0.3", ", {0.0, 0.0}, {0.0, 0.0}"), 13},
      {mipmaps(true),
       tex("grad.cube", "1.0, 0.5, 0.5, 0.0", ", {0.0, 1.0, 0.0, 0.0}, {0.0, 0.0, 0.0, 0.0}"),
       1000},
  });
}

TEST(Texture, GathersCounterClockwiseFromTheLowerLeft) {
  Probe probe(fetch("tld4.r.2d.v4.f32.f32", "1.5, 2.5"));
  probe.textures().add(probe.ramp(1));
  ASSERT_EQ(probe.run(), "");
  EXPECT_THAT(probe.words(4), ElementsAre(bits(31), bits(32), bits(22), bits(21)));
}

TEST(Texture, ConvertsFormats) {
  const std::string plain = fetch("tex.2d.v4.u32.s32", "0, 0");
  const struct {
    TexelFormat format;
    std::string body;
    Words texel, expected;
  } cases[] = {
      {{Kind::unsigned_integer, 1, 4}, plain, {0x80FF0201}, {1, 2, 255, 128}},
      {{Kind::signed_integer, 2, 2}, plain, {0x0005FFFE}, {0xFFFFFFFE, 5, 0, 0}},
      {{Kind::unsigned_integer, 4, 4}, plain, {9, 8, 7, 6}, {9, 8, 7, 6}},
      {{Kind::unsigned_integer, 1, 2, true}, plain, {0x33FF}, {bits(1), bits(0.2F), 0, 0}},
      {{Kind::signed_integer, 1, 4, true}, plain, {0x007F8180}, {bits(-1), bits(-1), bits(1), 0}},
      {{Kind::floating, 2, 2}, plain, {0xC0003800}, {bits(0.5), bits(-2), 0, 0}},
      {{Kind::floating, 4, 4},
       "tex.2d.v2.f16x2.s32 {%r0, %r1}|%p0, [%d0, {0, 0}]; selp.b32 %r2, 7, 0, %p0;"
       "mov.b32 %r3, 0;",
       {bits(1), bits(2), bits(-2), bits(0.5)},
       {0x40003C00, 0x3800C000, 7, 0}},
  };
  for (const auto& [format, body, texel, expected] : cases) {
    Probe probe(body);
    probe.textures().add({format, {probe.place(texel, {1, 1, 1})}, 0, false, {}});
    ASSERT_EQ(probe.run(), "");
    EXPECT_THAT(probe.words(4), ElementsAreArray(expected));
  }
}

TEST(Texture, DecodesSrgbButForAlpha) {
  Probe probe(tex("1d", "0.0"));
  Texture texture{
      {Kind::unsigned_integer, 1, 4, true}, {probe.place({0x33FF800A}, {1, 1, 1})}, 0, false, {}};
  texture.sampler.srgb = true;
  probe.textures().add(texture);
  ASSERT_EQ(probe.run(), "");
  // 0.0030353 and 0.2158605, in the last places of their groups of codes.
  EXPECT_THAT(probe.words(4),
              ElementsAre(bits(50 * 0x1p-14F), bits(221 * 0x1p-10F), bits(1), bits(0.2F)));
}

// Each is an H100's answer for the border colour, read back through the format.
TEST(Texture, StoresTheBorderInItsFormat) {
  const struct {
    TexelFormat format;
    float colour, expected;
  } cases[] = {
      {{Kind::unsigned_integer, 1, 1, true}, 4.5F / 255, 4.0F / 255},
      {{Kind::signed_integer, 1, 1, true}, -39.5F / 127, -39.0F / 127},
      {{Kind::floating, 2, 1}, -70000.3F, -65504},
  };
  for (const auto& [format, colour, expected] : cases) {
    Probe probe(tex("2d", "-5.0, -5.0"));
    Texture texture{
        format, {probe.place({0}, {1, 1, 1})}, 0, false, sampler(false, AddressMode::border)};
    texture.sampler.border = {bits(colour)};
    probe.textures().add(texture);
    ASSERT_EQ(probe.run(), "");
    EXPECT_EQ(bit_cast<float>(probe.word(0)), expected);
  }
}

TEST(Texture, OnlyIntegerCoordinatesFindLinearMemory) {
  for (const auto& [body, expected] :
       {std::pair{fetch("tex.1d.v4.f32.s32", "1"), 6U}, std::pair{tex("1d", "1.0"), 0U}}) {
    Probe probe(body);
    Image row = probe.place({5, 6}, {2, 1, 1});
    row.row_pitch = 0;
    probe.textures().add({{}, {row}, 0, false, {}});
    ASSERT_EQ(probe.run(), "");
    EXPECT_EQ(probe.word(0), expected) << body;
  }
}

// The coordinate is just above 3/7, but not in its first 21 bits. The depths are an H100's.
TEST(Texture, DeepImagesKeepMoreBitsOfACoordinate) {
  for (const auto& [depth, expected] : {std::pair{2300U, 2U}, std::pair{2301U, 3U}}) {
    Probe probe(fetch("tex.3d.v4.u32.f32", "0f3EDB6DB8, 0.0, 0.0, 0.0"));
    const Image image = probe.place({0x03020100, 0x060504}, {7, 1, depth});
    probe.textures().add({{Kind::unsigned_integer, 1, 1},
                          {image},
                          0,
                          false,
                          sampler(false, AddressMode::clamp, true)});
    ASSERT_EQ(probe.run(), "");
    EXPECT_EQ(probe.word(0), expected);
  }
}

TEST(Texture, LanesMayUseDifferentObjectsOrNone) {
  Probe probe(
      "cvt.u64.u32 %d0, %t; setp.ne.u32 %p0, %t, 0; mov.b32 %r0, 77; @%p0 " + tex("1d", "2.75"), 3);
  Texture floats = probe.ramp(1);
  floats.sampler.linear = true;
  probe.textures().add(floats);
  probe.textures().add(
      {{Kind::unsigned_integer, 1, 1}, {probe.place({0x04030201}, {4, 1, 1})}, 0, false, {}});
  ASSERT_EQ(probe.run(), "");
  EXPECT_THAT((Words{probe.word(0), probe.word(4), probe.word(8)}), ElementsAre(77, bits(2.25), 3));
}

TEST(Texture, IssuesOnlyTheTapsThatItNeeds) {
  const auto slots = [](const std::string& body, bool linear) {
    Probe probe(body);
    Texture texture = probe.ramp(1);
    texture.sampler.linear = linear;
    probe.textures().add(texture);
    EXPECT_EQ(probe.run(), "");
    return probe.issued;
  };
  const std::uint64_t others = slots("", false);
  EXPECT_EQ(slots(fetch("tex.2d.v4.f32.s32", "1, 1"), false) - others, 1U);
  EXPECT_EQ(slots(tex("2d", "1.0, 1.0"), false) - others, 3U);
  EXPECT_EQ(slots(tex("2d", "1.0, 1.0"), true) - others, 6U);
}

TEST(Texture, AnswersQueries) {
  Probe probe(R"(txq.level.height.b32 %r0, [%d0], 1; txq.num_mipmap_levels.b32 %r1, [%d0];
                 txq.addr_mode_1.b32 %r2, [%d0]; txq.channel_data_type.b32 %r3, [%d0];)");
  probe.textures().add(probe.ramp(1));
  ASSERT_EQ(probe.run(), "");
  EXPECT_THAT(probe.words(4), ElementsAre(2, 3, 3, 0x10DE));
}

TEST(Texture, FaultsOnABadObject) {
  const std::pair<std::string, const char*> cases[] = {
      {"mov.u64 %d0, 0;" + tex("1d", "0.0"), "0x0, which is not a texture object"},
      {"mov.u64 %d0, -1;" + fetch("tex.1d.v4.f32.s32", "0"), "not a texture object"},
      {"suq.width.b32 %r0, [%d0];", "0x1, which is not a surface object"},
      {tex("1d", "0.0"), "out of bounds of every allocation"},
  };
  for (const auto& [body, message] : cases) {
    Probe probe(body);
    probe.textures().add({{}, {Image{0x1000, 16}}, 0, false, {}});
    EXPECT_THAT(probe.run(), HasSubstr(message));
  }
}

TEST(Texture, RefusesWhatItDoesNotModel) {
  const std::pair<std::string, const char*> cases[] = {
      {tex("2d", "0.0, 0.0", ", %f0"), "depth comparison"},
      {fetch("tex.2dms.v4.f32.s32", "0, 0, 0, 0"), "multi-sample"},
      {"tex.1d.v4.f32.f32 {%r0, %r1, %r2, %r3}, [%d0, %d1, {0.0}];", ".samplerref"},
      {tex("3d", "0.0, 0.0"), "longer vector"},
  };
  for (const auto& entry : cases) {
    EXPECT_THAT([&] { Probe{entry.first}; }, ThrowsMessage<InputError>(HasSubstr(entry.second)));
  }
}

// Two rows of four words, which hold 1 to 8.
void add_surface(Probe& probe, TexelFormat format = {Kind::signed_integer, 4, 1}) {
  const Image image = probe.place({1, 2, 3, 4, 5, 6, 7, 8}, {16 / format.bytes(), 2, 1});
  probe.textures().add({format, {image}, 0, true, {}});
}

TEST(Surface, LoadsByBoundaryMode) {
  Probe probe(R"(mov.b32 %r2, 9; mov.b32 %r3, 9; setp.ne.u32 %p0, %t, 0;
                 suld.b.2d.b32.trap {%r0}, [%d0, {4, 1}];
                 suld.b.2d.b32.clamp {%r1}, [%d0, {40, -2}];
                 suld.b.1d.b32.zero {%r2}, [%d0, {16}];
                 @%p0 suld.b.1d.b32.zero {%r3}, [%d0, {0}];)");
  add_surface(probe);
  ASSERT_EQ(probe.run(), "");
  EXPECT_THAT(probe.words(4), ElementsAre(6, 4, 0, 9));
}

TEST(Surface, StoresAndReduces) {
  const struct {
    TexelFormat format;
    const char* body;
    Words expected;
  } cases[] = {
      {{},
       "sust.b.2d.v2.b32.clamp [%d0, {12, 5}], {20, 30}; sust.b.2d.b32.zero [%d0, {16, 0}], {0};"
       "sust.b.a1d.b8.trap [%d0, {0, 1}], {1}; sured.b.add.2d.u32.trap [%d0, {0, 1}], 10;",
       {0x101, 2, 3, 4, 15, 6, 20, 30}},
      {{Kind::signed_integer, 4, 1},
       "sured.p.min.1d.b32.trap [%d0, {2}], -1;",
       {1, 2, 0xFFFFFFFF, 4, 5, 6, 7, 8}},
      {{Kind::unsigned_integer, 4, 1},
       "sured.p.min.1d.b32.trap [%d0, {2}], -1;",
       {1, 2, 3, 4, 5, 6, 7, 8}},
      {{Kind::signed_integer, 1, 4},
       "sust.p.2d.v4.b32.trap [%d0, {1, 1}], {300, -300, -1, 5};",
       {1, 2, 3, 4, 5, 0x05FF807F, 7, 8}},
      {{Kind::unsigned_integer, 2, 2, true},
       "sust.p.1d.v2.b32.trap [%d0, {3}], {0.2, 1.5};",
       {1, 2, 3, 0xFFFF3333, 5, 6, 7, 8}},
  };
  for (const auto& [format, body, expected] : cases) {
    Probe probe(body);
    add_surface(probe, format);
    ASSERT_EQ(probe.run(), "") << body;
    Words found;
    for (unsigned n = 0; n < 8; ++n) found.push_back(probe.word(Probe::kFirstTexel + n));
    EXPECT_EQ(found, expected) << body;
  }
}

TEST(Surface, TrapsOutsideAndOffAlignment) {
  const std::pair<const char*, const char*> cases[] = {
      {"sust.b.2d.b32.trap [%d0, {0, 2}], {0};",
       "out of bounds of a surface of 16 bytes by 2 by 1"},
      {"suld.b.1d.b32.trap {%r0}, [%d0, {2}];", "misaligned"},
  };
  for (const auto& [body, message] : cases) {
    Probe probe(body);
    add_surface(probe);
    EXPECT_THAT(probe.run(), HasSubstr(message));
  }
}

}  // namespace
}  // namespace simtlm::isa
