// Surfaces are ordinary global memory, once their coordinates have become an address.
#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <optional>

#include "operations/addressing.hpp"
#include "simtlm/isa/floats.hpp"
#include "texture/objects.hpp"

namespace simtlm::isa {
namespace {

using Kind = TexelFormat::Kind;

std::optional<std::uint64_t> address_in(Warp& warp, unsigned lane, const Operand* sources,
                                        SurfaceMode mode, const Texture& surface) {
  const auto source = [&](unsigned n) { return warp.frame().in<std::int32_t>(sources[n])[lane]; };
  const Image& image = surface.levels[0];
  const std::int64_t texel = surface.format.bytes();
  const std::int64_t bytes = mode.bytes != 0 ? mode.bytes : texel;
  const std::int64_t row_bytes = image.size[0] * texel;
  const std::array<std::int64_t, 3> at = {
      source(place::kPoint) * (mode.bytes != 0 ? 1 : texel), source(place::kPoint + 1),
      source(mode.axes == 3 ? place::kPoint + 2 : place::kLayer)};
  const std::array<std::int64_t, 3> nearest = {
      at[0] >= 0 && at[0] + bytes <= row_bytes
          ? at[0]
          : std::max<std::int64_t>(std::min(at[0], row_bytes - bytes), 0) / bytes * bytes,
      std::clamp<std::int64_t>(at[1], 0, image.size[1] - 1),
      std::clamp<std::int64_t>(at[2], 0, image.size[2] - 1)};
  if (mode.boundary == SurfaceMode::clamp || (nearest == at && bytes <= row_bytes)) {
    return start_of_row(image, nearest[1], nearest[2]) + nearest[0];
  }
  if (mode.boundary == SurfaceMode::trap) {
    warp.fail(Fault::Kind::illegal_address, lane,
              fmt::format("accesses {} bytes at ({},{},{}), out of bounds of a surface of {} bytes "
                          "by {} by {}",
                          bytes, at[0], at[1], at[2], row_bytes, image.size[1], image.size[2]));
  }
  return std::nullopt;
}

// Values saturate.
std::uint32_t encode(const TexelFormat& format, std::uint32_t value) {
  if (format.channel_bytes == 4) return value;
  if (format.kind == Kind::floating) return float_to_f16(bit_cast<float>(value));
  const bool is_signed = format.kind == Kind::signed_integer;
  const auto most = std::int32_t(bit(8 * format.channel_bytes - (is_signed ? 1 : 0)) - 1);
  if (format.normalised) {
    const auto real = bit_cast<float>(value);
    if (std::isnan(real)) return 0;
    return std::lrint(std::clamp(real, is_signed ? -1.0F : 0.0F, 1.0F) * float(most));
  }
  if (is_signed) return std::clamp(std::int32_t(value), -most - 1, most);
  return std::min<std::uint32_t>(value, most);
}

}  // namespace

Effects locate_in_surface(Warp& warp, const MicroOp& op, Step& /*step*/, LaneMask lanes) {
  const auto mode = unpack<SurfaceMode>(op.mode);
  const Operand* sources = op.operands + 2;
  auto* addresses = warp.frame().out<std::uint64_t>(op.operands[0]);
  LaneMask inside = 0;
  const auto locate_group = [&](const Texture& surface, LaneMask group) {
    const bool is_signed = surface.format.kind == Kind::signed_integer;
    if (mode.formats == (is_signed ? SurfaceMode::only_unsigned : SurfaceMode::only_signed)) return;
    for (unsigned lane : SetBits(group)) {
      const std::optional<std::uint64_t> address = address_in(warp, lane, sources, mode, surface);
      addresses[lane] = address.value_or(0);
      inside |= address ? bit(lane) : 0;
    }
  };
  if (!for_each_object(warp, sources[place::kHandle], true, lanes, locate_group)) return 0;
  set_predicate(warp.frame(), op.operands[1], inside, lanes);
  warp.paths().advance();
  return 0;
}

Effects store_formatted(Warp& warp, const MicroOp& op, Step& step, LaneMask lanes) {
  const Frame& frame = warp.frame();
  GlobalAccess& access = *step.global;
  access.op = &op;
  access.lanes = lanes;
  access.kind = AccessKind::store;
  access.caching = GlobalAccess::Caching::all_levels;
  access.bytes = 0;
  access.atomic = nullptr;
  const auto encode_group = [&](const Texture& surface, LaneMask group) {
    const TexelFormat& format = surface.format;
    if (access.bytes != 0 && access.bytes != format.bytes()) {
      warp.fail(Fault::Kind::illegal_instruction, lowest_bit(group),
                "stores a texel of another size than its warp's others, which is not supported");
    }
    access.bytes = format.bytes();
    for (unsigned lane : SetBits(group)) {
      for (unsigned n = 0; n < format.channels; ++n) {
        const std::uint32_t bits =
            encode(format, frame.in<std::uint32_t>(op.operands[2 + n])[lane]);
        std::memcpy(&access.data[lane * access.bytes + n * format.channel_bytes], &bits,
                    format.channel_bytes);
      }
    }
  };
  if (!for_each_object(warp, op.operands[0], true, lanes, encode_group)) return 0;
  if (lanes != 0 && !locate(warp, frame.in<std::uint64_t>(op.operands[1]), 0, access)) return 0;
  warp.paths().advance();
  return lanes != 0 ? effect::kGlobal : 0;
}

}  // namespace simtlm::isa
