#include "simtlm/sm/coalescer.hpp"

#include <algorithm>

#include "simtlm/base/bits.hpp"
#include "simtlm/engine/line.hpp"

namespace simtlm::sm {
namespace {

using engine::kLineBytes;
using engine::kSectorBytes;

// Gathers lanes whose addresses agree outside `inner_bits`. A request is dense if each lane's
// address is `stride` beyond that of the lane before; with a stride of 0, none is.
template <typename Address>
unsigned group(isa::LaneMask lanes, std::uint64_t inner_bits, unsigned stride, LineRequest* lines,
               Address address_of) {
  unsigned count = 0;
  std::uint64_t seen = 0;  // a one-word filter, which spares scattered lanes most of the search
  while (lanes != 0) {
    // Neighbours mostly share a line, so they are taken as a run.
    const std::uint64_t key = address_of(lowest_bit(lanes)) & ~inner_bits;
    const isa::LaneMask before = lanes;
    std::uint64_t expected = address_of(lowest_bit(lanes));
    std::uint64_t gaps = 0;
    unsigned sectors = 0;
    for (; lanes != 0; lanes &= lanes - 1, expected += stride) {
      const std::uint64_t address = address_of(lowest_bit(lanes));
      if ((address ^ key) > inner_bits) break;
      gaps |= address ^ expected;
      sectors |= 1U << (address % kLineBytes / kSectorBytes);
    }
    const isa::LaneMask run = before ^ lanes;
    const std::uint64_t mark = bit(key * 0x9E3779B97F4A7C15U >> 58);
    unsigned place = (seen & mark) != 0 ? count : 0;
    while (place != 0 && lines[place - 1].line != key) --place;
    if (place == 0) {
      const bool unbroken = (run & (run + (run & -run))) == 0;
      lines[count++] = {key, run, std::uint8_t(sectors), stride != 0 && gaps == 0 && unbroken};
      seen |= mark;
    } else {
      LineRequest& line = lines[place - 1];
      line = {key, line.lanes | run, std::uint8_t(line.sectors | sectors), false};
    }
  }
  return count;
}

bool is_dense(const isa::GlobalAccess& access) {
  std::uint64_t expected = access.address[0];
  if (access.address.back() != expected + (isa::kWarpSize - 1) * access.bytes) return false;
  std::uint64_t differences = 0;
  for (const std::uint64_t address : access.address) {
    differences |= address ^ expected;
    expected += access.bytes;
  }
  return differences == 0;
}

unsigned split_dense(const isa::GlobalAccess& access, isa::Lanes<LineRequest>& lines) {
  const unsigned shift = lowest_bit(access.bytes);
  unsigned count = 0;
  for (unsigned lane = 0; lane < isa::kWarpSize;) {
    const unsigned offset = access.address[lane] % kLineBytes;
    const unsigned lanes = std::min((kLineBytes - offset) >> shift, isa::kWarpSize - lane);
    const unsigned last_sector = (offset + (lanes << shift) - 1) / kSectorBytes;
    lines[count++] = {access.address[lane] - offset, isa::LaneMask((bit(lanes) - 1) << lane),
                      std::uint8_t(bit(last_sector + 1) - bit(offset / kSectorBytes)), true};
    lane += lanes;
  }
  return count;
}

}  // namespace

unsigned coalesce(const isa::GlobalAccess& access, isa::Lanes<LineRequest>& lines) {
  if (access.lanes == isa::kAllLanes && is_dense(access)) return split_dense(access, lines);
  return group(access.lanes, kLineBytes - 1, access.bytes, lines.data(),
               [&](unsigned lane) { return access.address[lane]; });
}

unsigned coalesce_part(const isa::GlobalAccess& access, isa::LaneMask part, unsigned segment_bytes,
                       LineRequest* lines) {
  const unsigned count = group(access.lanes & part, segment_bytes - 1, access.bytes, lines,
                               [&](unsigned lane) { return access.address[lane]; });
  for (unsigned i = 0; i < count; ++i) lines[i].line -= lines[i].line % kLineBytes;
  return count;
}

void widen(LineRequest& request, unsigned bytes) {
  std::uint8_t& sectors = request.sectors;
  if (bytes > kSectorBytes) sectors |= (sectors & 0b0101) << 1 | (sectors & 0b1010) >> 1;
  if (bytes >= kLineBytes) sectors = engine::kAllSectors;
}

unsigned coalesce_local(const isa::OnChipAccess& access, isa::Lanes<LineRequest>& lines) {
  return group(access.lanes, kLineBytes - 1, 0, lines.data(), [&](unsigned lane) {
    return std::uint64_t{access.address[lane]} / 4 * kLineBytes + lane * 4;
  });
}

unsigned serialise_constant(const isa::OnChipAccess& access, isa::Lanes<LineRequest>& lines) {
  const unsigned count =
      group(access.lanes, 0, 0, lines.data(), [&](unsigned lane) { return access.address[lane]; });
  for (unsigned i = 0; i < count; ++i) lines[i].line -= lines[i].line % kLineBytes;
  return count;
}

}  // namespace simtlm::sm
