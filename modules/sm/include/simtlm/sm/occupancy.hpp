// How many blocks fit on an SM.
#pragma once

#include <cstdint>
#include <vector>

namespace simtlm::sm {

// What an SM has, and the units in which it hands it out.
struct Resources {
  std::uint32_t blocks = 0;
  std::uint32_t warps = 0;
  std::uint32_t registers = 0;
  std::uint32_t shared_bytes = 0;
  std::uint32_t register_unit = 1;    // for each warp
  std::uint32_t shared_unit = 1;      // for each block
  std::uint32_t sub_cores = 1;        // equal parts of the register file
  std::uint32_t shared_reserved = 0;  // that the system adds to each block's
  // Where one array holds both shared memory and the L1: the sizes that shared memory can have in
  // it, ascending, of which the last is `shared_bytes`.
  std::vector<std::uint32_t> carveouts = {};
  bool largest_carveout = false;  // is the default, rather than the least that keeps occupancy

  std::uint32_t most_for_a_block() const { return shared_bytes - shared_reserved; }
};

constexpr int kNoPreference = -1;

// What each block of a kernel asks for.
struct Demand {
  std::uint32_t threads = 0;
  std::uint32_t thread_registers = 0;
  std::uint32_t shared_bytes = 0;        // static and dynamic
  int carveout_percent = kNoPreference;  // of the most shared memory, as its kernel prefers
};

// What blocks take from an SM, after rounding.
struct Usage {
  std::uint32_t blocks = 0;
  std::uint32_t warps = 0;
  std::uint64_t registers = 0;
  std::uint64_t shared_bytes = 0;

  Usage& operator+=(const Usage& other);
  Usage& operator-=(const Usage& other);
};

// The bytes of the L1's array that shared memory takes while this kernel runs.
std::uint32_t carveout_of(const Demand& block, const Resources& sm);

// Where a preference leaves room for fewer blocks, each is charged its share of all shared memory.
Usage usage_of(const Demand& block, const Resources& sm);

// What such blocks can use of the register file, since no warp straddles two sub-cores.
std::uint64_t usable_registers(const Usage& block, const Resources& sm);

// How many more such blocks fit beside those that use `taken`; 0 if not even one does.
unsigned blocks_that_fit(const Usage& block, const Resources& sm, const Usage& taken = {});

}  // namespace simtlm::sm
