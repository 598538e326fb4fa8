#include "simtlm/platform/platform.hpp"

#include <gmock/gmock.h>

#include "support/scratch_folder.hpp"

namespace simtlm::platform {
namespace {

using engine::Quantity;
using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsSupersetOf;
using Strings = std::vector<std::string>;

constexpr auto kIn = engine::PortSpec::Side::target;
constexpr auto kOut = engine::PortSpec::Side::initiator;

constexpr const char* kBase = R"(format: 1
description: A toy
clocks: {core: 1GHz, slow: 500MHz}
cluster: {type: group, count: 2, clock: slow}
core:
  type: core
  count: 3
  in: cluster
  alu: {latency: 6}
  picker: {type: picker, count: 2}
  links: [picker.issue -> issue]
bus: {type: bus}
bank: {type: bank, count: 2, size: 8KiB}
links:
  - core.out -> bus.in
  - bus.out -> bank.in
)";

void check_bank(const engine::Parameters& parameters, unsigned instances) {
  if (parameters.number("size") % instances != 0) parameters.refuse("size", "must divide evenly");
}

class PlatformTest : public testing::Test {
 protected:
  PlatformTest() {
    registry_.add({"group", ""});
    registry_.add({"core",
                   "",
                   nullptr,
                   {{"alu.latency", Quantity::cycles, "4", 1, 99, ""},
                    {"alu.lanes", Quantity::count, "16", 1, 32, ""}},
                   {{"issue", kIn, "issue", true}, {"out", kOut, "memory"}}});
    registry_.add({"picker",
                   "",
                   nullptr,
                   {{"policy", Quantity::choice, "first", 0, 0, "", "first|last"}},
                   {{"issue", kOut, "issue"}}});
    registry_.add(
        {"bus", "", nullptr, {}, {{"in", kIn, "memory", true}, {"out", kOut, "memory", true}}});
    registry_.add({"bank",
                   "",
                   nullptr,
                   {{"size", Quantity::bytes, "", 1, 1 << 20, "capacity"}},
                   {{"in", kIn, "memory"}},
                   {},
                   check_bank});
    folder_.write("base.yaml", kBase);
  }

  Platform load_text(const std::string& text, const Strings& overrides = {}) const {
    return load(folder_.write("top.yaml", text), overrides, registry_);
  }

  // The text starts on line 2.
  Platform extend(const std::string& text, const Strings& overrides = {}) const {
    return load_text("extends: base.yaml\n" + text, overrides);
  }

  std::string error_of(const std::string& text, const Strings& overrides = {}) const {
    try {
      load_text(text, overrides);
    } catch (const InputError& error) {
      return folder_.relative(error.what());
    }
    return "no error";
  }

  mutable engine::Registry registry_;  // loading adds to it
  test::ScratchFolder folder_;
};

const BlockSpec& spec_of(const Platform& platform, const std::string& path) {
  for (const BlockSpec& spec : platform.specs) {
    if (spec.path == path) return spec;
  }
  throw std::out_of_range(path);
}

std::string path_of(const Platform& platform, unsigned number) {
  const Instance& instance = platform.instances[number];
  if (!instance.parent) return instance.name;
  EXPECT_LT(*instance.parent, number);
  return path_of(platform, *instance.parent) + '/' + instance.name;
}

Strings paths_of(const Platform& platform) {
  Strings paths;
  for (unsigned i = 0; i < platform.instances.size(); ++i) paths.push_back(path_of(platform, i));
  return paths;
}

Strings links_of(const Platform& platform) {
  const auto text = [&](const Endpoint& end) {
    return path_of(platform, end.instance) + '.' + end.port + std::to_string(end.socket);
  };
  Strings links;
  for (const Link& link : platform.links)
    links.push_back(text(link.initiator) + ' ' + text(link.target));
  return links;
}

TEST_F(PlatformTest, SpreadsInstancesOverTheirParents) {
  EXPECT_THAT(
      paths_of(extend("")),
      ElementsAre("cluster0", "cluster1", "cluster0/core0", "cluster0/core1", "cluster1/core2",
                  "cluster0/core0/picker0", "cluster0/core0/picker1", "cluster0/core1/picker0",
                  "cluster0/core1/picker1", "cluster1/core2/picker0", "cluster1/core2/picker1",
                  "bus", "bank0", "bank1"));
}

TEST_F(PlatformTest, PairsSocketsInOrder) {
  const Platform platform = extend("");
  EXPECT_EQ(platform.links.size(), 6U + 3 + 2);
  EXPECT_THAT(links_of(platform),
              IsSupersetOf({"cluster1/core2/picker1.issue0 cluster1/core2.issue1",
                            "cluster1/core2.out0 bus.in2", "bus.out1 bank1.in0"}));
  EXPECT_EQ(platform.instances[11].widths,
            (std::map<std::string, unsigned>{{"in", 3}, {"out", 2}}));
}

TEST_F(PlatformTest, SpreadsSocketsOverAPortWithMany) {
  EXPECT_THAT(links_of(extend("bus: {count: 2}")),
              IsSupersetOf({"cluster0/core1.out0 bus0.in1", "cluster1/core2.out0 bus1.in0",
                            "bus1.out0 bank1.in0"}));
}

TEST_F(PlatformTest, APortWithManyGoesOnCountingInItsNextLink) {
  const Platform platform = extend(
      "l2: {type: bank, count: 2, size: 2}\n"
      "links: [core.out -> bus.in, bus.out -> bank.in, bus.out -> l2.in]");
  EXPECT_THAT(links_of(platform), Contains("bus.out3 l2_1.in0"));
}

TEST_F(PlatformTest, AParentMayComeLaterInTheFile) {
  EXPECT_THAT(paths_of(extend("die: {type: group}\ncluster: {in: die}")),
              Contains("die/cluster1/core2"));
}

TEST_F(PlatformTest, ClocksComeFromTheParent) {
  const Platform platform = extend("");
  EXPECT_EQ(spec_of(platform, "core.picker").clock, "slow");
  EXPECT_EQ(spec_of(platform, "bus").clock, "core");
  EXPECT_EQ(platform.clocks.at("slow"), 500'000'000U);
}

TEST_F(PlatformTest, LayersMergeDeeplyAndNullRemoves) {
  const Platform platform =
      extend("core: {alu: {lanes: 8}, in: null}\ncluster: ~\nbank.size: 2 KB");
  EXPECT_EQ(platform.name, "top");
  EXPECT_EQ(platform.description, "");
  EXPECT_EQ(spec_of(platform, "core").parameters.number("alu.latency"), 6U);
  EXPECT_EQ(spec_of(platform, "core").parameters.number("alu.lanes"), 8U);
  EXPECT_EQ(spec_of(platform, "bank").parameters.number("size"), 2048U);
  EXPECT_EQ(paths_of(platform).front(), "core0");
}

TEST_F(PlatformTest, ABaseIsRelativeToTheFileThatNamesIt) {
  folder_.write("sub/middle.yaml", "extends: ../base.yaml\nbank: {count: 4}");
  EXPECT_EQ(spec_of(load_text("extends: sub/middle.yaml"), "bank").instances, 4U);
}

TEST_F(PlatformTest, OverridesReachDefaultsAndTheLastWins) {
  const Platform platform = extend(
      "", {"core.picker.policy=last", "clocks.core=1.38 GHz", "core.count=9", "core.count=1"});
  EXPECT_EQ(spec_of(platform, "core.picker").parameters.text("policy"), "last");
  EXPECT_EQ(spec_of(platform, "core.picker").instances, 2U);
  EXPECT_EQ(platform.clocks.at("core"), 1'380'000'000U);
}

TEST_F(PlatformTest, AcceptsAnchorsAByteOrderMarkAndWindowsLineEnds) {
  const Platform platform = load_text(
      "\xEF\xBB\xBF"
      "extends: base.yaml\r\nbank: {count: &n 4}\r\ncore: {count: *n, in: null}\r\n");
  EXPECT_EQ(spec_of(platform, "core").instances, 4U);
}

TEST_F(PlatformTest, FindsShippedPlatformsFromAnyFolder) {
  std::filesystem::current_path("/");
  EXPECT_THAT(shipped_names(), Contains("v100"));
  EXPECT_THAT(error_of("extends: v1o0"),
              HasSubstr("unknown platform 'v1o0'; did you mean 'v100'?"));
}

using Cases = std::vector<std::pair<std::string, std::string>>;

TEST_F(PlatformTest, NamesWhatIsWrongInALayer) {
  const Cases cases = {
      {"bank: {sise: 1}", "top.yaml:2:8: unknown key 'bank.sise'; did you mean 'size'?"},
      {"core: {alu: {lane: 1}}", "unknown key 'core.alu.lane'; did you mean 'lanes'?"},
      {"core: {cont: 1}", "did you mean 'count'?"},
      {"bnak: {size: 1}", "unknown key 'bnak' (a new block needs a 'type'); did you mean 'bank'?"},
      {"bus: {type: buss}", "top.yaml:2:7: unknown block type 'buss'; did you mean 'bus'?"},
      {"bus: {clock: slo}", "unknown clock 'slo'; did you mean 'slow'?"},
      {"clocks: {cor: 2GHz}", "no block uses the clock 'cor'; did you mean 'core'?"},
      {"clocks: {core: 0Hz}", "clocks.core is 0Hz, but must be from 1MHz to 100GHz"},
      {"clocks: {core: null}", "'clocks' needs 'core'"},
      {"bank: {size: 2MiB}", "top.yaml:2:8: bank.size is 2MiB, but must be from"},
      {"bank: {size: [1]}", "'size' has a list where it needs a single value"},
      {"bank: {size: null}", "base.yaml:13:1: bank needs 'size'"},
      {"bank: {count: 3}", "base.yaml:13:30: bank.size is 8KiB, but must divide evenly"},
      {"bank: {count: 0}", "'count' is '0', but must be a whole number from 1 to 65536"},
      {"bank: {count: 2.5}", "must be a whole number"},
      {"core: {count: 40000}", "80000 of 'picker' take the platform past 65536 blocks"},
      {"bank:\n  count:\nbus: {}", "top.yaml:3:3: 'count' has no value"},
      {"bus: {}\nbus: {}", "top.yaml:3:1: 'bus' was already given on line 2"},
      {"bank: {count: 1}\nbank.count: 2", "'count' was already given on line 2"},
      {"buss: null", "there is no 'buss' to remove; did you mean 'bus'?"},
      {"core: {in: clustr}", "unknown block 'clustr'; did you mean 'cluster'?"},
      {"cluster: {in: core}", "'in' forms a cycle: cluster -> core -> cluster"},
      {"core: {picker: {in: bus}}", "only a top-level block can have 'in'"},
      {"bank1: {type: group}", "two blocks would be named 'bank1'"},
      {"a b: {type: group}", "'a b' cannot name a block"},
      {"format: 2", "format 2 needs a later simtlm"},
      {"links: [core.out -> bus.in]", "base.yaml:12:1: the socket bus.out is unbound"},
      {"bus: {count: 3}", "the socket bus.out is unbound on bus2"},
      {"links: [core.out -> bus.in, core.out -> bus.in]",
       "core.out is already bound at top.yaml:2:9"},
      {"links: [core.out -> bank.in]", "cannot pair 3 of core.out with 2 of bank.in"},
      {"links: [core.out -> bus.inn]", "unknown port 'bus.inn'; did you mean 'in'?"},
      {"links: [core.out -> bos.in]", "unknown block 'bos'; did you mean 'bus'?"},
      {"core: {links: [piker.issue -> issue]}",
       "unknown block 'core.piker'; did you mean 'picker'?"},
      {"links: [bus.in -> bank.in]", "bus.in is a target"},
      {"links: [core.out -> bus.out]", "bus.out is an initiator"},
      {"links: [core.out -> core.issue]",
       "speaks the memory protocol, but core.issue speaks issue"},
      {"links: [core.out, bus.in]", "'core.out' is not a link"},
      {"links: [core -> bus]", "'core' is not a port"},
  };
  for (const auto& [text, message] : cases) {
    EXPECT_THAT(error_of("extends: base.yaml\n" + text), HasSubstr(message)) << text;
  }
}

TEST_F(PlatformTest, NamesWhatIsWrongInAFile) {
  folder_.write("loop.yaml", "extends: top.yaml");
  std::string laughs = "a0: &a0 [x, x, x, x, x, x, x, x]\n";
  for (int i = 1; i < 12; ++i) {
    const std::string name = 'a' + std::to_string(i);
    laughs.append(name).append(": &").append(name).append(" [x");
    for (int copy = 0; copy < 8; ++copy) laughs += ", *a" + std::to_string(i - 1);
    laughs += "]\n";
  }
  const Cases cases = {
      {"extends: loop.yaml",
       "loop.yaml:1:1: 'extends' forms a cycle: top.yaml -> loop.yaml -> top.yaml"},
      {"extends: gone.yaml", "top.yaml:1:1: cannot read 'gone.yaml': No such file"},
      {"extends: /dev/null", "it is not a regular file"},
      {"extend: base.yaml", "unknown key 'extend'; did you mean 'extends'?"},
      {"name: x", "the file needs 'clocks'"},
      {"# nothing\n", "top.yaml: the file is empty"},
      {"- a", "the file must be a YAML mapping"},
      {"a: {b: 1\nc: 2", "top.yaml:2:2: bad YAML"},
      {"a: [b", "bad YAML"},
      {"a:\n\tb: 1", "line 2 has a tab as indentation"},
      {"a: 1\nb:\u00a02\nc: 3", "line 2 has a no-break space"},
      {"# old line ends\ra: 1\r", "top.yaml:2:1: unknown key 'a'"},
      {"a: 1\n---\nb: 2", "only one YAML document"},
      {",", "only one YAML document"},
      {"a: &a [*a]", "an alias contains itself"},
      {"a: !include b", "the YAML tag '!include' has no meaning here"},
      {"a: " + std::string(99, '[') + std::string(99, ']'), "nested more than 32 deep"},
      {std::string("a: \0", 4), "not UTF-8 text"},
      {laughs, "too many values"},
  };
  for (const auto& [text, message] : cases) EXPECT_THAT(error_of(text), HasSubstr(message)) << text;
}

TEST_F(PlatformTest, NamesWhatIsWrongInAnOverride) {
  const Cases cases = {
      {"bank.size", "expected PATH=VALUE"},
      {"bank.size=", "expected PATH=VALUE"},
      {"bank..size=1", "is not a path"},
      {"=1", "is not a path"},
      {"core.piker.policy=last", "unknown key 'core.piker'; did you mean 'picker'?"},
      {"core.picker.policy=lost", "did you mean 'last'?"},
      {"core.picker=last", "'picker' has keys of its own"},
      {"core.alu=3", "'alu' has keys of its own"},
      {"bank.size.x=3", "'size' has a mapping where it needs a single value"},
      {"clocks.cor=1GHz", "did you mean 'core'?"},
      {"extends=v100", "only a file can give 'extends'"},
  };
  for (const auto& [text, message] : cases) {
    const std::string error = error_of(kBase, {text});
    EXPECT_THAT(error, testing::StartsWith("--set " + text + ": "));
    EXPECT_THAT(error, HasSubstr(message));
  }
}

}  // namespace
}  // namespace simtlm::platform
