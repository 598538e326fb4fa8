#include "tariff.hpp"

#include <algorithm>

namespace simtlm::gpu {

Tariff::Tariff(std::optional<power::Model> model, const std::vector<std::string>& counters)
    : model_(std::move(model)) {
  if (!model_) return;
  for (const std::string& name : model_->counters()) {
    const auto found = std::find(counters.begin(), counters.end(), name);
    prices_.push_back({std::size_t(found - counters.begin())});
  }
  point_ = model_->nominal_point();
  set_point(point_.core_hertz, point_.powered_sms);
}

// The model is linear, so the energy of one count is the price of each.
void Tariff::set_point(std::uint64_t core_hertz, unsigned powered_sms) {
  if (!model_) return;
  point_.core_hertz = core_hertz;
  point_.powered_sms = powered_sms;
  power::Energy energy = zero();
  model_->add_standing(kSecond, point_, 1, energy);
  standing_watts_ = power::total_of(energy);
  scratch_.assign(prices_.size(), 0);
  for (std::size_t counter = 0; counter < prices_.size(); ++counter) {
    std::fill(energy.begin(), energy.end(), 0);
    scratch_[counter] = 1;
    model_->add_activity(scratch_, point_, energy);
    scratch_[counter] = 0;
    prices_[counter].joules = power::total_of(energy);
  }
}

std::map<std::string, double> Tariff::by_name(const power::Energy& energy) const {
  return model_ ? model_->by_name(energy) : std::map<std::string, double>();
}

void Tariff::charge(const Counts& from, const Counts& to, Time span, double share,
                    power::Energy& energy) {
  if (!model_) return;
  for (std::size_t counter = 0; counter < prices_.size(); ++counter) {
    scratch_[counter] = to[prices_[counter].column] - from[prices_[counter].column];
  }
  model_->add_activity(scratch_, point_, energy);
  model_->add_standing(span, point_, share, energy);
}

double Tariff::joules_of(const Counts& counts) const {
  double joules = 0;
#pragma GCC unroll 4
  for (const Price& price : prices_) {
    joules += price.joules * double(std::int64_t(counts[price.column]));  // signed is one step
  }
  return joules;
}

}  // namespace simtlm::gpu
