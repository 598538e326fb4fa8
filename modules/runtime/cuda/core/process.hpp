// The way from an API call into the devices of the process.
#pragma once

#include <cstdint>
#include <string>

#include "core/context.hpp"
#include "core/status.hpp"
#include "simtlm/gpu/run.hpp"

namespace simtlm::cuda {

// A lambda that outlives this. Unlike std::function, it never allocates.
template <typename Argument>
class Body {
 public:
  template <typename Lambda>
  Body(const Lambda& lambda)
      : lambda_(&lambda), call_([](const void* erased, Argument& argument) {
          (*static_cast<const Lambda*>(erased))(argument);
        }) {}

  void operator()(Argument& argument) const { call_(lambda_, argument); }

 private:
  const void* lambda_;
  void (*call_)(const void*, Argument&);
};

// Each runs its body under the process's lock, and turns what that throws into a status.

// Starts the devices at the first call. The context is that of the thread's current device; once a
// kernel has faulted there, this only returns that fault.
cudaError_t with_context(Body<Context> body);
// Also works after a fault.
cudaError_t with_limits(Body<const gpu::Limits> body);
// Starts nothing, since registration comes before main().
cudaError_t with_code(Body<Code> body);

void unregister_library(const void* handle);
cudaError_t reset_device(int ordinal);
cudaError_t sticky_status();  // of the current device

// Each host thread has its own.
int current_device();

// For bodies that have a context or the limits. They fail if there is no such device.
void check_ordinal(int ordinal);
void set_current_device(int ordinal);
Context& context_of(int ordinal);
// Fails with the fault of the device, if it has had one.
void require_sound(const device::Device& device);

// Tells the user, once for each message.
void report(gpu::Observer::Problem kind, const std::string& message);

}  // namespace simtlm::cuda
