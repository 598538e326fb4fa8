#include "simtlm/ptx/parser.hpp"

#include <gmock/gmock.h>

#include <cstdint>
#include <string>
#include <vector>

namespace simtlm::ptx {
namespace {

using testing::ElementsAre;
using testing::Pair;
using Bytes = std::vector<std::uint8_t>;
using Lines = std::vector<std::string>;

// Takes one line, so that the text after it starts on line 2.
const char* const kHeader = ".version 8.5 .target sm_75 .address_size 64\n";

Module module_of(const std::string& text, const std::string& file = "a.ptx") {
  return parse(kHeader + text, file);
}

// Shows what each name was resolved to: a register as name#index, a label as name@instruction.
std::string show(const Module& module, const Function& function, const Operand& operand) {
  const auto elements = [&](const char* separator) {
    std::string text;
    for (const Operand& element : operand.elements) {
      text += (text.empty() ? "" : separator) + show(module, function, element);
    }
    return text;
  };
  std::string number = std::to_string(static_cast<std::int64_t>(operand.bits));
  const std::string offset = operand.bits != 0 ? "+" + number : "";
  const std::uint32_t index = operand.symbol.index;
  // clang-format off
  switch (operand.kind) {
    case Operand::Kind::integer: return number;
    case Operand::Kind::f32: return "f32:" + number;
    case Operand::Kind::f64: return "f64:" + number;
    case Operand::Kind::address: return "[" + elements(",") + "]" + offset;
    case Operand::Kind::vector: return "{" + elements(",") + "}";
    case Operand::Kind::list: return "(" + elements(",") + ")";
    case Operand::Kind::pair: return elements("|");
    case Operand::Kind::sink: return "_";
    case Operand::Kind::symbol: break;
  }
  switch (operand.symbol.kind) {
    case Symbol::Kind::local: return "local:" + function.variables.at(index).name + offset;
    case Symbol::Kind::variable: return "variable:" + module.variables.at(index).name + offset;
    case Symbol::Kind::function: return "function:" + module.functions.at(index).name;
    case Symbol::Kind::targets: return "targets:" + function.target_lists.at(index).name;
    case Symbol::Kind::special: return "special:" + operand.name;
    case Symbol::Kind::label:
      return function.labels.at(index).name + "@" + std::to_string(function.labels[index].instruction);
    case Symbol::Kind::reg: break;
  }
  // clang-format on
  return std::string(operand.inverted ? "!" : "") + (operand.negated ? "-" : "") +
         function.registers.at(index).name + "#" + std::to_string(index) + operand.name;
}

Lines listing(const Module& module, const Function& function) {
  Lines lines;
  for (const Instruction& instruction : function.body) {
    std::string line = instruction.spelling();
    if (instruction.guard) line.insert(0, "@" + show(module, function, *instruction.guard) + " ");
    for (const Operand& operand : instruction.operands) {
      line += " " + show(module, function, operand);
    }
    lines.push_back(line);
  }
  return lines;
}

Lines listing(const std::string& body, const std::string& before = "") {
  const Module module = module_of(before + " .entry k() {" + body + "}");
  return listing(module, module.functions.back());
}

template <typename Action>
std::string error_of(const Action& action) {
  try {
    action();
  } catch (const InputError& error) {
    return error.what();
  }
  return "no error";
}

std::string repeat(const std::string& text, int count) {
  std::string result;
  for (int i = 0; i < count; ++i) result += text;
  return result;
}

TEST(Types, HaveNamesAndSizes) {
  EXPECT_EQ(type_named("bf16x2"), Type::bf16x2);
  EXPECT_EQ(type_named("u24"), std::nullopt);
  EXPECT_EQ(name_of(Type::surfref), "surfref");
  EXPECT_EQ(bytes_of(Type::b128), 16U);
  EXPECT_EQ(bytes_of(Type::s16), 2U);
}

TEST(Lexer, SkipsCommentsCarriageReturnsMarkersAndAClosingNul) {
  const std::string text =
      "// one\r\n.version 9.0\r\n/* two\r\n*/ .target sm_90a, debug\r\n# 7 \"x.ptx\"\r\n"
      "@@DWARF .byte 0x2\n.entry k {\r\n\t ret; }";
  const Module module = parse(text + '\0', "a.ptx");
  EXPECT_EQ(module.version, 90U);
  EXPECT_EQ(module.target, 90U);
  EXPECT_EQ(module.address_bits, 32U);
  const Function& kernel = module.functions.at(0);
  EXPECT_EQ(kernel.place(kernel.body.at(0).position).text(), "a.ptx:8:3");
}

TEST(Constants, FollowTheManualsRules) {
  const std::pair<const char*, const char*> cases[] = {
      {"0x1E+1", "31"},
      {"017 + 0b101 + 1U", "21"},
      {"1 + 2 * 3 << 1", "14"},
      {"10 - 3 - 2", "5"},
      {"-7 / 2", "-3"},
      {"-1 % 10", "5"},  // 2^64 - 1 ends in 5
      {"-8 >> 1", "-4"},
      {"(.u64)-8 >> 61", "7"},
      {"~0 >> 63", "1"},
      {"(.s64)~0 >> 63", "-1"},
      {"(-1 & -1) >> 60", "-1"},  // these two as ptxas 13.0 evaluates them
      {"(5 % 3 - 3) >> 60", "15"},
      {"-1 < 0", "1"},
      {"-1 < 0U", "0"},
      {"0x8000000000000000 > 0", "1"},
      {"(.s64)0x8000000000000000 / -1", "-9223372036854775808"},
      {"!5 || 6 & 3 ^ 2", "0"},
      {"0 ? 1 : 1 ? 2 : 3", "2"},
      {"WARP_SZ * 2", "64"},
      {"1.5 > .5e0", "1"},
      {"0f3F800000", "f32:1065353216"},
      {"-0F3F800000", "f32:3212836864"},
      {"0d4000000000000000", "f64:4611686018427387904"},
      {"4e-1 * 5.", "f64:4611686018427387904"},
  };
  for (const auto& [text, value] : cases) {
    EXPECT_EQ(listing(std::string("op ") + text + ";"), Lines{std::string("op ") + value}) << text;
  }
}

TEST(Operands, TakeEveryForm) {
  const std::string before = ".global .u32 g[8]; .global .texref t; .func f();";
  const std::string locals = ".reg .b32 a, b; .reg .pred p; .reg .v2 .f32 v; .local .b8 l[4];";
  const std::pair<const char*, const char*> cases[] = {
      {"@!p ld.global.L1::evict_last.L2::128B.u32 a, [b+-4]",
       "@!p#2 ld.global.L1::evict_last.L2::128B.u32 a#0 [b#1]+-4"},
      {"st .local .u8 [l+1+2], a", "st.local.u8 [local:l]+3 a#0"},
      {"ld.u32 a, [b-8].unified", "ld.u32 a#0 [b#1]+-8"},
      {"ld.u32 a, [64]", "ld.u32 a#0 []+64"},
      {"ld.u32 a, g[2]", "ld.u32 a#0 [variable:g]+8"},
      {"mov.u32 a, g[3]", "mov.u32 a#0 variable:g+12"},
      {"mov.u32 a, g+4", "mov.u32 a#0 variable:g+4"},
      {"mov.u32 a, %tid.x", "mov.u32 a#0 special:%tid.x"},
      {"mov.b64 {a, _}, v", "mov.b64 {a#0,_} {v.x#3,v.y#4}"},
      {"add.f32 v.x, v.g, v.r", "add.f32 v.x#3 v.y#4 v.x#3"},
      {"setp.lt.and.s32 p|_, a, -1, !p", "setp.lt.and.s32 p#2|_ a#0 -1 !p#2"},
      {"tex.2d.v2.f32 v|p, [t, {a, b}]", "tex.2d.v2.f32 {v.x#3,v.y#4}|p#2 [variable:t,{a#0,b#1}]"},
      {"vmad.s32 a, -a.h0, b.b3210", "vmad.s32 a#0 -a#0h0 b#1b3210"},
      {"call.uni (a), f, (v, 1)", "call.uni (a#0) function:f (v.x#3,v.y#4,1)"},
      {"call f, ()", "call function:f ()"},
  };
  for (const auto& [text, shown] : cases) {
    EXPECT_EQ(listing(locals + text + ";", before), Lines{shown});
  }
}

TEST(Scopes, RangesYieldOnlyTheRegistersUsed) {
  EXPECT_THAT(
      listing(".reg .b32 %r<4000000000>; op %r3999999999, %r7, %r3999999999, %r4000000000;"),
      ElementsAre("op %r3999999999#0 %r7#1 %r3999999999#0 special:%r4000000000"));
}

TEST(Scopes, InnerNamesShadowOuterOnes) {
  EXPECT_THAT(listing(".reg .b32 r<4>, g; op r1, r3, g;"
                      "{ .reg .b32 r<2>; op r1, r3; { .reg .b32 r1; op r1; } op r1; } op r1;",
                      ".global .u32 g;"),
              ElementsAre("op r1#1 r3#2 g#0", "op r1#3 r3#2", "op r1#4", "op r1#3", "op r1#1"));
}

TEST(Scopes, ALabelIsFoundInTheInnermostBlockEvenAhead) {
  EXPECT_THAT(listing("L: bra End; { bra L; bra End; L: } { bra L; } End:"),
              ElementsAre("bra End@4", "bra L@3", "bra End@4", "bra L@0"));
}

TEST(Scopes, BodiesKeepSharedVariablesAndHandStaticOnesToTheModule) {
  EXPECT_THAT(listing(".shared .u32 s<2>; .global .u32 n = 1; op s1, n;"),
              ElementsAre("op local:s1 variable:k::n"));
}

TEST(Functions, RecordTheirInterface) {
  const Module module = module_of(
      ".visible .entry k(.param .u64 .ptr.global.align 256 p, .param .align 8 .b8 s[24])"
      " .maxntid 256, 2 .pragma \"nounroll\"; .maxnreg 40 .explicitcluster {}"
      ".extern .func (.reg .b32 r) f(.reg .v2 .f32 v, .param .b8 rest[]) .noreturn;");
  const Function& kernel = module.functions.at(0);
  EXPECT_TRUE(kernel.is_kernel && kernel.has_body);
  EXPECT_EQ(kernel.linkage, Linkage::visible);
  ASSERT_EQ(kernel.parameters.size(), 2U);
  EXPECT_EQ(kernel.variables.at(0).alignment, 8U);  // 256 is the pointee's
  EXPECT_EQ(kernel.variables.at(1).bytes, 24U);
  EXPECT_THAT(kernel.directives,
              ElementsAre(Pair("explicitcluster", ElementsAre()), Pair("maxnreg", ElementsAre(40)),
                          Pair("maxntid", ElementsAre(256, 2))));
  const Function& callee = module.functions.at(1);
  EXPECT_FALSE(callee.is_kernel || callee.has_body);
  EXPECT_EQ(callee.results.at(0).kind, Symbol::Kind::reg);
  EXPECT_EQ(callee.parameters.size(), 3U);
}

TEST(Functions, APrototypeItsDefinitionAndItsAliasAreOne) {
  const Module module = module_of(
      ".func f(); .visible .func g(); .func f() { call g; } .alias g, f; .global .u64 p = g;");
  ASSERT_EQ(module.functions.size(), 2U);
  EXPECT_THAT(listing(module, module.functions[0]), ElementsAre("call function:f"));
  EXPECT_EQ(module.variables.at(0).relocations.at(0).symbol.index, 0U);
  EXPECT_EQ(module.functions[1].name, "g");
  EXPECT_TRUE(module.functions[1].has_body);
}

TEST(Functions, MayBeDeclaredInABodyAndDefinedLater) {
  const Module module = module_of(".entry k() { .extern .func f(); call f; } .func f() { ret; }");
  ASSERT_EQ(module.functions.size(), 2U);
  EXPECT_THAT(listing(module, module.functions[0]), ElementsAre("call function:f"));
  EXPECT_THAT(listing(module, module.functions[1]), ElementsAre("ret"));
}

TEST(Functions, ListTheirIndirectTargets) {
  const Module module = module_of(
      ".func f(); .func g(); .entry k() { B: .branchtargets Z, N<2>; C: .calltargets g, f;"
      "P: .callprototype (.param .b32 _) _ (.param .b32 _, .reg .b64 _); N0: op B; N1: op C, P; Z: "
      "}");
  const Function& kernel = module.functions.at(2);
  EXPECT_THAT(listing(module, kernel), ElementsAre("op targets:B", "op targets:C targets:P"));
  std::vector<std::vector<std::uint32_t>> indices;
  for (const TargetList& list : kernel.target_lists) {
    indices.emplace_back();
    for (const Symbol& target : list.targets) indices.back().push_back(target.index);
  }
  EXPECT_THAT(indices, ElementsAre(ElementsAre(2, 0, 1), ElementsAre(1, 0), ElementsAre()));
  EXPECT_TRUE(kernel.variables.empty() && kernel.registers.empty());
}

TEST(Functions, MayUseTheSpellingsOfPtx1) {
  const Module module = parse(
      ".version 1.3 .target compute_10, map_f64_to_f32 .tex .u32 t; .const[2] .u32 c;"
      ".entry k { .reg .u32 $r<2>; .param .u32 n; .loc 14 3 0 $Lt_0: ld.param.u32 $r1, [n]; }",
      "old.ptx");
  EXPECT_EQ(module.target, 10U);
  EXPECT_TRUE(module.maps_f64_to_f32);
  EXPECT_EQ(module.variables.at(0).type, Type::texref);
  EXPECT_EQ(module.variables.at(1).space, Space::constant);
  EXPECT_EQ(module.functions.at(0).parameters.size(), 1U);
}

TEST(DebugInformation, GivesEachInstructionItsSourceLine) {
  const Module module = module_of(R"(.entry k() { op;
      .loc 1 20 5
      op; .pragma "nounroll";
      .loc 2 7 1, function_name $L__info_string0+2, inlined_at 1 21 3
      op; op; }
    .file 1 "C:\\a.cu", 1339013327, 64118
    .file 2 "/src" "b.h"
    .file 3 "unused.h"
    .section .debug_str { $L__info_string0: .b8 95,90 .b32 .debug_loc+4 .b64 k })");
  const Function& kernel = module.functions.at(0);
  std::vector<std::pair<unsigned, unsigned>> lines;
  lines.reserve(kernel.body.size());
  for (const Instruction& each : kernel.body)
    lines.emplace_back(each.source.file, each.source.line);
  EXPECT_THAT(lines, ElementsAre(Pair(0, 0), Pair(1, 20), Pair(2, 7), Pair(2, 7)));
  EXPECT_THAT(kernel.source_files, ElementsAre(Pair(1, "C:\\a.cu"), Pair(2, "/src/b.h")));
}

TEST(Variables, HaveTheirSizeAlignmentAndInitialBytes) {
  const struct {
    const char* text;
    std::uint64_t bytes;
    std::uint32_t alignment;
    Bytes initial;
  } cases[] = {
      {".extern .shared .align 16 .b8 x[]", 0, 16, {}},
      {".global .v4 .f32 x[2][3]", 96, 16, {}},
      {".const .s16 x[] = {-2, 0x102}", 4, 2, {0xFE, 0xFF, 2, 1}},
      {".global .u8 x[][2] = {{1}, {2, 3}, {4}}", 6, 1, {1, 0, 2, 3, 4}},
      {".global .v2 .u8 x[2] = {{1, 2}, {3, 4}}", 4, 2, {1, 2, 3, 4}},
      {".global .f32 x[4] = {.5, 0fBF800000}", 16, 4, {0, 0, 0, 0x3F, 0, 0, 0x80, 0xBF}},
      {".global .f64 x = 0f40000000", 8, 8, {0, 0, 0, 0, 0, 0, 0, 0x40}},
      {".global .u8 x[] = {0xFF(1000 + 546), 0xFF00(1546)}", 2, 1, {0x0A, 0x06}},
      {".extern .global .u8 x[]; .global .u8 x[3] = {7}; .extern .global .u8 x[]", 3, 1, {7}},
  };
  for (const auto& expected : cases) {
    SCOPED_TRACE(expected.text);
    const Module module = module_of(std::string(expected.text) + ";");
    ASSERT_EQ(module.variables.size(), 1U);
    EXPECT_EQ(module.variables[0].bytes, expected.bytes);
    EXPECT_EQ(module.variables[0].alignment, expected.alignment);
    EXPECT_EQ(module.variables[0].initial, expected.initial);
  }
}

TEST(Variables, KeepAddressesAsRelocations) {
  const Module module = module_of(
      ".func f(); .global .u32 a; .global .u64 p[] = {0, generic(a)+4, f, p-8};"
      ".global .u8 m[] = {1, 0xFF0000(generic(p)+2)};");
  Lines shown;
  for (const Variable& variable : module.variables) {
    for (const Relocation& r : variable.relocations) {
      const bool is_function = r.symbol.kind == Symbol::Kind::function;
      shown.push_back(std::to_string(r.bytes) + " at " + std::to_string(r.offset) + ": " +
                      (r.generic ? "generic " : "") +
                      (is_function ? module.functions.at(r.symbol.index).name
                                   : module.variables.at(r.symbol.index).name) +
                      "+" + std::to_string(r.addend) + ">>" + std::to_string(r.shift));
    }
  }
  EXPECT_THAT(shown, ElementsAre("8 at 8: generic a+4>>0", "8 at 16: f+0>>0", "8 at 24: p+-8>>0",
                                 "1 at 1: generic p+2>>16"));
}

TEST(Variables, KeepAttributesAndSamplerProperties) {
  const Module module = module_of(
      ".global .attribute(.managed) .align 4 .u32 m; .global .attribute(.unified(1, 2)) .u32 u;"
      ".global .samplerref s = { filter_mode = nearest, force_unnormalized_coords = 1 };");
  EXPECT_TRUE(module.variables.at(0).managed);
  EXPECT_FALSE(module.variables.at(1).managed);
  EXPECT_THAT(module.variables.at(2).properties,
              ElementsAre(Pair("filter_mode", "nearest"), Pair("force_unnormalized_coords", "1")));
}

TEST(Errors, NameTheirPlaceAndCause) {
  const std::pair<std::string, const char*> cases[] = {
      {"/* open", "2:1: this comment has no end"},
      {".file 1 \"a\n\"", "2:9: this string has no end"},
      {"#include <x>", "2:1: preprocessor directives are not expanded; run cpp on the file first"},
      {std::string("\0;", 2), "2:1: unexpected byte 0x00"},
      {".target sm75", "2:9: expected a target such as sm_75, found 'sm75'"},
      {".global .u24 x;", "2:9: expected a type, found '.u24'"},
      {".global .align 3 .u8 x;", "2:16: an alignment is a power of two up to 1073741824"},
      {".global .u8 x, x;", "2:16: 'x' is already declared in this scope"},
      {".global .u8 x = 09;", "2:17: '09' is not a valid 64-bit number"},
      {".global .u8 x = 0f123;", "2:17: '0f123' is not a valid 64-bit number"},
      {".global .u8 x = 1/0;", "2:18: division by zero"},
      {".global .u8 x = 1.5;", "2:17: this value cannot initialise a .u8"},
      {".global .u8 x = 1.5 << 1.;", "2:21: '<<' does not apply to constants of these types"},
      {".global .u8 x[1] = {1, 2};", "2:24: too many values for 'x'"},
      {".global .u8 x = 0xF0(x);", "2:17: a mask selects one whole byte, as 0xFF00 does"},
      {".global .u64 x = y;", "2:18: 'y' is not declared"},
      {".shared .u8 x = 1;", "2:13: only a .global or .const definition can have an initial value"},
      {".reg .u8 x;", "2:1: .reg and .param are supported only in a function"},
      {".func f() {}\n.func f() {}", "3:7: 'f' is already defined"},
      {".func f();\n.func f(.reg .u8 a);", "3:7: 'f' differs from its declaration on line 2"},
      {".entry k() {\n ret;", "3:6: expected an instruction, a declaration or '}', found the end"},
      {".entry k() {\n op 1\n ret; }", "4:2: expected ',' or ';', found 'ret'"},
      {".entry k() {\n op nothing; }", "3:5: 'nothing' is not declared"},
      {".entry k() {\n op [nothing+4]; }", "3:6: 'nothing' is not declared"},
      {".entry k() { { L: }\n bra L; }", "3:6: 'L' is not declared"},
      {".entry k() {\n bra k; }", "3:6: 'k' is not a label"},
      {".entry k() {\n L: L: }", "3:5: 'L' is already declared in this scope"},
      {".entry k() { .reg .u8 r;\n @r ret; }", "3:3: 'r' is not a predicate"},
      {".entry k() { .reg .v2 .u8 v;\n op v.z; }", "3:6: this register has no part '.z'"},
      {".entry k() {\n op [1.0]; }", "3:6: an address is a register, a variable or an integer"},
      {".entry k() { .reg .u32 r;\n op r+4; }",
       "3:5: a register with an offset is supported only in an address"},
      {".entry k() { .reg .u32 r; .local .u32 l[2];\n op l[r]; }",
       "3:7: a register as an array index is not supported"},
      {".entry k() {\n .func f() {} }", "3:12: expected ';', found '{'"},
      // The limits.
      {".entry k()\n" + repeat("{", 5000), "3:201: nesting is deeper than 200"},
      {".global .u8 x =\n" + repeat("(-", 5000), "3:201: nesting is deeper than 200"},
      {".global .u8 x[1<<30][1<<30];", "2:21: an array has at most 32 dimensions and 1024 GiB"},
      {".global .u8 x[2][1<<30] = {{}, {1}};", "2:33: the module expands to more than 512 MiB"},
      {".global .u8 x<4000000000>;", "2:13: the module expands to more than 512 MiB"},
      {std::string(1 << 21, 'a'), "2:1: a token is longer than 1048576 bytes"},
  };
  for (const auto& each : cases) {
    EXPECT_EQ(error_of([&] { module_of(each.first); }), std::string("a.ptx:") + each.second);
  }
  EXPECT_EQ(error_of([] { parse("", "a.ptx"); }),
            "a.ptx:1:1: expected '.version', which starts a PTX file, found the end");
}

Module link_two(const std::string& first, const std::string& second) {
  return link({module_of(first), module_of(second, "b.ptx")});
}

TEST(Link, ResolvesExternalsAndKeepsPrivateNamesApart) {
  const Module linked = link_two(
      ".extern .func f(); .extern .func vprintf(); .extern .global .u32 g; .global .u8 s = 1;"
      ".visible .entry k() { op f, vprintf, g, s; }",
      ".global .u8 s = 2; .visible .global .u32 g = 7; .global .u64 p = s;"
      ".visible .func f() { op g, s; }");
  ASSERT_EQ(linked.functions.size(), 3U);
  EXPECT_EQ(linked.functions[0].file, "b.ptx");
  EXPECT_THAT(listing(linked, linked.functions[0]), ElementsAre("op variable:g variable:s.2"));
  EXPECT_FALSE(linked.functions[1].has_body);
  EXPECT_THAT(listing(linked, linked.functions[2]),
              ElementsAre("op function:f function:vprintf variable:g variable:s"));
  EXPECT_THAT(linked.variables.at(0).initial, ElementsAre(7, 0, 0, 0));
  const Relocation& pointer = linked.variables.at(3).relocations.at(0);
  EXPECT_THAT(linked.variables.at(pointer.symbol.index).initial, ElementsAre(2));
}

TEST(Link, PrefersStrongToWeakAndTheLargestCommon) {
  const Module linked = link_two(
      ".weak .func f() { weak; } .weak .func g() { first; } .common .global .align 8 .u8 c[2];",
      ".visible .func f() { strong; } .weak .func g() { second; } .common .global .u8 c[9];");
  EXPECT_THAT(listing(linked, linked.functions.at(0)), ElementsAre("strong"));
  EXPECT_THAT(listing(linked, linked.functions.at(1)), ElementsAre("first"));
  EXPECT_EQ(linked.variables.at(0).bytes, 9U);
  EXPECT_EQ(linked.variables.at(0).alignment, 8U);
}

TEST(Link, RefusesModulesThatDisagree) {
  EXPECT_EQ(error_of([] { link_two(".visible .func f() {}", "\n.visible .func f() {}"); }),
            "b.ptx:3:16: 'f' is already defined at a.ptx:2:16");
  EXPECT_EQ(error_of([] { link_two(".extern .global .u32 g;", ".visible .global .u64 g;"); }),
            "b.ptx:2:23: 'g' is declared differently at a.ptx:2:22");
  EXPECT_EQ(error_of([] { link_two("", ".address_size 32"); }),
            "b.ptx: its addresses have 32 bits, but those of a.ptx have 64");
}

}  // namespace
}  // namespace simtlm::ptx
