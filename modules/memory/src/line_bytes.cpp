#include "line_bytes.hpp"

namespace simtlm::memory {
namespace {

void copy_masked(std::byte* to, const std::byte* from, std::uint32_t bytes) {
  // Most partial writes are of whole 32-bit words.
  const std::uint32_t words = bytes & bytes >> 1 & bytes >> 2 & bytes >> 3 & 0x11111111U;
  for (const unsigned offset : SetBits(words)) std::memcpy(to + offset, from + offset, 4);
  for (const unsigned offset : SetBits(bytes & ~(words * 15))) to[offset] = from[offset];
}

}  // namespace

void apply_write(std::byte* line, const MemoryPayload& write, unsigned sectors) {
  for (const unsigned sector : SetBits(sectors)) {
    const unsigned offset = sector * kSectorBytes;
    if (write.written[sector] == kWholeSector) {
      std::memcpy(line + offset, &write.data[offset], kSectorBytes);
    } else {
      copy_masked(line + offset, &write.data[offset], write.written[sector]);
    }
  }
}

void perform(MemoryPayload& request) {
  if (request.home == nullptr || request.kind == Kind::invalidate) return;
  if (request.kind == Kind::read) {
    return copy_sectors(request.data.data(), request.home, request.sectors);
  }
  if (request.kind == Kind::write) return apply_write(request.home, request, request.sectors);
  const engine::AtomicLanes& atomic = request.atomic;
  for (const unsigned lane : SetBits(atomic.lanes)) {
    atomic.function(request.home + atomic.offset[lane], atomic.values + lane * kAtomicValueBytes);
  }
}

}  // namespace simtlm::memory
