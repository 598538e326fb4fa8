#pragma once

#include <cstdint>
#include <string_view>

namespace simtlm::isa {

class Caller;

// An entry point of CUDA's device runtime, by which kernels launch kernels.
struct RuntimeCall {
  enum class Function : std::uint8_t {
    get_buffer,
    configure_launch,
    launch,
    launch_configured,
    create_stream,
    destroy_stream,
    wait_event,
    create_event,
    record_event,
    destroy_event,
    copy,
    copy_2d,
    fill,
    fill_2d,
    allocate,
    release,
    take_error,
    peek_error,
    error_name,
    error_string,
    device,
    device_count,
    attribute,
    limit,
    cache_config,
    bank_size,
    version,
    kernel_attributes,
    occupancy,
  };
  Function function;
  bool per_thread_stream;  // the null stream is the thread's own, and not its block's
};

// What the device runtime's system calls need from outside the SM.
class Services {
 public:
  virtual ~Services() = default;
  virtual void print(std::string_view text) = 0;
  virtual std::uint64_t heap_allocate(std::uint64_t bytes) = 0;  // 0 when the heap is full
  virtual bool heap_free(std::uint64_t address) = 0;             // false for a bad address
  // Takes the arguments from the caller, and leaves the result there. By default the caller faults.
  virtual void call_runtime(RuntimeCall call, const Caller& caller);
};

}  // namespace simtlm::isa
