// The texels that one fetch of a warp needs, from its planning until they are filtered.
#pragma once

#include <vector>

#include "simtlm/isa/texture_operations.hpp"

namespace simtlm::isa {

// Fractions of a texel or of a level, and weights, are in 256ths.
constexpr int kWeightBits = 8;
using Weights = Lanes<std::int32_t>;

struct Footprint {
  // Bit n of a tap's number chooses the farther texel along axis n; the next bit, the second level.
  struct Tap {
    LaneMask fetched = 0;
    LaneMask border = 0;  // in one dimension, a lane can be in both
    Weights weight{};
    Weights border_weight{};
    Lanes<std::uint64_t> address{};
    // A lane's texel lies within its `stride` bytes, as it does in memory.
    std::array<std::byte, kWarpSize * kMaxLaneBytes> data{};
  };
  struct Group {
    const Texture* texture;
    LaneMask lanes;
  };

  std::vector<Group> groups;
  std::vector<Tap> taps;  // may be more than the fetch has
  unsigned stride = 0;    // the size of the largest texel
};

// A block's footprints, by number.
class Footprints {
 public:
  std::uint32_t take() {
    if (free_.empty()) {
      all_.emplace_back();
      return all_.size() - 1;
    }
    const std::uint32_t number = free_.back();
    free_.pop_back();
    return number;
  }
  void give_back(std::uint32_t number) { free_.push_back(number); }
  Footprint& operator[](std::uint32_t number) { return all_[number]; }

 private:
  std::vector<Footprint> all_;
  std::vector<std::uint32_t> free_;
};

// Adds the taps of lanes that share a texture. `sources` are the place.
void plan_group(const Frame& frame, const Operand* sources, TextureMode mode,
                const Footprint::Group& group, Footprint& footprint);

// Converts and blends the texels that have arrived, and writes the results.
void filter(const Warp& warp, const Operand* results, TextureMode mode, const Footprint& footprint);

}  // namespace simtlm::isa
