// Texture and surface objects, as kernels see them.
#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <vector>

namespace simtlm::isa {

struct TexelFormat {
  enum class Kind : std::uint8_t { signed_integer, unsigned_integer, floating };
  Kind kind = Kind::floating;
  std::uint8_t channel_bytes = 4;  // 1, 2 or 4; a float has 2 or 4
  std::uint8_t channels = 1;       // 1, 2 or 4
  bool normalised = false;         // integers of 1 or 2 bytes stand for [0, 1] or [-1, 1]

  unsigned bytes() const { return channel_bytes * channels; }
  bool reads_as_float() const { return kind == Kind::floating || normalised; }
};

// One mipmap level, row after row in global memory. No size is 0.
struct Image {
  std::uint64_t address = 0;  // aligned to 16, as the pitch is
  std::uint64_t row_pitch = 0;
  std::array<std::uint32_t, 3> size{1, 1, 1};  // the last also counts layers and faces

  std::uint64_t slice_pitch() const { return row_pitch * size[1]; }
};

enum class AddressMode : std::uint8_t { wrap, clamp, mirror, border };

struct Sampler {
  std::array<AddressMode, 3> modes{AddressMode::clamp, AddressMode::clamp, AddressMode::clamp};
  bool normalised_coordinates = false;
  bool linear = false;  // these two need a format that reads as float
  bool linear_between_levels = false;
  bool srgb = false;  // needs normalised unsigned bytes
  bool anisotropic = false;
  float level_bias = 0;
  float least_level = 0;
  float greatest_level = 0;
  std::array<std::uint32_t, 4> border{};  // as given; a fetch converts it to the format
};

struct Texture {
  TexelFormat format;
  std::vector<Image> levels;  // at least one
  std::uint32_t layers = 0;   // 0 unless it is layered
  bool is_surface = false;
  Sampler sampler;
};

// It changes only at control points, so kernels read it without locks. A handle is never 0.
class TextureTable {
 public:
  std::uint64_t add(Texture texture);
  void remove(std::uint64_t handle);  // no kernel may be running
  // Null for a bad handle. The pointer lasts until the texture is removed.
  const Texture* find(std::uint64_t handle) const {
    return handle - 1 < entries_.size() ? entries_[handle - 1].get() : nullptr;
  }

 private:
  std::vector<std::shared_ptr<const Texture>> entries_;
  std::vector<std::uint64_t> free_handles_;
};

}  // namespace simtlm::isa
