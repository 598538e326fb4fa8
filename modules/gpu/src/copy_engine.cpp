#include "simtlm/gpu/copy_engine.hpp"

#include <algorithm>

#include "block_types.hpp"

namespace simtlm::gpu {

CopyEngine::CopyEngine(const sc_core::sc_module_name& name, const engine::BlockContext& context)
    : Block(name, context),
      memory_bandwidth_(context.parameters.number("memory_bandwidth")),
      latency_(context.parameters.number("latency")),
      warms_l2_(context.parameters.number("warms_l2") != 0),
      memory_(*this, stage(), "memory", {}) {}

CopyEngine::Booking CopyEngine::book(Machine::Transfer::Kind kind, std::uint64_t bytes,
                                     Time ready) {
  using Kind = Machine::Transfer::Kind;
  const bool crosses_link = kind == Kind::to_device || kind == Kind::to_host;
  if (kind == Kind::within_device) bytes *= 2;  // read, then written
  const auto bandwidth = double(crosses_link ? link_bandwidth_ : memory_bandwidth_);
  Time& free = free_[crosses_link ? unsigned(kind) : free_.size() - 1];
  const Time start = std::max(free, ready + latency_);
  free = start + Time(double(bytes) * double(kSecond) / bandwidth);
  return {start, free};
}

void CopyEngine::warm_l2(std::uint64_t physical, std::uint64_t bytes, std::uint64_t l2_bytes) {
  if (!warms_l2_) return;
  const std::uint64_t end = physical + bytes;
  engine::MemoryPayload line;
  line.kind = engine::MemoryPayload::Kind::write;
  line.sectors = engine::kAllSectors;
  for (std::uint64_t address =
           (end - std::min(bytes, l2_bytes)) / engine::kLineBytes * engine::kLineBytes;
       address < end; address += engine::kLineBytes) {
    line.set_address(address);
    memory_.debug(line);
  }
}

engine::BlockType copy_engine_type() {
  using engine::Quantity;
  constexpr std::uint64_t kSlowest = 1'000'000, kFastest = 1'000'000'000'000'000;
  return {
      "copy_engine",
      "Copies over the link to the host, and copies and fills within device memory",
      engine::make_block<CopyEngine>,
      {
          {"memory_bandwidth", Quantity::bandwidth, "800GB/s", kSlowest, kFastest,
           "reads and writes together, within the device"},
          {"latency", Quantity::duration, "2us", 0, kSecond, "before the first byte"},
          {"warms_l2", Quantity::flag, "true", 0, 1, "what it writes stays in L2, as clean lines"},
      },
      {{"memory", engine::PortSpec::Side::initiator, engine::MemoryPayload::kProtocol}},
  };
}

}  // namespace simtlm::gpu
