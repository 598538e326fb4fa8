#pragma once

#include <array>
#include <cstdint>

namespace simtlm::isa {

using Vector = std::array<float, 3>;

// The level of detail, in 256ths, for two derivatives of coordinates that `scale` turns into
// texels.
int level_of_gradients(const Vector& along_x, const Vector& along_y,
                       const std::array<std::uint32_t, 3>& scale);

}  // namespace simtlm::isa
