#include "core/process.hpp"

#include <pthread.h>

#include <atomic>
#include <mutex>

#include "core/exit.hpp"
#include "core/reporter.hpp"
#include "core/simulation_thread.hpp"

namespace simtlm::cuda {
namespace {

using Problem = gpu::Observer::Problem;

constexpr int kBadInputStatus = 2;
constexpr int kStoppedStatus = 3;

// How many seconds without a call make it likely that the host is waiting in some other way.
constexpr unsigned kSecondsBeforeHostCalls = 2;
constexpr unsigned kSecondsBeforeWarning = 10;

cudaError_t status_of(device::Refusal::Reason reason) {
  using Reason = device::Refusal::Reason;
  switch (reason) {
    case Reason::invalid_value:
      return cudaErrorInvalidValue;
    case Reason::out_of_memory:
      return cudaErrorMemoryAllocation;
    case Reason::not_found:
      return cudaErrorSymbolNotFound;
    case Reason::already_registered:
      return cudaErrorHostMemoryAlreadyRegistered;
    case Reason::invalid_configuration:
      return cudaErrorInvalidConfiguration;
    case Reason::out_of_resources:
      return cudaErrorLaunchOutOfResources;
    case Reason::cooperative_too_large:
      return cudaErrorCooperativeLaunchTooLarge;
  }
  return cudaErrorUnknown;
}

cudaError_t status_of(isa::Fault::Kind fault) {
  using Kind = isa::Fault::Kind;
  switch (fault) {
    case Kind::illegal_address:
      return cudaErrorIllegalAddress;
    case Kind::misaligned_address:
      return cudaErrorMisalignedAddress;
    case Kind::illegal_instruction:
      return cudaErrorIllegalInstruction;
    case Kind::stack_overflow:
      return cudaErrorHardwareStackError;
    case Kind::trap:
      return cudaErrorLaunchFailure;
    case Kind::assertion:
      return cudaErrorAssert;
  }
  return cudaErrorUnknown;
}

// In an API call, or on the simulation's thread. Another call from there, by a callback or a
// signal handler, would wait for a lock that is never released.
thread_local bool inside = false;

Reporter& reporter() {
  static auto* const instance = new Reporter;
  return *instance;
}

// CUDA's API has one implicit state for each process. It is never destroyed, since the program's
// global destructors still call CUDA.
class Process {
 public:
  static Process& instance() {
    static auto* const process = new Process;
    return *process;
  }

  cudaError_t enter(Body<Process> body) {
    if (forked_) return cudaErrorInitializationError;
    if (inside) return cudaErrorNotPermitted;
    const std::lock_guard lock(mutex_);
    idle_seconds_ = 0;
    inside = true;
    const cudaError_t status = attempt(body);
    inside = false;
    return status;
  }

  Code& code() { return code_; }
  device::Device* device() { return device_.get(); }
  cudaError_t sticky() const { return sticky_; }

  Context& context() {
    if (!device_) start();
    if (!context_) context_ = std::make_unique<Context>(*device_, code_);
    return *context_;
  }

  void reset() {
    if (!device_) return;
    device_->synchronize();
    note_failure();
    device_->reset();
    context_.reset();
    code_.unload_registered(*device_);
    sticky_ = cudaSuccess;
  }

 private:
  void start() {
    const auto execute = [this](const std::function<void()>& job) { simulate(job); };
    try {
      const gpu::RunOptions& options = reporter().options();
      device_ = std::make_unique<device::Device>(
          gpu::load_hardware(options.platform, options.overrides), options, reporter(), execute);
    } catch (const InputError& error) {
      give_up(error);
    }
    thread_ = std::make_unique<SimulationThread>([this] { on_idle_second(); });
    pthread_atfork(nullptr, nullptr, [] { instance().forked_ = true; });
    run_at_exit(
        [](void*) { instance().enter([](Process& process) { process.device_->synchronize(); }); });
  }

  void simulate(const std::function<void()>& job) {
    try {
      thread_->run([&] {
        inside = true;
        job();
      });
    } catch (const std::exception& error) {
      give_up(error);  // the machine could not be built, or is in no state to go on
    }
  }

  [[noreturn]] static void give_up(const std::exception& error) {
    report(Problem::unsupported, error.what());
    end_program(kBadInputStatus);
  }

  cudaError_t attempt(Body<Process> body) {
    cudaError_t status = cudaSuccess;
    try {
      body(*this);
    } catch (const Failure& failure) {
      status = failure.status;
    } catch (const device::Refusal& refusal) {
      status = status_of(refusal.reason());
    } catch (const Unsupported& error) {
      report(Problem::unsupported, error.what());
      status = cudaErrorNotSupported;
    } catch (const InputError& error) {
      report(Problem::unsupported, error.what());
      status = cudaErrorInvalidPtx;
    } catch (const std::bad_alloc&) {
      status = cudaErrorMemoryAllocation;
    } catch (const std::exception& error) {
      give_up(error);
    }
    return note_failure() ? sticky() : status;
  }

  // Whether the device has failed since the last look.
  bool note_failure() {
    if (!device_ || sticky_ != cudaSuccess) return false;
    const auto& failure = device_->failure();
    if (!failure) return false;
    if (failure->reason != gpu::Machine::Stop::Reason::fault) end_program(kStoppedStatus);
    sticky_ = status_of(failure->fault);
    return true;
  }

  // The device runs only while the host waits in a CUDA call, so any other wait would never end.
  void on_idle_second() {
    const std::unique_lock lock(mutex_, std::try_to_lock);
    if (!lock || !context_ || device_->idle()) return;
    ++idle_seconds_;
    for (const device::Ticket& call : context_->host_calls) {
      if (idle_seconds_ < kSecondsBeforeHostCalls || device::finish_time(call)) continue;
      report(Problem::warning,
             "the program seems to wait for a host function without calling CUDA, so the device "
             "runs on; how work overlaps may now depend on the host's speed");
      device_->wait(call);
      note_failure();
    }
    if (idle_seconds_ == kSecondsBeforeWarning && context_->has_mapped_memory) {
      report(Problem::warning,
             "the device runs only during CUDA calls; if the program is watching mapped or "
             "managed memory, it must call cudaStreamQuery as it does so");
    }
  }

  std::mutex mutex_;
  Code code_;
  std::unique_ptr<SimulationThread> thread_;
  std::unique_ptr<device::Device> device_;
  std::unique_ptr<Context> context_;
  std::atomic<cudaError_t> sticky_ = cudaSuccess;
  unsigned idle_seconds_ = 0;
  bool forked_ = false;  // this is a child, which has no simulation thread
};

}  // namespace

cudaError_t with_context(Body<Context> body) {
  return Process::instance().enter([&](Process& process) {
    require(process.sticky() == cudaSuccess, process.sticky());
    body(process.context());
  });
}

cudaError_t with_limits(Body<const gpu::Limits> body) {
  return Process::instance().enter(
      [&](Process& process) { body(process.context().device.limits()); });
}

cudaError_t with_code(Body<Code> body) {
  return Process::instance().enter([&](Process& process) { body(process.code()); });
}

void unregister_library(const void* handle) {
  Process::instance().enter([&](Process& process) {
    process.code().remove(process.code().library(handle), process.device());
  });
}

cudaError_t reset_device() {
  return Process::instance().enter([](Process& process) { process.reset(); });
}

cudaError_t sticky_status() { return Process::instance().sticky(); }

void report(Problem kind, const std::string& message) { reporter().problem(kind, message); }

cudaError_t report_unimplemented(const char* function) {
  report(Problem::unsupported, std::string(function) + " is not implemented");
  return cudaErrorNotSupported;
}

}  // namespace simtlm::cuda
