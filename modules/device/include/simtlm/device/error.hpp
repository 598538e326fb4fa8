#pragma once

#include <cstdint>
#include <string>

#include "simtlm/base/error.hpp"

namespace simtlm::device {

// A request that the device turns down. It changes nothing, and the device stays usable.
class Refusal : public InputError {
 public:
  enum class Reason : std::uint8_t {
    invalid_value,
    out_of_memory,
    not_found,
    already_registered,
    invalid_configuration,  // of a launch: its grid or block
    out_of_resources,       // a block does not fit an SM
    cooperative_too_large,
  };

  Refusal(Reason reason, const std::string& message) : InputError(message), reason_(reason) {}
  Reason reason() const { return reason_; }

 private:
  Reason reason_;
};

}  // namespace simtlm::device
