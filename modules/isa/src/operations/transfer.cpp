#include "operations/transfer.hpp"

#include "operations/local_memory.hpp"

namespace simtlm::isa {
namespace {

constexpr unsigned kStrides = 5;

constexpr std::array<Lanes<std::uint32_t>, kStrides> make_offsets() {
  std::array<Lanes<std::uint32_t>, kStrides> offsets{};
  for (unsigned shift = 0; shift < kStrides; ++shift) {
    for (unsigned lane = 0; lane < kWarpSize; ++lane) offsets[shift][lane] = lane << shift;
  }
  return offsets;
}
constexpr auto kOffsets = make_offsets();

template <typename Visit>
[[gnu::always_inline]] inline void for_each_lane(LaneMask lanes, Visit visit) {
  if (lanes != kAllLanes) {
    for (unsigned lane : SetBits(lanes)) visit(lane);
    return;
  }
#pragma GCC unroll 8
  for (unsigned lane = 0; lane < kWarpSize; ++lane) visit(lane);
}

template <typename Element, typename Register>
void gather_element(void* result, const std::byte* memory, const std::uint32_t* offsets,
                    LaneMask lanes) {
  auto* out = static_cast<Register*>(result);
  for_each_lane(lanes, [=](unsigned lane) {
    // NOLINTNEXTLINE(bugprone-signed-char-misuse): ld.s8 is meant to extend the sign
    out[lane] = static_cast<Register>(read_as<Element>(memory + offsets[lane]));
  });
}

template <typename Element, typename Register>
void scatter_element(const void* source, std::byte* memory, const std::uint32_t* offsets,
                     LaneMask lanes) {
  const auto* in = static_cast<const Register*>(source);
  for_each_lane(lanes, [=](unsigned lane) { write_as<Element>(memory + offsets[lane], in[lane]); });
}

// By the logarithm of the element's size; signed elements follow.
template <typename R>
constexpr std::array kGathers = {
    gather_element<std::uint8_t, R>,  gather_element<std::uint16_t, R>,
    gather_element<std::uint32_t, R>, gather_element<std::uint64_t, R>,
    gather_element<std::int8_t, R>,   gather_element<std::int16_t, R>,
    gather_element<std::int32_t, R>,  gather_element<std::uint64_t, R>};
template <typename R>
constexpr std::array kScatters = {
    scatter_element<std::uint8_t, R>, scatter_element<std::uint16_t, R>,
    scatter_element<std::uint32_t, R>, scatter_element<std::uint64_t, R>};

// Four words for every lane: eight transpositions of 4 by 4.
void gather_quads(const Frame& frame, const Operand* registers, const std::byte* memory,
                  const std::uint32_t* offsets) {
  using Quad [[gnu::vector_size(16)]] = std::uint32_t;
  const std::array out = {frame.out<std::byte>(registers[0]), frame.out<std::byte>(registers[1]),
                          frame.out<std::byte>(registers[2]), frame.out<std::byte>(registers[3])};
  for (unsigned lane = 0; lane < kWarpSize; lane += 4) {
    const auto a = read_as<Quad>(memory + offsets[lane]);
    const auto b = read_as<Quad>(memory + offsets[lane + 1]);
    const auto c = read_as<Quad>(memory + offsets[lane + 2]);
    const auto d = read_as<Quad>(memory + offsets[lane + 3]);
    const Quad ab_low = __builtin_shufflevector(a, b, 0, 4, 1, 5);
    const Quad cd_low = __builtin_shufflevector(c, d, 0, 4, 1, 5);
    const Quad ab_high = __builtin_shufflevector(a, b, 2, 6, 3, 7);
    const Quad cd_high = __builtin_shufflevector(c, d, 2, 6, 3, 7);
    write_as<Quad>(out[0] + 4 * lane, __builtin_shufflevector(ab_low, cd_low, 0, 1, 4, 5));
    write_as<Quad>(out[1] + 4 * lane, __builtin_shufflevector(ab_low, cd_low, 2, 3, 6, 7));
    write_as<Quad>(out[2] + 4 * lane, __builtin_shufflevector(ab_high, cd_high, 0, 1, 4, 5));
    write_as<Quad>(out[3] + 4 * lane, __builtin_shufflevector(ab_high, cd_high, 2, 3, 6, 7));
  }
}

}  // namespace

void gather(const Frame& frame, const Operand* registers, MemoryMode mode, const std::byte* memory,
            const std::uint32_t* offsets, LaneMask lanes) {
  if (lanes == kAllLanes && mode.elements == 4 && fills_registers(mode)) {
    return gather_quads(frame, registers, memory, offsets);
  }
  const unsigned form = lowest_bit(mode.element_bytes) + (mode.sign_extends ? 4 : 0);
  const auto move = (mode.wide_values ? kGathers<std::uint64_t> : kGathers<std::uint32_t>)[form];
  for (unsigned i = 0; i < mode.elements; ++i) {
    move(frame.out<std::byte>(registers[i]), memory + i * mode.element_bytes, offsets, lanes);
  }
}

void scatter(const Frame& frame, const Operand* registers, MemoryMode mode, std::byte* memory,
             const std::uint32_t* offsets, LaneMask lanes) {
  const unsigned form = lowest_bit(mode.element_bytes);
  const auto move = (mode.wide_values ? kScatters<std::uint64_t> : kScatters<std::uint32_t>)[form];
  for (unsigned i = 0; i < mode.elements; ++i) {
    move(frame.in<std::byte>(registers[i]), memory + i * mode.element_bytes, offsets, lanes);
  }
}

const std::uint32_t* strided_offsets(unsigned stride) {
  return kOffsets[lowest_bit(stride)].data();
}

}  // namespace simtlm::isa
