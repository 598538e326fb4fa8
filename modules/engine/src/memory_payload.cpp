#include "simtlm/engine/memory_payload.hpp"

#include <algorithm>

#include "simtlm/base/bits.hpp"

namespace simtlm::engine {

unsigned AtomicLanes::turns() const {
  if (combined) return 1;
  std::array<std::uint8_t, kLineBytes> lanes_at{};
  unsigned most = 0;
  for (const unsigned lane : SetBits(lanes))
    most = std::max<unsigned>(most, ++lanes_at[offset[lane]]);
  return most;
}

template class Initiator<MemoryPayload>;
template class Target<MemoryPayload>;

}  // namespace simtlm::engine
