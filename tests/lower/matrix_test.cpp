// Matrix operations against products made on the host, with the PTX manual's formulas for
// fragments.
#include <fmt/core.h>
#include <gtest/gtest.h>

#include <cmath>
#include <map>

#include "lower/harness.hpp"
#include "simtlm/isa/floats.hpp"

namespace simtlm::lower::test {
namespace {

struct Number {
  Number(const char* type) : name(type) {}
  bool is_float() const { return name[0] != 's' && name[0] != 'u' && name != "b1"; }
  int bits() const {
    return name[0] == 'e' ? 8 : std::stoi(name.substr(name.find_first_of("1234568")));
  }

  // Small enough to be exact in every format, and with no pattern that could hide a wrong place.
  int at(int matrix, int row, int column) const {
    const Word mixed = (Word(matrix << 20 | row << 10 | column) + 1) * 2654435761U;
    const int value = (mixed ^ mixed >> 15) * 2246822519U >> 28;
    return name == "b1" ? value % 2 : name[0] == 'u' ? value : value % 7 - 3;
  }

  std::uint64_t encode(int value) const {
    if (!is_float() || value == 0) return value;
    static const std::map<std::string, int> kExponentBits = {
        {"e4m3", 4}, {"e5m2", 5}, {"f16", 5}, {"bf16", 8}, {"tf32", 8}, {"f32", 8}, {"f64", 11}};
    const int width = kExponentBits.at(name);
    const int fraction = bits() - 1 - width;
    const int power = std::ilogb(value);
    // The leading one adds one to the exponent.
    return std::uint64_t{value < 0} << (bits() - 1) |
           ((std::uint64_t(power + (1 << (width - 1)) - 2) << fraction) +
            std::uint64_t(std::ldexp(std::abs(value), fraction - power)));
  }

  // Sets element `index` of an array.
  void put(Word* array, int index, int value) const {
    for (int i = 0; i < bits(); ++i) {
      const int place = index * bits() + i;
      array[place / 32] &= ~(1U << place % 32);
      array[place / 32] |= Word(encode(value) >> i & 1) << place % 32;
    }
  }

  std::string name;
};

enum : std::uint8_t { kA, kB, kC };

std::string registers(unsigned first, unsigned count) {
  std::string list;
  for (unsigned i = 0; i < count; ++i) list += fmt::format("{}x{}", i == 0 ? "{" : ", ", first + i);
  return list + "}";
}

// Where element `i` of lane 4g + t belongs.
using Place = std::pair<int, int>;
using Layout = Place (*)(int g, int t, int i);

// A tile of 8 lines, with runs of N elements. A's tiles go down and then across.
template <int N>
Place a_tiles(int g, int t, int i) {
  return {g + i / N % 2 * 8, N * t + i % N + i / (2 * N) * 4 * N};
}
template <int N>
Place b_tiles(int g, int t, int i) {
  return {N * t + i % N + i / N * 4 * N, g};
}
Place sums(int g, int t, int i) { return {g + i / 2 * 8, 2 * t + i % 2}; }

// m8n8k4 on halves: the four products' rows of A and C, and columns of B, follow each other.
int corner(int g) { return g % 4 * 8 + g / 4 * 4; }
Place quad_rows(int g, int t, int i) { return {corner(g) + t, i}; }
Place quad_a_columns(int g, int t, int i) { return {corner(g) + i, t}; }
Place quad_b_rows(int g, int t, int i) { return {t, corner(g) + i}; }
Place quad_b_columns(int g, int t, int i) { return {i, corner(g) + t}; }
Place quad_singles(int g, int t, int i) {
  return {corner(g) + (t & 1) + (i & 2), (i & 4) + (t & 2) + (i & 1)};
}

struct Mma {
  int m, k;  // n is 8
  Number d, a, b, c;
  Layout a_layout, b_layout;
  std::string modifiers = ".row.col";
  Layout c_layout = sums, d_layout = sums;
  int selector = -1;  // for a sparse A

  bool sparse() const { return selector >= 0; }
  int products() const { return k == 4 && a.bits() == 16 ? 4 : 1; }
  int stored_k() const { return sparse() ? k / 2 : k; }
  int chunk() const { return a.bits() == 32 ? 2 : a.bits() == 4 ? 8 : 4; }

  // The four bits that say which half of a chunk is kept.
  int code(int row, int number) const {
    const int choice = Number("u8").at(3, row, number);
    return chunk() == 2 ? std::array{4, 14}[choice % 2]
                        : std::array{4, 8, 9, 12, 13, 14}[choice % 6];
  }
  int column_of(int row, int stored) const {
    if (!sparse()) return stored;
    const int number = stored / (chunk() / 2), which = stored % (chunk() / 2);
    const int indices = code(row, number);
    return number * chunk() + (chunk() == 2   ? int{indices == 14}
                               : chunk() == 4 ? indices >> 2 * which & 3
                                              : 2 * (indices >> which / 2 * 2 & 3) + which % 2);
  }
  // The manual only draws this. It is CuTe's ELayout, in numbers.
  Word metadata(int g, int t) const {
    const int lanes = k / chunk() / 4;
    if (t / lanes != selector) return 0x44444444;
    Word word = 0;
    for (int i = 0; i < 8; ++i) {
      word |= Word(a.bits() >= 16 ? code(g + i / 4 * 8, t % lanes * 4 + i % 4)
                                  : code(g + t % 2 * 8, t % lanes / 2 * 8 + i))
              << 4 * i;
    }
    return word;
  }
  int result(int row, int column) const {
    int sum = c.at(kC, row, column);
    for (int i = 0; i < stored_k(); ++i) {
      const int x = a.at(kA, row, i);
      const int y = b.at(kB, column_of(row, i), column + (products() > 1 ? row / 8 * 8 : 0));
      sum += modifiers.find("xor") != std::string::npos ? x ^ y : x * y;
    }
    return sum;
  }
};

// Each lane has 32 words of `in` for its sources and of `out` for its results.
void expect_mma(const Mma& mma) {
  const int width = mma.a.bits() == 64 ? 64 : 32;
  const std::array counts = {mma.products() * mma.m * mma.stored_k() / 32,
                             mma.products() * mma.k / 4, mma.products() * mma.m / 4};
  const int a = counts[kA] * mma.a.bits() / width, b = counts[kB] * mma.b.bits() / width;
  const int c = counts[kC] * mma.c.bits() / width, d = counts[kC] * mma.d.bits() / width;
  std::string body = fmt::format(
      ".reg .b{} x<24>; mad.wide.u32 %w0, %t, 128, %in; mad.wide.u32 %w1, %t, 128, %out;", width);
  for (int i = 0; i < 16; ++i)
    body += fmt::format("ld.b{} x{}, [%w0+{}];", width, i, i * width / 8);
  const std::string instruction =
      fmt::format("mma.sync.aligned.m{}n8k{}{}.{}.{}.{}.{} {}, {}, {}, {}{};", mma.m, mma.k,
                  mma.modifiers, mma.d.name, mma.a.name, mma.b.name, mma.c.name, registers(16, d),
                  registers(0, a), registers(a, b), registers(a + b, c),
                  mma.sparse() ? fmt::format(", x15, {}", mma.selector) : "");
  body += instruction;
  for (int i = 0; i < d; ++i)
    body += fmt::format("st.b{} [%w1+{}], x{};", width, i * width / 8, 16 + i);

  Machine machine(kernel(body + "ret;"));
  std::vector<Word> expected(Machine::kWords);
  for (int lane = 0; lane < 32; ++lane) {
    const auto fill = [&](Word* array, const Number& type, Layout layout, int matrix, auto value) {
      for (int i = 0; i < counts[matrix]; ++i) {
        const auto [row, column] = layout(lane / 4, lane % 4, i);
        type.put(array, i, value(type, matrix, row, column));
      }
    };
    Word* in = machine.in() + 32 * lane;
    fill(in, mma.a, mma.a_layout, kA, std::mem_fn(&Number::at));
    fill(in + a * width / 32, mma.b, mma.b_layout, kB, std::mem_fn(&Number::at));
    fill(in + (a + b) * width / 32, mma.c, mma.c_layout, kC, std::mem_fn(&Number::at));
    if (mma.sparse()) in[15] = mma.metadata(lane / 4, lane % 4);
    fill(&expected[32 * lane], mma.d, mma.d_layout, kC,
         [&](const Number&, int, int row, int column) { return mma.result(row, column); });
  }
  ASSERT_EQ(machine.run(32), State::finished) << instruction;
  EXPECT_EQ(machine.results(Machine::kWords), expected) << instruction;
}

template <int N>
Mma plain(int m, int k, const char* sum, const char* a, const char* b,
          const char* modifiers = ".row.col") {
  return {m, k, sum, a, b, sum, a_tiles<N>, b_tiles<N>, modifiers};
}

TEST(Mma, EveryDenseShapeAndType) {
  expect_mma(plain<1>(8, 4, "f64", "f64", "f64"));
  for (const int k : {4, 8, 16}) expect_mma(plain<1>(16, k, "f64", "f64", "f64"));
  for (const int k : {4, 8}) expect_mma(plain<1>(16, k, "f32", "tf32", "tf32"));
  for (const int k : {8, 16}) {
    expect_mma(plain<2>(16, k, "f32", "bf16", "bf16"));
    for (const char* sum : {"f16", "f32"}) {
      expect_mma(plain<2>(16, k, sum, "f16", "f16"));
      expect_mma(plain<4>(16, 2 * k, sum, "e4m3", "e5m2"));
    }
  }
  for (const auto& [m, k] : {Place{8, 16}, Place{16, 16}, Place{16, 32}}) {
    expect_mma(plain<4>(m, k, "s32", "s8", "u8"));
    expect_mma(plain<8>(m, 2 * k, "s32", "u4", "s4", ".row.col.satfinite"));
    expect_mma(plain<32>(m, 8 * k, "s32", "b1", "b1", ".row.col.and.popc"));
    expect_mma(plain<32>(m, 8 * k, "s32", "b1", "b1", ".row.col.xor.popc"));
  }
}

TEST(Mma, VoltasQuadPairs) {
  expect_mma({8, 4, "f32", "f16", "f16", "f16", quad_rows, quad_b_columns, ".row.col", quad_rows,
              quad_singles});
  expect_mma({8, 4, "f32", "f16", "f16", "f32", quad_a_columns, quad_b_rows, ".col.row",
              quad_singles, quad_singles});
  expect_mma(
      {8, 4, "f16", "f16", "f16", "f16", quad_rows, quad_b_rows, ".row.row", quad_rows, quad_rows});
}

TEST(Mma, EverySparseShapeAndSelector) {
  const std::pair<Mma, int> forms[] = {
      {plain<1>(16, 8, "f32", "tf32", "tf32"), 4},  {plain<1>(16, 16, "f32", "tf32", "tf32"), 2},
      {plain<2>(16, 16, "f16", "f16", "f16"), 4},   {plain<2>(16, 32, "f32", "bf16", "bf16"), 2},
      {plain<4>(16, 32, "s32", "u8", "s8"), 2},     {plain<4>(16, 64, "s32", "s8", "s8"), 1},
      {plain<4>(16, 64, "f32", "e5m2", "e4m3"), 1}, {plain<8>(16, 64, "s32", "s4", "u4"), 2},
      {plain<8>(16, 128, "s32", "u4", "u4"), 1},
  };
  for (auto [mma, selectors] : forms) {
    for (mma.selector = 0; mma.selector < selectors; ++mma.selector) {
      mma.modifiers = mma.selector == 1 ? ".sp.row.col" : ".sp::ordered_metadata.row.col";
      expect_mma(mma);
    }
  }
}

// Every lane has the same sources, so every element of D is the same.
TEST(Mma, ValuesAtTheEdges) {
  const auto expect = [](const std::string& body, Word expected) {
    expect_results(kernel("mma.sync.aligned.row.col." + body), 32, [=](Word) { return expected; });
  };
  const std::string ones = ".s32.s8.s8.s32 {%v, %a}, {0x01010101}, {0x01010101}, {0x7FFFFFFE, 0};";
  expect("m8n8k16" + ones, 0x8000000E);
  expect("m8n8k16.satfinite" + ones, 0x7FFFFFFF);

  const auto fp8 = [](Word a, Word b) {
    return fmt::format(
        "m16n8k16.f32.e4m3.e5m2.f32 {{%v, %a, %b, %c}}, {{{}, 0}}, {{{}}},"
        "{{0, 0, 0, 0}}; shfl.sync.idx.b32 %v, %v, 0, 31, -1;",
        a, b);
  };
  expect(fp8(0x7E, 0x3C), isa::bit_cast<Word>(4 * 448.0F));
  expect(fp8(0x81, 0x01), isa::bit_cast<Word>(-4 * 0x1p-25F));
  expect(fp8(0x38, 0x7C), isa::kInfinity32);
  expect(fp8(0xFF, 0x3C), isa::kNan32);

  // Each of four steps adds far less than half a unit to 1.
  const std::string tiny =
      ".f64.f64.f64.f64 {%w0, %w1}, {1e-30}, {1.0}, {1.0, 1.0}; cvt.u32.u64 %v, %w0;";
  expect("m8n8k4.rp" + tiny, 4);
  expect("m8n8k4.rz" + tiny, 0);
}

struct Wmma {
  int m, n, k;
  Number input, sum;
  unsigned a, b, c;  // registers, from the manual's tables
};

void expect_wmma(const Wmma& form, const std::string& a_layout, const std::string& b_layout) {
  constexpr int kStride = 32;  // of D
  const auto [m, n, k, input, sum, a, b, c] = form;
  const auto spell = [&](const std::string& layout) {
    return fmt::format("sync.aligned.{}.m{}n{}k{}", layout, form.m, form.n, form.k);
  };
  const std::string types =
      input.name == "f16" ? sum.name : fmt::format("{0}.{0}.{1}", input.name, sum.name);
  const std::string body =
      fmt::format(".reg .b{} x<24>;", sum.bits() == 64 ? 64 : 32) +
      fmt::format("wmma.load.a.{}.global.{} {}, [%in];", spell(a_layout), input.name,
                  registers(0, a)) +
      fmt::format("wmma.load.b.{}.{} {}, [%in+1024];", spell(b_layout), input.name,
                  registers(8, b)) +
      fmt::format("wmma.load.c.{}.{} {}, [%in+2048];", spell(a_layout), sum.name,
                  registers(16, c)) +
      fmt::format("wmma.mma.{0}{1}.{2}.{3} {4}, {5}, {6}, {4};",
                  input.bits() == 1 ? "and.popc." : "", spell(a_layout + "." + b_layout), sum.name,
                  types, registers(16, c), registers(0, a), registers(8, b)) +
      fmt::format("wmma.store.d.{}.{} [%out], {}, {}; ret;", spell(b_layout), sum.name,
                  registers(16, c), kStride);
  Machine machine(kernel(body));
  const auto place = [&](int matrix, const Number& type, int rows, int columns, bool by_rows) {
    for (int i = 0; i < rows * columns; ++i) {
      type.put(machine.in() + 256 * matrix, i,
               by_rows ? type.at(matrix, i / columns, i % columns)
                       : type.at(matrix, i % rows, i / rows));
    }
  };
  place(kA, input, m, k, a_layout == "row");
  place(kB, input, k, n, b_layout == "row");
  place(kC, sum, m, n, a_layout == "row");
  std::vector<Word> expected(Machine::kWords);
  for (int i = 0; i < m * n; ++i) {
    const int row = i / n, column = i % n;
    int total = sum.at(kC, row, column);
    for (int j = 0; j < k; ++j) total += input.at(kA, row, j) * input.at(kB, j, column);
    sum.put(expected.data(), b_layout == "row" ? kStride * row + column : kStride * column + row,
            total);
  }
  ASSERT_EQ(machine.run(32), State::finished) << machine.grid().fault().message;
  EXPECT_EQ(machine.results(Machine::kWords), expected) << body;
}

TEST(Wmma, EveryShapeTypeAndLayout) {
  const Wmma forms[] = {
      {16, 16, 16, "f16", "f32", 8, 8, 8}, {32, 8, 16, "f16", "f16", 8, 8, 4},
      {8, 32, 16, "f16", "f32", 8, 8, 8},  {16, 16, 16, "bf16", "f32", 4, 4, 8},
      {32, 8, 16, "bf16", "f32", 8, 2, 8}, {8, 32, 16, "bf16", "f32", 2, 8, 8},
      {16, 16, 16, "s8", "s32", 2, 2, 8},  {32, 8, 16, "u8", "s32", 4, 1, 8},
      {8, 32, 16, "s8", "s32", 1, 4, 8},   {16, 16, 8, "tf32", "f32", 4, 4, 8},
      {8, 8, 4, "f64", "f64", 1, 1, 2},    {8, 8, 32, "s4", "s32", 1, 1, 2},
      {8, 8, 128, "b1", "s32", 1, 1, 2},
  };
  for (const Wmma& form : forms) {
    expect_wmma(form, "row", "col");
    if (form.input.bits() >= 8) expect_wmma(form, "col", "row");
  }
}

// Element (row, column) of matrix n is 64n + 8 row + column.
TEST(MatrixMoves, SpreadRowsOverLanes) {
  const auto expect = [](const std::string& load, const std::function<Word(Word)>& expected) {
    expect_results(
        kernel("mad.lo.u32 %a, %t, 0x20002, 0x10000; shl.b32 %b, %t, 2; st.shared.u32 [%b], %a;"
               "add.u32 %a, %a, 0x400040; st.shared.u32 [%b+128], %a; bar.sync 0;"
               "shl.b32 %b, %t, 4; mov.u32 %d, s;" +
                   load,
               ".shared .align 16 .b8 s[256];"),
        32, expected);
  };
  const auto transposed = [](Word t) { return (64 + t % 4 * 16 + t / 4) * 0x10001 + 0x80000; };
  const std::string plain = "ldmatrix.sync.aligned.m8n8.x2.shared.b16 {%c, %v}, [%b];";
  expect(plain, [](Word t) { return (64 + 2 * t) * 0x10001 + 0x10000; });
  expect("ldmatrix.sync.aligned.m8n8.x2.trans.shared.b16 {%c, %v}, [%b];", transposed);
  expect(plain + "movmatrix.sync.aligned.m8n8.trans.b16 %v, %v;", transposed);
  const std::string store =
      plain + "bar.sync 0; stmatrix.sync.aligned.m8n8.x2.trans.shared.b16 [%b], {%v, %c};";
  expect(store + "shl.b32 %b, %t, 2; ld.shared.u32 %v, [%b];", transposed);
}

}  // namespace
}  // namespace simtlm::lower::test
