#include "simtlm/workload/workload.hpp"

#include <gmock/gmock.h>

#include "support/scratch_folder.hpp"

namespace simtlm::workload {
namespace {

using namespace std::string_literals;
using testing::HasSubstr;
using Cases = std::vector<std::pair<std::string, std::string>>;

constexpr const char* kPtx = R"(.version 7.0
.target sm_70
.address_size 64
.global .align 4 .u32 calls = 40;
.extern .shared .align 4 .b8 scratch[];
.entry nothing() { ret; }
.entry count() { red.global.add.u32 [calls], 1; }
.entry _Z4twini(.param .u32 a) { ret; }
.entry _Z4twinf(.param .f32 a) { ret; }
.entry untyped(.param .b32 a) { ret; }
.entry last_word(.param .u32 bytes) {
  .reg .b32 %r<2>;
  ld.param.u32 %r0, [bytes];
  mov.u32 %r1, scratch;
  add.u32 %r1, %r1, %r0;
  st.shared.u32 [%r1+-4], %r0;
}
.entry _Z4copyPhS_(.param .u64 to, .param .u64 from) {
  .reg .b64 %a<3>;
  .reg .b32 %r;
  mov.u32 %r, %tid.x;
  cvt.u64.u32 %a2, %r;
  ld.param.u64 %a0, [to];
  ld.param.u64 %a1, [from];
  add.u64 %a0, %a0, %a2;
  add.u64 %a1, %a1, %a2;
  ld.global.u8 %r, [%a1];
  st.global.u8 [%a0], %r;
}
// struct { int first; unsigned* out; float last; }
.entry unpack(.param .u32 whole, .param .f32 real, .param .align 8 .b8 members[24]) {
  .reg .b64 %a;
  .reg .b32 %r<4>;
  ld.param.u32 %r0, [whole];
  ld.param.b32 %r1, [real];
  ld.param.u32 %r2, [members];
  ld.param.u64 %a, [members+8];
  ld.param.b32 %r3, [members+16];
  st.global.v4.u32 [%a], {%r0, %r1, %r2, %r3};
}
)";

constexpr const char* kIdle = "launches: [{kernel: nothing, grid: 1, block: 1}]\n";

// A version 1 file, as the format's specification lays it out.
std::string npy(const std::string& descr, const std::string& shape, const std::string& data,
                const std::string& fortran = "False") {
  std::string header =
      "{'descr': '" + descr + "', 'fortran_order': " + fortran + ", 'shape': " + shape + ", }";
  header.resize(117, ' ');
  return "\x93NUMPY\x01\x00\x76\x00"s + header + '\n' + data;
}

class WorkloadTest : public testing::Test, public gpu::Observer {
 protected:
  WorkloadTest() { folder_.write("kernels.ptx", kPtx); }

  // The text starts on line 2. Returns "passed", or what went wrong.
  std::string outcome_of(const std::string& text, const std::string& ptx = "kernels.ptx") {
    gpu::RunOptions options;
    options.timed = false;
    launches_ = 0;
    problems_.clear();
    try {
      const bool passed =
          run(folder_.write("w.yaml", "ptx: " + ptx + '\n' + text), hardware_, options, *this);
      return passed ? "passed" : "failed: " + folder_.relative(problems_);
    } catch (const InputError& error) {
      EXPECT_EQ(launches_, 0U) << text;
      return "refused: " + folder_.relative(error.what());
    }
  }

  std::string compare(const std::string& buffer, const std::string& expected) {
    return outcome_of("buffers: {x: {" + buffer + "}}\nexpect: {x: {" + expected + "}}\n" + kIdle);
  }

  // Copies the buffer's bytes into one of another type, to see how it was encoded.
  std::string compare_bits(const std::string& buffer, const std::string& type, unsigned count,
                           unsigned bytes, const std::string& values) {
    return outcome_of(
        "buffers: {x: {" + buffer + "}, y: {type: " + type + ", shape: " + std::to_string(count) +
        "}}\nlaunches: [{kernel: copy, grid: 1, block: " + std::to_string(count * bytes) +
        ", args: [y, x]}]\nexpect: {y: {values: " + values + "}}");
  }

  void expect_refusals(const Cases& cases, const std::string& before, const std::string& after) {
    for (const auto& [text, message] : cases) {
      const std::string outcome = outcome_of(std::string(before).append(text).append(after));
      EXPECT_THAT(outcome, testing::StartsWith("refused: w.yaml:")) << text;
      EXPECT_THAT(outcome, HasSubstr(message)) << text;
    }
  }

  void kernel_finished(const gpu::KernelResult&) override { ++launches_; }
  void problem(Problem, const std::string& message) override { problems_ += message; }
  void progress(const std::string&, std::uint64_t, std::uint64_t) override {}

  std::shared_ptr<const gpu::Hardware> hardware_ = gpu::load_hardware("v100", {});
  test::ScratchFolder folder_;
  unsigned launches_ = 0;
  std::string problems_;
};

TEST_F(WorkloadTest, GeneratesBuffers) {
  const Cases cases = {
      {"type: s16, shape: 3", "values: [0, 0, 0]"},
      {"type: s8, shape: 2, constant: -128", "values: [-128, -128]"},
      {"type: u8, shape: 3, ramp: {start: 0xFF, step: -100}", "values: [255, 155, 55]"},
      {"type: f32, shape: [2, 3], ramp: {start: 1, step: [10, 0.5]}",
       "values: [1, 1.5, 2, 11, 11.5, 12]"},
      {"type: u32, shape: [2, 2], ramp: {step: 1}", "values: [0, 1, 2, 3]"},
      {"type: u64, shape: 2, ramp: {start: 18446744073709551614, step: 1}",
       "values: [0xFFFFFFFFFFFFFFFE, 0xFFFFFFFFFFFFFFFF]"},
      // SplitMix64's published outputs for this seed, their last digits, and their share of 2^64.
      {"type: u64, shape: 3, random: {seed: 1234567}",
       "values: [6457827717110365317, 3203168211198807973, 9817491932198370423]"},
      {"type: s32, shape: 3, random: {seed: 1234567, min: -100, max: -1}",
       "values: [-83, -27, -77]"},
      {"type: f32, shape: 3, random: {seed: 1234567, min: 1, max: 3}",
       "values: [1.70016, 1.34729, 2.06441], tolerance: {absolute: 1e-5}"},
  };
  for (const auto& [buffer, expected] : cases)
    EXPECT_EQ(compare(buffer, expected), "passed") << buffer;
}

TEST_F(WorkloadTest, EncodesFloatsAsIeeeDoes) {
  // 2049 and 2051 are ties, 2047.9 carries into the exponent, and 6e-8 is the least subnormal.
  EXPECT_EQ(
      compare_bits("type: f16, values: [1, -2, 65504, 2049, 2051, 2047.9, 6e-8, -0.0, .inf]", "u16",
                   9, 2, "[0x3C00, 0xC000, 0x7BFF, 0x6800, 0x6802, 0x6800, 1, 0x8000, 0x7C00]"),
      "passed");
  EXPECT_EQ(compare_bits("type: bf16, values: [1, 3.14159, -.inf]", "u16", 3, 2,
                         "[0x3F80, 0x4049, 0xFF80]"),
            "passed");
  EXPECT_EQ(compare_bits("type: f32, values: [0.1]", "u32", 1, 4, "[0x3DCCCCCD]"), "passed");
  EXPECT_EQ(compare_bits("type: f64, values: [-0.1]", "u64", 1, 8, "[0xBFB999999999999A]"),
            "passed");
  EXPECT_THAT(compare("type: f16, values: [-0.333]", "constant: 0"), HasSubstr("is -0.3330078"));
}

TEST_F(WorkloadTest, ReadsRawAndNumpyFilesBesideTheWorkload) {
  folder_.write("data/raw.bin", "\x01\x02\xFF\xFF");
  folder_.write("a.npy", npy("<i2", "(2, 1)", "\x01\x02\xFF\xFF"));
  folder_.write("scalar.npy", npy("|b1", "()", "\x01"));
  EXPECT_EQ(compare("type: s16, file: data/raw.bin", "values: [513, -1]"), "passed");
  EXPECT_EQ(compare("file: a.npy", "file: data/raw.bin"), "passed");
  EXPECT_EQ(compare("file: scalar.npy", "values: [1]"), "passed");
  EXPECT_THAT(compare("file: a.npy", "constant: 513"), HasSubstr("x[1][0] is -1"));
}

TEST_F(WorkloadTest, NamesTheFirstMismatch) {
  EXPECT_EQ(compare("type: f32, shape: [2, 2], values: [1, 1, 2.5, 3]", "constant: 1"),
            "failed: w.yaml:3:10: x[1][0] is 2.5, but should be 1 (2 of 4 elements wrong)");
}

TEST_F(WorkloadTest, AppliesTolerances) {
  const auto passes = [&](const std::string& actual, const std::string& expected,
                          const std::string& tolerance) {
    const std::string outcome =
        compare("type: f64, values: [" + actual + "]",
                "constant: " + expected + ", tolerance: {" + tolerance + "}");
    EXPECT_THAT(outcome, testing::Not(HasSubstr("refused")));
    return outcome == "passed";
  };
  EXPECT_TRUE(passes("11", "8", "absolute: 1, relative: 0.25"));
  EXPECT_FALSE(passes("11.01", "8", "absolute: 1, relative: 0.25"));
  EXPECT_TRUE(passes("-0.0", "0", ""));
  EXPECT_TRUE(passes("-nan", ".nan", ""));
  EXPECT_FALSE(passes("nan", "1", "absolute: 1e300"));
  EXPECT_FALSE(passes("1", "nan", "absolute: 1e300"));
  EXPECT_FALSE(passes("1", "inf", "relative: 1"));
  EXPECT_THAT(compare("type: u64, values: [0xFFFFFFFFFFFFFFFF]", "constant: 0xFFFFFFFFFFFFFFFE"),
              HasSubstr("failed"));
}

TEST_F(WorkloadTest, PassesNumbersBuffersAndStructures) {
  EXPECT_EQ(outcome_of(R"(buffers: {out: {type: u32, shape: 4}}
launches: [{kernel: unpack, grid: 1, block: 1, args: [-2, 1, [{s32: 7}, out, {f32: -2}]]}]
expect: {out: {values: [0xFFFFFFFE, 0x3F800000, 7, 0xC0000000]}})"),
            "passed");
}

TEST_F(WorkloadTest, RepeatsLaunchesAndReachesVariables) {
  const std::string launches = "\nlaunches: [{kernel: count, grid: [1, 2], block: 5, repeat: 3}]\n";
  EXPECT_EQ(outcome_of("buffers: {n: {variable: calls, type: u32, shape: 1}}" + launches +
                       "expect: {n: {constant: 70}}"),
            "passed");
  EXPECT_EQ(launches_, 3U);
  EXPECT_EQ(outcome_of("buffers: {n: {variable: calls, type: u32, values: [1]}}" + launches +
                       "expect: {n: {constant: 31}}"),
            "passed");
}

TEST_F(WorkloadTest, GivesDynamicSharedMemory) {
  const std::string launch =
      "launches: [{kernel: last_word, grid: 1, block: 1, args: [65536], shared: ";
  EXPECT_EQ(outcome_of(launch + "64KiB}]"), "passed");
  EXPECT_THAT(outcome_of(launch + "1KiB}]"), testing::StartsWith("failed"));
}

TEST_F(WorkloadTest, LinksSeveralPtxFiles) {
  const std::string head = ".version 7.0\n.target sm_70\n.address_size 64\n";
  folder_.write("a.ptx",
                head + ".extern .func helper();\n.visible .entry nothing() { call helper; }");
  folder_.write("b.ptx", head + ".visible .func helper() { ret; }");
  EXPECT_EQ(outcome_of(kIdle, "[a.ptx, b.ptx]"), "passed");
  EXPECT_THAT(outcome_of(kIdle, "a.ptx"), HasSubstr("helper"));
}

TEST_F(WorkloadTest, RefusesBadBuffers) {
  folder_.write("three.bin", "abc");
  folder_.write("text.npy", "1, 2, 3, 4, 5, 6");
  folder_.write("cut.npy", npy("<f4", "(2,)", "abcd"));
  folder_.write("head.npy", npy("<f4", "(1,)", "abcd").substr(0, 70));
  folder_.write("big.npy", npy(">f4", "(1,)", "abcd"));
  folder_.write("complex.npy", npy("<c8", "(1,)", "abcdefgh"));
  folder_.write("columns.npy", npy("|u1", "(2, 2)", "abcd", "True"));
  folder_.write("huge.npy", npy("|u1", "(4294967296, 4294967296)", ""));
  expect_refusals(
      {{"type: f32, shap: 1", "unknown key 'shap'; did you mean 'shape'?"},
       {"type: float, shape: 1", "unknown type 'float'; the choices are u8,"},
       {"shape: 1", "'x' needs 'type'"},
       {"type: u8, constant: 1", "'x' needs 'shape'"},
       {"type: u8, shape: 0", "must be a whole number from 1"},
       {"type: u8, shape: [4294967296, 4294967296]", "1 to 2^40 elements"},
       {"type: f64, shape: 100000000000", "memory"},
       {"type: u8, values: []", "1 to 2^40 elements"},
       {"type: u8, values: [256]", "'values' gives 256, but u8 holds whole numbers from 0 to 255"},
       {"type: s32, values: [1.5]", "s32 holds whole numbers"},
       {"type: f16, values: [65520]", "f16 holds numbers from -65504 to 65504"},
       {"type: f32, values: [1.5f]", "'1.5f' where it needs a number"},
       {"type: u8, shape: 3, values: [1, 2]", "'values' has 2 elements, but the buffer has 3"},
       {"type: u8, values: [1], constant: 1", "cannot have both 'constant' and 'values'"},
       {"type: u8, shape: 257, ramp: {step: 1}", "'ramp' gives 256"},
       {"type: u8, shape: 2, ramp: {step: -1}", "'ramp' gives -1"},
       {"type: u8, shape: 3, ramp: {step: 0.5}", "whole numbers"},
       {"type: f32, shape: 2, ramp: {step: inf}", "'step' must be finite"},
       {"type: u8, shape: 2, ramp: {step: [1, 1]}", "'step' has 2 values, but the shape has 1"},
       {"type: u8, shape: 2, random: {max: 3}", "'random' needs 'seed'"},
       {"type: u8, shape: 2, random: {seed: 1, min: 4, max: 3}", "'min' is above 'max'"},
       {"type: u8, file: gone.bin", "cannot read 'gone.bin'"},
       {"type: u8, file: /dev/zero", "not a regular file"},
       {"file: three.bin", "a raw file needs 'type'"},
       {"type: u16, file: three.bin", "has 3 bytes of data"},
       {"file: text.npy", "is not a .npy file"},
       {"file: cut.npy", "has 4 bytes of data, but 2 elements of f32 take 8"},
       {"type: u32, file: cut.npy", "holds f32, but the buffer holds u32"},
       {"file: head.npy", "has a damaged header"},
       {"file: big.npy", "is big-endian"},
       {"file: complex.npy", "holds '<c8'"},
       {"file: columns.npy", "is in Fortran order"},
       {"file: huge.npy", "1 to 2^40 elements"},
       {"type: u32, shape: 1, variable: call", "unknown variable 'call'; did you mean 'calls'?"},
       {"type: u32, shape: 2, variable: calls", "'calls' has 4 bytes, but the buffer needs 8"}},
      "buffers: {x: {", "}}\n"s + kIdle);
}

TEST_F(WorkloadTest, RefusesABadLaunchBeforeRunningAGoodOne) {
  expect_refusals(
      {{"kernel: cpy", "unknown kernel 'cpy'; did you mean 'copy'?"},
       {"kernel: twin", "'twin' could be 'twin(int)' or 'twin(float)'"},
       {"kernel: copy, args: [x]", "has 2 parameters, but 'args' gives 1"},
       {"kernel: copy, args: [x, y]", "unknown buffer 'y'"},
       {"kernel: twin(int), args: [x]", "'a' takes 4 bytes of .u32, but its argument has 8"},
       {"kernel: twin(int), args: [1.5]", "whole numbers"},
       {"kernel: twin(int), args: [4294967296]", "to 4294967295"},
       {"kernel: _Z4twinf, args: [{u32: 1}]", "'a' is .f32, but its argument is not a float"},
       {"kernel: untyped, args: [2.0]", "needs a type, such as {f32: 2.0}"},
       {"kernel: unpack, args: [1, 1, 1]", "'members' is 24 bytes of .b8"},
       {"kernel: unpack, args: [1, 1, [1, x]]", "a number with its type"},
       {"kernel: unpack, args: [1, 1, [x, x]]", "takes 24 bytes of .b8, but its argument has 16"},
       {"kernel: nothing, repeat: 0", "'repeat' is '0'"},
       {"kernel: nothing, shared: 1MiB", "shared memory"},
       {"kernel: nothing, sharde: 1", "did you mean 'shared'?"}},
      "buffers: {x: {type: u8, shape: 1}}\nlaunches:\n- {kernel: nothing, grid: 1, block: 1}\n- "
      "{grid: 1, block: 1, ",
      "}");
}

TEST_F(WorkloadTest, RefusesBadDocuments) {
  const std::string idle = "buffers: {x: {type: u8, shape: 1}}\n"s + kIdle;
  expect_refusals(
      {{"", "the file needs 'launches'"},
       {"launches: []", "'launches' is empty"},
       {"launches: [{kernel: nothing, grid: 1, block: 2048}]", "2048"},
       {"launches: [{kernel: nothing, grid: [1, 1, 1, 1], block: 1}]", "at most three numbers"},
       {"launches: [{kernel: nothing, grid: 1}]", "needs 'block'"},
       {"buffers: {inf: {type: u8, shape: 1}}", "'inf' is a number, not a name"},
       {idle + "format: 2", "format 2 needs a later simtlm"},
       {idle + "expects: {}", "did you mean 'expect'?"},
       {idle + "expect: {y: {constant: 1}}", "unknown buffer 'y'"},
       {idle + "expect: {x: {}}", "'x' needs one of constant,"},
       {idle + "expect: {x: {values: [1, 2]}}", "has 2 elements, but the buffer has 1"},
       {idle + "expect: {x: {constant: 1, tolerance: {absolute: -1}}}", "not negative"}},
      "", "");
}

}  // namespace
}  // namespace simtlm::workload
