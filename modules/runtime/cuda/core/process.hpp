// The way from an API call into the one device of the process.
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

// Starts the device at the first call. Once a kernel has faulted, only returns that fault.
cudaError_t with_context(Body<Context> body);
// Also works after a fault.
cudaError_t with_limits(Body<const gpu::Limits> body);
// Starts nothing, since registration comes before main().
cudaError_t with_code(Body<Code> body);

void unregister_library(const void* handle);
cudaError_t reset_device();
cudaError_t sticky_status();

// Tells the user, once for each message.
void report(gpu::Observer::Problem kind, const std::string& message);

}  // namespace simtlm::cuda
