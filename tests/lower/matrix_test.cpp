// Matrix operations against products made on the host, with fragments as the PTX manual draws them.
#include <gtest/gtest.h>

#include <cstring>

#include "lower/harness.hpp"
#include "simtlm/isa/floats.hpp"

namespace simtlm::lower::test {
namespace {

using isa::bit_cast;

int a_at(int row, int k) { return (3 * row + 5 * k) % 7 - 3; }
int b_at(int k, int column) { return (k + 2 * column) % 5 - 2; }
int c_at(int row, int column) { return row - 3 * column; }

int d_at(int row, int column, int depth) {
  int sum = c_at(row, column);
  for (int k = 0; k < depth; ++k) sum += a_at(row, k) * b_at(k, column);
  return sum;
}

Word half(int value) { return isa::float_to_f16(float(value)); }
Word halves(int low, int high) { return half(low) | half(high) << 16; }
Word single(int value) { return bit_cast<Word>(float(value)); }
Word bytes(const std::function<int(int)>& value) {
  Word word = 0;
  for (int i = 0; i < 4; ++i) word |= (value(i) & 0xFFU) << 8 * i;
  return word;
}

std::string registers(unsigned first, unsigned count) {
  std::string list;
  for (unsigned i = 0; i < count; ++i)
    list += (i == 0 ? "{%r" : ", %r") + std::to_string(first + i);
  return list + "}";
}

// A lane's A, B and C registers, in that order, and the D that it must get.
struct LaneValues {
  std::vector<Word> inputs;
  std::vector<Word> outputs;
};

void expect_mma(const std::string& form, unsigned a, unsigned b,
                const std::function<LaneValues(int group, int thread)>& lane_values) {
  const unsigned inputs = lane_values(0, 0).inputs.size();
  const unsigned outputs = lane_values(0, 0).outputs.size();
  std::string body = "mad.wide.u32 %w0, %t, 64, %in; mad.wide.u32 %w1, %t, 64, %out;";
  for (unsigned i = 0; i < inputs; ++i) {
    body += "ld.global.u32 %r" + std::to_string(i) + ", [%w0+" + std::to_string(4 * i) + "];";
  }
  body += "mma.sync.aligned." + form + " " + registers(16, outputs) + ", " + registers(0, a) +
          ", " + registers(a, b) + ", " + registers(a + b, inputs - a - b) + ";";
  for (unsigned i = 0; i < outputs; ++i) {
    body += "st.global.u32 [%w1+" + std::to_string(4 * i) + "], %r" + std::to_string(16 + i) + ";";
  }
  Machine machine(kernel(body + "ret;"));
  for (int lane = 0; lane < 32; ++lane) {
    std::copy_n(lane_values(lane / 4, lane % 4).inputs.begin(), inputs, machine.in() + 16 * lane);
  }
  ASSERT_EQ(machine.run(32), State::finished);
  for (int lane = 0; lane < 32; ++lane) {
    const Word* out = machine.out() + 16 * lane;
    EXPECT_EQ(std::vector(out, out + outputs), lane_values(lane / 4, lane % 4).outputs) << lane;
  }
}

TEST(Mma, Halves) {
  expect_mma("m16n8k16.row.col.f32.f16.f16.f32", 4, 2, [](int g, int t) {
    const auto a = [&](int row, int k) { return halves(a_at(row, k), a_at(row, k + 1)); };
    const auto b = [&](int k) { return halves(b_at(k, g), b_at(k + 1, g)); };
    LaneValues lane{{a(g, 2 * t), a(g + 8, 2 * t), a(g, 2 * t + 8), a(g + 8, 2 * t + 8), b(2 * t),
                     b(2 * t + 8)},
                    {}};
    for (int i = 0; i < 4; ++i) {
      lane.inputs.push_back(single(c_at(g + i / 2 * 8, 2 * t + i % 2)));
      lane.outputs.push_back(single(d_at(g + i / 2 * 8, 2 * t + i % 2, 16)));
    }
    return lane;
  });
}

TEST(Mma, Bytes) {
  expect_mma("m8n8k16.row.col.s32.s8.s8.s32", 1, 1, [](int g, int t) {
    return LaneValues{{bytes([&](int i) { return a_at(g, 4 * t + i); }),
                       bytes([&](int i) { return b_at(4 * t + i, g); }), Word(c_at(g, 2 * t)),
                       Word(c_at(g, 2 * t + 1))},
                      {Word(d_at(g, 2 * t, 16)), Word(d_at(g, 2 * t + 1, 16))}};
  });
}

// Each of the four products takes other rows of A and C, and other columns of B.
TEST(Mma, VoltasQuadPairs) {
  expect_mma("m8n8k4.row.col.f32.f16.f16.f16", 2, 2, [](int g, int t) {
    const int corner = g % 4 * 8;
    const int upper = corner + g / 4 * 4;
    const int line = upper + t;
    LaneValues lane{{halves(a_at(line, 0), a_at(line, 1)), halves(a_at(line, 2), a_at(line, 3)),
                     halves(b_at(0, line), b_at(1, line)), halves(b_at(2, line), b_at(3, line))},
                    {}};
    for (int i = 0; i < 8; ++i) {
      if (i % 2 == 0)
        lane.inputs.push_back(halves(c_at(line, corner + i), c_at(line, corner + i + 1)));
      lane.outputs.push_back(
          single(d_at(upper + (t & 1) + (i & 2), corner + (i & 4) + (t & 2) + (i & 1), 4)));
    }
    return lane;
  });
}

void expect_wmma(int m, int n, const std::string& layout) {
  const std::string shape = ".m" + std::to_string(m) + "n" + std::to_string(n) + "k16";
  const std::string form = ".sync.aligned." + layout + shape;
  Machine machine(kernel("wmma.load.a" + form + ".global.f16 " + registers(0, 8) + ", [%in];" +
                         "wmma.load.b" + form + ".f16 " + registers(8, 8) + ", [%in+1024];" +
                         "wmma.load.c" + form + ".f16 " + registers(16, 4) + ", [%in+2048];" +
                         "wmma.mma.sync.aligned." + layout + "." + layout + shape + ".f32.f16 " +
                         registers(24, 8) + ", " + registers(0, 8) + ", " + registers(8, 8) + ", " +
                         registers(16, 4) + ";" + "wmma.store.d" + form + ".f32 [%out], " +
                         registers(24, 8) + ", 32; ret;"));
  const bool by_rows = layout == "row";
  const auto place = [&](int first, int rows, int columns, int (*at)(int, int)) {
    for (int i = 0; i < rows * columns; ++i) {
      const std::uint16_t bits =
          half(by_rows ? at(i / columns, i % columns) : at(i % rows, i / rows));
      std::memcpy(reinterpret_cast<std::byte*>(machine.in()) + first + 2 * i, &bits, 2);
    }
  };
  place(0, m, 16, a_at);
  place(1024, 16, n, b_at);
  place(2048, m, n, c_at);
  ASSERT_EQ(machine.run(32), State::finished) << machine.grid().fault().message;
  for (int i = 0; i < m * n; ++i) {
    const int row = i / n;
    const int column = i % n;
    ASSERT_EQ(machine.out()[by_rows ? 32 * row + column : 32 * column + row],
              single(d_at(row, column, 16)))
        << form << " at " << row << ", " << column;
  }
}

TEST(Wmma, EveryShapeAndLayoutOfHalves) {
  for (const char* layout : {"row", "col"}) {
    for (const int m : {8, 16, 32}) expect_wmma(m, 256 / m, layout);
  }
}

// Element (row, column) of matrix n is 64n + 8 row + column.
TEST(Ldmatrix, SpreadsRowsOverLanes) {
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
}

}  // namespace
}  // namespace simtlm::lower::test
