// Texture and surface operations, as lowering sees them.
//
// The sampler is known only when a fetch runs. So a fetch is one micro-op that plans its footprint,
// one for each texel that it could need (a tap), and one that filters them. Taps that no lane needs
// are stepped over. With integer coordinates there is one tap, and one micro-op does it all.
#pragma once

#include <string_view>

#include "simtlm/isa/operations.hpp"

namespace simtlm::isa {

// The sources that say where to fetch. Those that an instruction lacks are 0.
namespace place {
constexpr unsigned kHandle = 0;
constexpr unsigned kLayer = 1;
constexpr unsigned kPoint = 2;       // three coordinates; a surface's sources end here
constexpr unsigned kOffset = 5;      // three integers
constexpr unsigned kDetail = 8;      // the level, or the three derivatives along x
constexpr unsigned kGradientY = 11;  // the three along y
constexpr unsigned kCount = 14;
}  // namespace place

struct TextureMode {
  enum Detail : std::uint8_t { base, level, gradients };
  enum Result : std::uint8_t { words, halves, packed_halves };

  std::uint32_t axes : 2;  // of the image: two for a cube
  std::uint32_t cube : 1;
  std::uint32_t integers : 1;  // the coordinates, and the level
  std::uint32_t detail : 2;
  std::uint32_t result : 2;
  std::uint32_t gathers : 1;
  std::uint32_t component : 2;  // that it gathers
  std::uint32_t tap : 21;

  unsigned taps() const { return integers ? 1 : (detail == base ? 1 : 2) << axes; }
  unsigned results() const { return result == packed_halves ? 2 : 4; }
};

// The footprint's number; the place.
Effects plan_texels(Warp& warp, const MicroOp& op, Step& step, LaneMask lanes);
// A predicate that only passes on its timing; the footprint's number. With integer coordinates:
// the results; the place.
Effects fetch_texels(Warp& warp, const MicroOp& op, Step& step, LaneMask lanes);
// The results; the footprint's number, and the predicates of its taps.
Effects filter_texels(Warp& warp, const MicroOp& op, Step& step, LaneMask lanes);
// Warp::complete, for fetch_texels.
void receive_texels(Warp& warp, const GlobalAccess& access);

struct SurfaceMode {
  enum Boundary : std::uint8_t { trap, clamp, zero };
  enum Formats : std::uint8_t { all, only_signed, only_unsigned };

  std::uint8_t bytes = 0;  // that a lane accesses; 0 for one texel, and x then counts texels
  Boundary boundary = trap;
  Formats formats = all;  // the lanes of other surfaces access nothing
  std::uint8_t axes = 1;
};

// A global address, and whether to access it; the place.
Effects locate_in_surface(Warp& warp, const MicroOp& op, Step& step, LaneMask lanes);
// The surface, the global address and four channels, which it converts to the surface's format.
Effects store_formatted(Warp& warp, const MicroOp& op, Step& step, LaneMask lanes);

struct ImageQuery {
  std::string_view name;
  bool of_textures;
  bool of_surfaces;
  std::uint32_t (*answer)(const Texture& texture, const Image& level);
};
const std::vector<ImageQuery>& image_queries();

struct QueryMode {
  std::uint16_t query = 0;  // an index into image_queries()
  std::uint16_t of_surface = 0;
};
// The answer; the handle and the level.
Effects query_image(Warp& warp, const MicroOp& op, Step& step, LaneMask lanes);

}  // namespace simtlm::isa
