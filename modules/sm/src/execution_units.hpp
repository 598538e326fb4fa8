// The SM's pipelines: how often each takes an operation, and when the result is ready.
#pragma once

#include <algorithm>
#include <array>
#include <vector>

#include "simtlm/base/time.hpp"
#include "simtlm/engine/parameters.hpp"
#include "simtlm/isa/micro_op.hpp"

namespace simtlm::sm {

class ExecutionUnits {
 public:
  struct Booking {
    Cycle result;
    Cycle free;           // when the same scheduler may use the pipeline again
    std::uint16_t units;  // all that run on it
  };

  static void declare(std::vector<engine::ParameterSpec>& parameters);
  static void check(const engine::Parameters& sm);

  ExecutionUnits(const engine::Parameters& sm, unsigned schedulers);

  // An operation waits at a pipeline that another scheduler is using, so sharing is fair.
  Booking book(unsigned scheduler, const isa::MicroOp& op, Cycle now) {
    const Route& route = routes_[scheduler * isa::kUnits + unsigned(op.unit)];
    Cycle& free = pipe_free_[route.pipe];
    free = std::max(free, now) + op.passes * route.interval;
    return {free - route.interval + route.latency, free, route.units};
  }

  void reset() { std::fill(pipe_free_.begin(), pipe_free_.end(), 0); }

 private:
  struct Route {
    std::uint16_t pipe;
    std::uint16_t units;
    std::uint16_t interval;
    std::uint16_t latency;
  };

  std::vector<Route> routes_;  // by scheduler and unit
  std::vector<Cycle> pipe_free_;
};

}  // namespace simtlm::sm
