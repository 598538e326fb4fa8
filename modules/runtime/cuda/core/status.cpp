#include "core/status.hpp"

#include "simtlm/base/error.hpp"

namespace simtlm::cuda {
namespace {

struct Row {
  int status;
  const char* text;
};

constexpr Row kRuntimeNames[] = {
#include "runtime_statuses.inc"
};

constexpr Row kDriverNames[] = {
#include "driver_statuses.inc"
};

// Of those that simtlm returns.
constexpr Row kDescriptions[] = {
    {cudaSuccess, "no error"},
    {cudaErrorInvalidValue, "invalid argument"},
    {cudaErrorMemoryAllocation, "out of memory"},
    {cudaErrorInitializationError, "CUDA is not initialised in this process"},
    {cudaErrorInvalidConfiguration, "the grid or block has an invalid size"},
    {cudaErrorInvalidPitchValue, "the pitch is invalid"},
    {cudaErrorInvalidSymbol, "not a device variable"},
    {cudaErrorInvalidChannelDescriptor, "the channel descriptor is invalid"},
    {cudaErrorInvalidFilterSetting, "only a texture that reads as floats can be filtered"},
    {cudaErrorInvalidMemcpyDirection, "the copy's direction is invalid"},
    {cudaErrorMissingConfiguration, "the kernel was called without a launch configuration"},
    {cudaErrorInvalidDeviceFunction, "not a kernel"},
    {cudaErrorInvalidDevice, "there is no device of that number"},
    {cudaErrorDeviceUninitialized, "there is no such context, or none is current"},
    {cudaErrorNoKernelImageForDevice, "the module has no PTX"},
    {cudaErrorUnsupportedLimit, "the device has no such limit"},
    {cudaErrorPeerAccessUnsupported, "a GPU cannot access another's memory"},
    {cudaErrorInvalidPtx, "the PTX is invalid"},
    {cudaErrorFileNotFound, "the file cannot be read"},
    {cudaErrorInvalidResourceHandle, "the handle is invalid"},
    {cudaErrorIllegalState, "the resource is not in a state that allows this"},
    {cudaErrorSymbolNotFound, "nothing has that name"},
    {cudaErrorNotReady, "the work has not finished"},
    {cudaErrorIllegalAddress, "a kernel made an illegal memory access"},
    {cudaErrorLaunchOutOfResources, "the block does not fit an SM"},
    {cudaErrorPeerAccessNotEnabled, "peer access has not been enabled"},
    {cudaErrorAssert, "an assertion failed in a kernel"},
    {cudaErrorHostMemoryAlreadyRegistered, "the memory is registered already"},
    {cudaErrorHostMemoryNotRegistered, "the memory is not registered"},
    {cudaErrorHardwareStackError, "a kernel overflowed its stack"},
    {cudaErrorIllegalInstruction, "a kernel ran an illegal instruction"},
    {cudaErrorMisalignedAddress, "a kernel used a misaligned address"},
    {cudaErrorLaunchFailure, "a kernel trapped"},
    {cudaErrorCooperativeLaunchTooLarge, "the cooperative grid cannot all be resident"},
    {cudaErrorNotPermitted, "CUDA may not be called from here"},
    {cudaErrorNotSupported, "not supported by simtlm"},
    {cudaErrorStreamCaptureUnsupported, "not allowed while a stream is captured"},
    {cudaErrorStreamCaptureInvalidated, "an earlier error spoilt the capture"},
    {cudaErrorStreamCaptureMerge, "two captures cannot be joined"},
    {cudaErrorStreamCaptureUnmatched, "the capture did not begin in this stream"},
    {cudaErrorStreamCaptureUnjoined, "a stream has not rejoined the capture's first one"},
    {cudaErrorStreamCaptureIsolation, "captured work cannot wait for other work"},
    {cudaErrorStreamCaptureImplicit, "the default stream would wait for a captured one"},
    {cudaErrorCapturedEvent, "the event was recorded in a capture"},
    {cudaErrorGraphExecUpdateFailure, "the graphs differ too much for an update"},
    {cudaErrorUnknown, "simtlm failed"},
};

template <std::size_t Size>
const char* look_up(const Row (&rows)[Size], int status) {
  for (const Row& row : rows) {
    if (row.status == status) return row.text;
  }
  return nullptr;
}

}  // namespace

void fail(cudaError_t status) { throw Failure{status}; }

void unsupported(const std::string& what) { throw Unsupported(what + " is not implemented"); }

const char* runtime_name_of(int status) { return look_up(kRuntimeNames, status); }
const char* driver_name_of(int status) { return look_up(kDriverNames, status); }

const char* description_of(int status) {
  if (const char* description = look_up(kDescriptions, status)) return description;
  const char* name = runtime_name_of(status);
  return name != nullptr ? name : driver_name_of(status);
}

}  // namespace simtlm::cuda
