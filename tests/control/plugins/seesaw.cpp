// A governor that goes back and forth between two settings.
#include <stdexcept>

#include "simtlm/gpu/governor.hpp"

namespace {

using simtlm::engine::Quantity;

class Seesaw final : public simtlm::gpu::Governor {
 public:
  Seesaw(const simtlm::engine::Parameters& parameters, const Chip&)
      : next_{parameters.number("first"), unsigned(parameters.number("first_sms"))},
        other_{parameters.number("second"), unsigned(parameters.number("second_sms"))},
        fails_(parameters.number("fails") != 0) {}

  Setting decide(const Reading&) override {
    if (fails_) throw std::runtime_error("as asked");
    std::swap(next_, other_);
    return other_;
  }

 private:
  Setting next_;
  Setting other_;
  bool fails_;
};

}  // namespace

SIMTLM_PLUGIN(registry) {
  constexpr std::uint64_t kFastest = 100'000'000'000;
  simtlm::gpu::add_governor<Seesaw>(registry, "seesaw",
                                    {{"first", Quantity::frequency, "", 0, kFastest, "clock"},
                                     {"second", Quantity::frequency, "", 0, kFastest, "clock"},
                                     {"first_sms", Quantity::count, "999", 0, 999, "active"},
                                     {"second_sms", Quantity::count, "999", 0, 999, "active"},
                                     {"fails", Quantity::flag, "no", 0, 1, "when it is asked"}});
}
