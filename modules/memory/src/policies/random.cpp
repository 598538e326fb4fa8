// Evicts any line, by a sequence that is the same in every run.
#include <random>

#include "catalogue.hpp"
#include "simtlm/memory/replacement.hpp"

namespace simtlm::memory {
namespace {

class Random final : public Replacement {
 public:
  explicit Random(unsigned seed) : generator_(seed + 1) {}
  // The standard fixes a generator's sequence, but not a distribution's.
  unsigned victim(Way*, unsigned ways) override { return generator_() % ways; }

 private:
  std::minstd_rand generator_;
};

}  // namespace

void register_random(engine::Registry& registry) {
  registry.add_policy<Replacement>("random",
                                   [](unsigned seed) { return std::make_unique<Random>(seed); });
}

}  // namespace simtlm::memory
