#include "line_data.hpp"

#include <cstring>

#include "simtlm/base/bits.hpp"

namespace simtlm::sm {
namespace {

using engine::kLineBytes;
using engine::kSectorBytes;

// Calls visit(lane, bytes), with a size that the compiler knows in the commonest cases.
template <typename Visit>
void for_each_lane(isa::LaneMask lanes, unsigned bytes, Visit visit) {
  const auto each = [&](unsigned size) {
    for (const unsigned lane : SetBits(lanes)) visit(lane, size);
  };
  if (bytes == 4) return each(4);
  if (bytes == 8) return each(8);
  if (bytes == 1) return each(1);
  each(bytes);
}

unsigned length_of(isa::LaneMask run) { return highest_bit(run) + 1 - lowest_bit(run); }

}  // namespace

void pack_store(const isa::GlobalAccess& access, const LineRequest& line,
                engine::MemoryPayload& request) {
  if (line.dense) {
    const unsigned first = lowest_bit(line.lanes);
    const int begin = access.address[first] % kLineBytes;
    const int size = length_of(line.lanes) * access.bytes;
    std::memcpy(&request.data[begin], &access.data[first * access.bytes], size);
    const __uint128_t written = ~__uint128_t{0} >> (kLineBytes - size) << begin;
    for (unsigned sector = 0; sector < engine::kLineSectors; ++sector) {
      request.written[sector] = written >> sector * kSectorBytes;
    }
    return;
  }
  request.written = {};
  for_each_lane(line.lanes, access.bytes, [&](unsigned lane, unsigned bytes) {
    const unsigned in_line = access.address[lane] % kLineBytes;
    std::memcpy(&request.data[in_line], &access.data[lane * bytes], bytes);
    request.written[in_line / kSectorBytes] |= (bit(bytes) - 1) << in_line % kSectorBytes;
  });
}

void pack_atomic(isa::GlobalAccess& access, const LineRequest& line,
                 engine::MemoryPayload& request) {
  engine::AtomicLanes& atomic = request.atomic;
  atomic.function = access.atomic;
  atomic.values = access.data.data();
  atomic.lanes = line.lanes;
  atomic.bytes = access.bytes;
  atomic.combined = false;
  for (const unsigned lane : SetBits(line.lanes)) {
    atomic.offset[lane] = access.address[lane] % kLineBytes;
  }
}

void LoadTarget::expect(const isa::GlobalAccess& access, const LineRequest& line) {
  dense |= line.dense ? line.lanes : 0;
  for (const unsigned lane : SetBits(line.dense ? line.lanes & -line.lanes : line.lanes)) {
    offset[lane] = access.address[lane] % kLineBytes;
  }
}

void LoadTarget::unpack(const engine::MemoryPayload& response, isa::LaneMask lanes) const {
  if ((dense & lanes) != 0) {
    const unsigned first = lowest_bit(lanes);
    std::memcpy(values + first * bytes, &response.data[offset[first]], length_of(lanes) * bytes);
    return;
  }
  for_each_lane(lanes, bytes, [to = values, &response, this](unsigned lane, unsigned size) {
    std::memcpy(to + lane * size, &response.data[offset[lane]], size);
  });
}

}  // namespace simtlm::sm
