#include "simtlm/isa/atomics.hpp"

#include <gtest/gtest.h>

#include "isa_arithmetic/harness.hpp"

namespace simtlm::isa::test {
namespace {

using ptx::Type;

struct Case {
  const char* operation;
  Type type;
  U64 old, operand, updated;
  U64 swap = 0;
  ptx::Space space = ptx::Space::global;
};

constexpr U64 kHigh = U64{1} << 63;

const Case kCases[] = {
    {"add", Type::u32, 0xFFFFFFFF, 2, 1},
    {"add", Type::u64, 0xFFFFFFFF, 2, 0x100000001},
    {"add", Type::f32, 0x3F800000, 0x40000000, 0x40400000},
    {"add", Type::f32, 1, 1, 0},
    {"add", Type::f32, 1, 1, 2, 0, ptx::Space::shared},
    {"add", Type::f32, 0x7F800000, 0xFF800000, 0x7FFFFFFF},
    {"add", Type::f64, bits_of(1.5), bits_of(2.25), bits_of(3.75)},
    {"add", Type::f16, 0x3C01, 0x1000, 0x3C02},  // a tie, to even
    {"add", Type::f16x2, 0x3C000001, 0x40000001, 0x42000002},
    {"add", Type::bf16, 0x3F80, 0x4000, 0x4040},
    {"add", Type::bf16x2, 0x3F80BF80, 0x40003F80, 0x40400000},
    {"inc", Type::u32, 4, 5, 5},
    {"inc", Type::u32, 5, 5, 0},
    {"dec", Type::u32, 5, 5, 4},
    {"dec", Type::u32, 0, 5, 5},
    {"dec", Type::u32, 6, 3, 3},
    {"min", Type::u32, 0x80000000, 1, 1},
    {"min", Type::s32, 0x80000000, 1, 0x80000000},
    {"min", Type::u64, kHigh, 1, 1},
    {"min", Type::s64, 1, kHigh, kHigh},
    {"max", Type::u32, 1, 0x80000000, 0x80000000},
    {"max", Type::s32, 0x80000000, 1, 1},
    {"max", Type::u64, kHigh, 1, kHigh},
    {"max", Type::s64, kHigh, 1, 1},
    {"min", Type::f16, 0x0000, 0x8000, 0x8000},
    {"max", Type::bf16, 0x7FC0, 0xBF80, 0xBF80},
    {"min", Type::bf16x2, 0x3F80BF80, 0x4000C000, 0x3F80C000},
    {"and", Type::b32, 12, 10, 8},
    {"and", Type::b64, kHigh + 12, 10, 8},
    {"or", Type::b32, 12, 10, 14},
    {"or", Type::b64, 12, kHigh + 10, kHigh + 14},
    {"xor", Type::b32, 12, 10, 6},
    {"xor", Type::b64, kHigh + 12, kHigh + 10, 6},
    {"exch", Type::b32, 1, 2, 2},
    {"exch", Type::b64, 1, kHigh, kHigh},
    {"cas", Type::b16, 7, 7, 9, 9},
    {"cas", Type::b32, 7, 7, 9, 9},
    {"cas", Type::b32, 7, 8, 7, 9},
    {"cas", Type::b64, kHigh, kHigh, 9, 9},
    {"cas", Type::b64, kHigh, 0, kHigh, 9},
};

TEST(Atomics, UpdateJustTheirBytesAndReturnTheOldValue) {
  for (const Case& c : kCases) {
    SCOPED_TRACE(cat(c.operation, ".", ptx::name_of(c.type)));
    const unsigned size = ptx::bytes_of(c.type);
    const U64 neighbours = size == 8 ? 0 : ~U64{0} << (8 * size);
    U64 target = c.old | neighbours;
    std::array<std::byte, kAtomicValueBytes> value{};
    std::memcpy(value.data(), &c.operand, size);
    std::memcpy(value.data() + size, &c.swap, size);
    atomic_function(c.operation, c.type, c.space)(reinterpret_cast<std::byte*>(&target),
                                                  value.data());
    U64 returned = 0;
    std::memcpy(&returned, value.data(), size);
    EXPECT_EQ(target, c.updated | neighbours);
    EXPECT_EQ(returned, c.old);
  }
}

TEST(Atomics, AreNullWherePtxHasNone) {
  EXPECT_EQ(atomic_function("inc", Type::u64), nullptr);
  EXPECT_EQ(atomic_function("min", Type::f32), nullptr);
  EXPECT_EQ(atomic_function("sub", Type::u32), nullptr);
}

}  // namespace
}  // namespace simtlm::isa::test
