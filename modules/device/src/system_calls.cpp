#include "system_calls.hpp"

#include <cstdio>
#include <utility>

#include "nested/device_runtime.hpp"
#include "simtlm/device/error.hpp"

namespace simtlm::device {
namespace {

constexpr std::uint64_t kHeapAlignment = 16;

}  // namespace

void SystemCalls::print(std::string_view text) {
  std::fwrite(text.data(), 1, text.size(), stdout);
  printed_ = true;
}

void SystemCalls::flush_output() {
  if (std::exchange(printed_, false)) std::fflush(stdout);
}

std::uint64_t SystemCalls::heap_allocate(std::uint64_t bytes) {
  const auto offset = heap_ ? heap_->take(bytes) : std::nullopt;
  return offset ? heap_address_ + *offset : 0;
}

bool SystemCalls::heap_free(std::uint64_t address) {
  return address == 0 || (heap_ && heap_->give_back(address - heap_address_));
}

void SystemCalls::call_runtime(isa::RuntimeCall call, const isa::Caller& caller) {
  runtime_.serve(call, caller);
}

void SystemCalls::set_heap_bytes(std::uint64_t bytes) {
  if (heap_) {
    throw Refusal(Refusal::Reason::invalid_value,
                  "the heap cannot be resized after a kernel that may use it has been launched");
  }
  heap_bytes_ = bytes;
}

void SystemCalls::make_heap() {
  if (heap_ || heap_bytes_ == 0) return;
  heap_address_ = memory_.allocate_internal(heap_bytes_).address;
  heap_.emplace(heap_bytes_, kHeapAlignment);
}

void SystemCalls::drop_heap() {
  if (heap_) memory_.release(heap_address_);
  heap_.reset();
}

}  // namespace simtlm::device
