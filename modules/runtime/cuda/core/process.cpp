#include "core/process.hpp"

#include <pthread.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <mutex>

#include "core/exit.hpp"
#include "core/program_clock.hpp"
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
thread_local int current = 0;  // device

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
    align_clocks();
    const cudaError_t status = attempt(body);
    align_clocks();
    inside = false;
    return status;
  }

  Code& code() { return code_; }
  cudaError_t sticky() const { return sticky_[current]; }

  const gpu::Limits& limits() {
    if (gpus_.empty()) start();
    return gpus_.front().device->limits();
  }

  void check_ordinal(int ordinal) {
    require(ordinal >= 0 && unsigned(ordinal) < limits().gpus, cudaErrorInvalidDevice);
  }

  Context& context(int ordinal) {
    check_ordinal(ordinal);
    Gpu& gpu = gpus_[ordinal];
    if (!gpu.context) {
      gpu.context = std::make_unique<Context>(*gpu.device, code_, objects_);
      gpu.device->set_runtime_facts(runtime_facts(*gpu.context));
    }
    return *gpu.context;
  }

  void reset(int ordinal) {
    if (gpus_.empty() && ordinal == 0) return;
    check_ordinal(ordinal);
    device::Device& device = *gpus_[ordinal].device;
    device.synchronize();
    note_failures();
    gpus_[ordinal].context.reset();
    objects_.forget(device);
    if (gpus_.size() == 1) objects_ = {};
    device.reset();
    code_.unload_registered(device);
    sticky_[ordinal] = cudaSuccess;
  }

 private:
  struct Gpu {
    std::unique_ptr<device::Device> device;
    std::unique_ptr<Context> context;  // from its first use to its reset
  };

  void start() {
    const auto execute = [this](const std::function<void()>& job) { simulate(job); };
    try {
      const gpu::RunOptions& options = reporter().options();
      gpus_.push_back(
          {std::make_unique<device::Device>(gpu::load_hardware(options.platform, options.overrides),
                                            options, reporter(), execute),
           nullptr});
    } catch (const InputError& error) {
      give_up(error);
    }
    device::Device& first = *gpus_.front().device;
    first.run_callbacks_with([&first](const auto& action) { call_as_program(first, action); });
    while (gpus_.size() < first.limits().gpus) {
      gpus_.push_back({std::make_unique<device::Device>(first, gpus_.size()), nullptr});
    }
    thread_ = std::make_unique<SimulationThread>([this] { on_idle_second(); });
    align_clocks();
    pthread_atfork(nullptr, nullptr, [] { instance().forked_ = true; });
    run_at_exit([](void*) {
      instance().enter([](Process& process) {
        for (const Gpu& gpu : process.gpus_) gpu.device->synchronize();
      });
    });
  }

  void align_clocks() {
    if (!gpus_.empty()) cuda::align_clocks(*gpus_.front().device);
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
    const cudaError_t before = sticky();
    note_failures();
    return sticky() != before ? sticky() : status;
  }

  void note_failures() {
    for (const Gpu& gpu : gpus_) {
      const auto& failure = gpu.device->failure();
      if (!failure) continue;
      if (failure->reason == gpu::Machine::Stop::Reason::instruction_limit) end_program(0);
      if (failure->reason != gpu::Machine::Stop::Reason::fault) end_program(kStoppedStatus);
      sticky_[gpu.device->gpu()] = status_of(failure->fault);
    }
  }

  // Devices run only while the host waits in a CUDA call, so any other wait would never end.
  void on_idle_second() {
    const std::unique_lock lock(mutex_, std::try_to_lock);
    const auto is_idle = [](const Gpu& gpu) { return gpu.device->idle(); };
    if (!lock || std::all_of(gpus_.begin(), gpus_.end(), is_idle)) return;
    ++idle_seconds_;
    for (const Gpu& gpu : gpus_) {
      if (gpu.context) help_waiting_host(*gpu.context);
    }
  }

  void help_waiting_host(Context& context) {
    for (const device::Ticket& call : context.host_calls) {
      if (idle_seconds_ < kSecondsBeforeHostCalls || device::finish_time(call)) continue;
      report(Problem::warning,
             "the program seems to wait for a host function without calling CUDA, so the device "
             "runs on; how work overlaps may now depend on the host's speed");
      context.device.wait(call);
      note_failures();
    }
    if (idle_seconds_ == kSecondsBeforeWarning && context.has_mapped_memory) {
      report(Problem::warning,
             "the device runs only during CUDA calls; if the program is watching mapped or "
             "managed memory, it must call cudaStreamQuery as it does so");
    }
  }

  std::mutex mutex_;
  Code code_;
  std::unique_ptr<SimulationThread> thread_;
  std::vector<Gpu> gpus_;  // empty until the first call that needs them
  Objects objects_;
  std::array<std::atomic<cudaError_t>, gpu::kMaxGpus> sticky_{};  // read without the lock
  unsigned idle_seconds_ = 0;
  bool forked_ = false;  // this is a child, which has no simulation thread
};

}  // namespace

cudaError_t with_context(Body<Context> body) {
  return Process::instance().enter([&](Process& process) {
    require(process.sticky() == cudaSuccess, process.sticky());
    body(process.context(current));
  });
}

cudaError_t with_limits(Body<const gpu::Limits> body) {
  return Process::instance().enter([&](Process& process) { body(process.limits()); });
}

cudaError_t with_code(Body<Code> body) {
  return Process::instance().enter([&](Process& process) { body(process.code()); });
}

void unregister_library(const void* handle) {
  Process::instance().enter(
      [&](Process& process) { process.code().remove(process.code().library(handle)); });
}

cudaError_t reset_device(int ordinal) {
  return Process::instance().enter([&](Process& process) { process.reset(ordinal); });
}

cudaError_t sticky_status() { return Process::instance().sticky(); }

int current_device() { return current; }
void check_ordinal(int ordinal) { Process::instance().check_ordinal(ordinal); }
Context& context_of(int ordinal) { return Process::instance().context(ordinal); }

void set_current_device(int ordinal) {
  check_ordinal(ordinal);
  current = ordinal;
}

void require_sound(const device::Device& device) {
  if (const auto& failure = device.failure()) fail(status_of(failure->fault));
}

void report(Problem kind, const std::string& message) { reporter().problem(kind, message); }

cudaError_t report_unimplemented(const char* function) {
  report(Problem::unsupported, std::string(function) + " is not implemented");
  return cudaErrorNotSupported;
}

}  // namespace simtlm::cuda
