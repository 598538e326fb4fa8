// A whole timed GPU from a shipped platform. Make all of a test's rigs before running any.
#pragma once

#include <gtest/gtest.h>

#include "simtlm/gpu/machine.hpp"
#include "support/kernel.hpp"

namespace simtlm::testing {

class Rig : gpu::Observer, isa::Services {
 public:
  explicit Rig(const gpu::RunOptions& options)
      : hardware(gpu::load_hardware(options.platform, options.overrides)),
        machine(gpu::make_timed_machine(
            hardware, options, std::vector<isa::Services*>(hardware->limits.gpus, this), *this)) {}
  explicit Rig(std::vector<std::string> overrides = {}, std::string platform = "v100")
      : Rig(gpu::RunOptions{std::move(platform), std::move(overrides)}) {}

  void launch(const Kernel& kernel, std::uint32_t shared_bytes = 0, unsigned gpu = 0) {
    const sm::Demand demand{kernel.launch->config().block.x, 32, shared_bytes};
    machine->launch(
        {"probe", kernel.launch, demand, 0,
         [this](gpu::Machine::KernelOutcome done) { outcomes.push_back(std::move(done)); }, gpu,
         true, launches_++});
  }
  gpu::Machine::KernelOutcome run(const Kernel& kernel, std::uint32_t shared_bytes = 0) {
    launch(kernel, shared_bytes);
    const gpu::Machine::Stop stop = machine->run();
    EXPECT_EQ(stop.reason, gpu::Machine::Stop::Reason::paused) << stop.message;
    return outcomes.at(outcomes.size() - 1);
  }

  std::shared_ptr<const gpu::Hardware> hardware;
  std::unique_ptr<gpu::Machine> machine;
  std::vector<gpu::Machine::KernelOutcome> outcomes;
  std::vector<gpu::Sample> samples;
  std::vector<std::string> problems;

 private:
  void kernel_finished(const gpu::KernelResult&) override {}
  void sampled(const gpu::Sample& sample) override { samples.push_back(sample); }
  void problem(Problem, const std::string& message) override { problems.push_back(message); }
  void progress(const std::string&, std::uint64_t, std::uint64_t) override {}
  void print(std::string_view) override {}
  std::uint64_t heap_allocate(std::uint64_t) override { return 0; }
  bool heap_free(std::uint64_t) override { return false; }

  std::uint64_t launches_ = 0;
};

// Leaves the thread's index in the grid in %r0.
constexpr const char* kGridIndex = R"(
    mov.u32 %r0, %ctaid.x; mov.u32 %r1, %ntid.x; mad.lo.u32 %r0, %r0, %r1, %t;
)";

}  // namespace simtlm::testing
