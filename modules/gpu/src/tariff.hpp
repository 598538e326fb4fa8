#pragma once

#include <optional>
#include <string>
#include <vector>

#include "simtlm/power/model.hpp"

namespace simtlm::gpu {

// The energy model at the operating point that is in force. Without a model, all is free.
class Tariff {
 public:
  using Counts = std::vector<std::uint64_t>;

  // `counters` name the counts that it will be given.
  Tariff(std::optional<power::Model> model, const std::vector<std::string>& counters);

  bool has_model() const { return model_.has_value(); }
  void set_point(std::uint64_t core_hertz, unsigned powered_sms);

  power::Energy zero() const { return model_ ? model_->zero() : power::Energy(); }
  std::map<std::string, double> by_name(const power::Energy& energy) const;
  // Adds what was counted between `from` and `to`, and `share` of the standing power over `span`.
  void charge(const Counts& from, const Counts& to, Time span, double share, power::Energy& energy);

  // The same as one number, in far fewer steps.
  double joules_of(const Counts& counts) const;
  double standing_watts() const { return standing_watts_; }

 private:
  struct Price {
    std::size_t column;
    double joules = 0;
  };

  std::optional<power::Model> model_;
  power::OperatingPoint point_;
  std::vector<Price> prices_;  // by the model's counter
  double standing_watts_ = 0;
  Counts scratch_;  // likewise
};

}  // namespace simtlm::gpu
