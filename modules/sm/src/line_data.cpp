#include "line_data.hpp"

#include <algorithm>
#include <cstring>

#include "simtlm/base/bits.hpp"

namespace simtlm::sm {
namespace {

using engine::kLineBytes;
using engine::kSectorBytes;

// Calls visit(offset in the line, offset in the access's data, bytes), with a size that the
// compiler knows in the commonest case.
template <typename Visit>
void for_each_lane(const isa::GlobalAccess& access, isa::LaneMask lanes, Visit visit) {
  const auto each = [&](unsigned bytes) {
    for (const unsigned lane : SetBits(lanes)) {
      visit(access.address[lane] % kLineBytes, lane * bytes, bytes);
    }
  };
  if (access.bytes == 4) return each(4);
  if (access.bytes == 8) return each(8);
  each(access.bytes);
}

}  // namespace

void pack_store(const isa::GlobalAccess& access, const LineRequest& line,
                engine::MemoryPayload& request) {
  if (line.dense) {
    const unsigned first = lowest_bit(line.lanes);
    const int begin = access.address[first] % kLineBytes;
    const int size = count_bits(line.lanes) * access.bytes;
    std::memcpy(&request.data[begin], &access.data[first * access.bytes], size);
    for (unsigned sector = 0; sector < engine::kLineSectors; ++sector) {
      const auto bits_below = [&](int end) {
        return bit(std::clamp<int>(end - int(sector * kSectorBytes), 0, kSectorBytes)) - 1;
      };
      request.written[sector] = bits_below(begin + size) & ~bits_below(begin);
    }
    return;
  }
  request.written = {};
  for_each_lane(access, line.lanes, [&](unsigned in_line, unsigned in_data, unsigned bytes) {
    std::memcpy(&request.data[in_line], &access.data[in_data], bytes);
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

void unpack_load(const engine::MemoryPayload& response, isa::LaneMask lanes, bool dense,
                 isa::GlobalAccess& access) {
  if (dense) {
    const unsigned first = lowest_bit(lanes);
    std::memcpy(&access.data[first * access.bytes],
                &response.data[access.address[first] % kLineBytes],
                count_bits(lanes) * access.bytes);
    return;
  }
  for_each_lane(access, lanes, [&](unsigned in_line, unsigned in_data, unsigned bytes) {
    std::memcpy(&access.data[in_data], &response.data[in_line], bytes);
  });
}

}  // namespace simtlm::sm
