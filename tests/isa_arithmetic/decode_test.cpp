// What the table tells lowering, and what it refuses.
#include <gmock/gmock.h>

#include <algorithm>
#include <cstdlib>

#include "isa_arithmetic/harness.hpp"

namespace simtlm::isa::test {
namespace {

using ptx::Type;
using testing::AllOf, testing::HasSubstr, testing::StartsWith, testing::ThrowsMessage;

struct Decoded {
  explicit Decoded(const std::string& text) : module(parse_instruction(text)) {
    const ptx::Function& kernel = module.functions[0];
    const auto decoded = decode_arithmetic(kernel.body[0], kernel, HostVectors::baseline);
    if (decoded) arithmetic = *decoded;
  }
  long operations_on(Unit unit) const {
    return std::count_if(arithmetic.costs.begin(), arithmetic.costs.end(),
                         [&](Cost cost) { return cost.unit == unit; });
  }

  ptx::Module module;
  Arithmetic arithmetic;
};

TEST(Decoding, RefusesBadSpellingsAtTheirPlace) {
  const std::pair<std::string, std::string> cases[] = {
      {"add.fast.f32 @32, @32, @32", "add.fast.f32 has the unknown modifier .fast"},
      {"add.ftz.ftz.f32 @32, @32, @32", "repeats .ftz"},
      {"add.rn.rz.f32 @32, @32, @32", "conflicting"},
      {"add @32, @32, @32", "needs a type"},
      {"add.s32.s32 @32, @32, @32", "has no form for .s32.s32"},
      {"add.sat.u32 @32, @32, @32", "its forms are add.cc.u32, add.u32"},
      {"mul.s32 @32, @32, @32", "mul.lo.s32"},
      {"fma.f32 @32, @32, @32, @32", "missing"},
      {"mul.wide.s64 @64, @64, @64", "missing or conflicting"},
      {"add.s32 @32, @32", "takes 3 operands, not 2"},
      {"add.s32 @32, @64, @32", "needs operand 2 to be of type .s32, but %v13 is .b64"},
      {"mul.wide.s32 @32, @32, @32", "operand 1 to be of type .s64"},
      {"selp.b32 @32, @32, @32, @32", "operand 4 to be of type .pred"},
      {"add.s32 1, @32, @32", "operand 1 to be a register"},
      {"mov.u32 %tid.x, @32", "operand 1 to be a register"},
      {"add.s32 @32, _, @32", "operand 2 to be a value"},
      {"add.s32 @32, @32, 1.5", "not a floating-point literal"},
      {"add.s32 @32, [@64], @32", "a single value"},
      {"add.s32 @32, -@32, @32", "without '-'"},
      {"add.s32 @32, @32.h0, @32", "without .h0"},
      {"not.pred !@p, @p", "without '!'"},
      {"lop3.b32 @32, @32, @32, @32, @32", "an integer literal"},
      {"mov.b64 @64, {@16, @32}", "operand 2 to be of type .b32"},
      {"setp.eq.f16x2 @p, @32, @32", "a pair"},
      {"setp.lt.b32 @p, @32, @32", "cannot order untyped bits"},
      {"setp.lt.b64 @p, @64, @64", "cannot order untyped bits"},
      {"setp.ltu.s64 @p, @64, @64", "needs a floating-point type"},
      {"setp.lo.f32 @p, @32, @32", "needs an unsigned type"},
      {"set.eq.ftz.u32.s32 @32, @32, @32", "cannot have .ftz"},
      {"set.eq.u16.f16x2 @16, @32, @32", "no form for these two types"},
      {"cvt.s32.f32 @32, @32", "needs .rni"},
      {"cvt.f32.s32 @32, @32", "needs .rn,"},
      {"cvt.f32.f64 @32, @64", "needs .rn,"},
      {"cvt.rn.f64.f32 @64, @32", "cannot have this rounding"},
      {"cvt.rni.s32.s16 @32, @16", "cannot have this rounding"},
      {"cvt.rzi.ftz.s32.f64 @32, @64", "cannot have .ftz"},
      {"cvt.u32.u64 @32, @32", "operand 2 to be of type .u64"},
      {"vadd.s32.s32.s32.add @32, @32, @32", "fourth operand"},
      {"vadd.s32.s32.s32.add @32.h0, @32, @32, @32", "cannot both merge"},
      {"vadd.s32.s32.s32 @32, @32.h10, @32", "selector .h10"},
      {"vadd4.s32.s32.s32 @32.b02, @32, @32, @32", "selector .b02"},
      {"vadd2.s32.s32.s32 @32, @32.h0, @32, @32", "selector .h0"},
      {"vmad.s32.s32.s32 @32, -@32, @32, -@32", "only one of"},
  };
  for (const auto& bad : cases) {
    EXPECT_THAT([&] { return Decoded(bad.first); },
                ThrowsMessage<InputError>(AllOf(StartsWith("t.ptx:2:1: "), HasSubstr(bad.second))))
        << bad.first;
  }
}

TEST(Decoding, LeavesOtherOpcodesAlone) {
  EXPECT_EQ(Decoded("ld.global.u32 @32, [@64]").arithmetic.compute, nullptr);
  EXPECT_THAT(arithmetic_opcodes(), AllOf(testing::IsSupersetOf({"add", "mad", "cvt", "vset4"}),
                                          testing::Not(testing::Contains("ld"))));
}

TEST(Decoding, TakesFlagsInAnyOrder) {
  EXPECT_EQ(evaluate("add.f32.sat.rp @32, @32, @32", {bits_of(0.5F), 1})[0], bits_of(0.5F) + 1);
}

TEST(Decoding, DescribesEachOperand) {
  const Decoded carry("addc.cc.u64 @64, @64, 1");
  ASSERT_EQ(carry.arithmetic.results.size(), 2U);
  ASSERT_EQ(carry.arithmetic.sources.size(), 3U);
  EXPECT_EQ(carry.arithmetic.results[1].operand, nullptr);
  EXPECT_EQ(carry.arithmetic.sources[1].type, Type::u64);
  EXPECT_EQ(carry.arithmetic.sources[2].type, Type::pred);

  const Decoded unpack("mov.b64 {_, @32}, @64");
  EXPECT_EQ(unpack.arithmetic.results.at(0).operand->kind, ptx::Operand::Kind::sink);

  const Decoded widened("cvt.s8.s32 @64, %tid.x");
  EXPECT_EQ(widened.arithmetic.results.at(0).type, Type::b64);
  EXPECT_EQ(widened.arithmetic.sources.at(0).type, Type::s32);
}

TEST(Decoding, CostsFollowTheMachineCode) {
  EXPECT_EQ(Decoded("add.s64 @64, @64, @64").operations_on(Unit::integer), 2);
  EXPECT_FALSE(Decoded("and.b64 @64, @64, @64").arithmetic.costs.at(1).chained);
  const Decoded division("div.rn.f32 @32, @32, @32");
  EXPECT_EQ(division.operations_on(Unit::sfu), 1);
  EXPECT_EQ(division.operations_on(Unit::fp32), 6);
  EXPECT_EQ(Decoded("div.u32 @32, @32, @32").operations_on(Unit::convert), 2);
}

TEST(HostVectors, FollowTheEnvironment) {
  constexpr const char* kName = "SIMTLM_HOST_VECTORS";
  const char* outer = std::getenv(kName);
  const std::string saved = outer != nullptr ? outer : "";
  setenv(kName, "baseline", 1);
  EXPECT_EQ(best_host_vectors(), HostVectors::baseline);
  setenv(kName, "avx3", 1);
  EXPECT_THAT(best_host_vectors,
              ThrowsMessage<InputError>(AllOf(HasSubstr(kName), HasSubstr("avx2"))));
  setenv(kName, saved.c_str(), 1);
}

}  // namespace
}  // namespace simtlm::isa::test
