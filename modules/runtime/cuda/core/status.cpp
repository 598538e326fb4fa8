#include "core/status.hpp"

#include "simtlm/base/error.hpp"

namespace simtlm::cuda {
namespace {

struct Row {
  cudaError_t status;
  StatusText text;
};

// clang-format off
#define STATUS(name, driver_name, description) {name, {#name, driver_name, description}}
constexpr Row kRows[] = {
  STATUS(cudaSuccess, "CUDA_SUCCESS", "no error"),
  STATUS(cudaErrorInvalidValue, "CUDA_ERROR_INVALID_VALUE", "invalid argument"),
  STATUS(cudaErrorMemoryAllocation, "CUDA_ERROR_OUT_OF_MEMORY", "out of memory"),
  STATUS(cudaErrorInitializationError, "CUDA_ERROR_NOT_INITIALIZED", "CUDA is not initialised in this process"),
  STATUS(cudaErrorInvalidConfiguration, nullptr, "the grid or block has an invalid size"),
  STATUS(cudaErrorInvalidPitchValue, nullptr, "the pitch is invalid"),
  STATUS(cudaErrorInvalidSymbol, nullptr, "not a device variable"),
  STATUS(cudaErrorInvalidChannelDescriptor, nullptr, "the channel descriptor is invalid"),
  STATUS(cudaErrorInvalidFilterSetting, nullptr, "only a texture that reads as floats can be filtered"),
  STATUS(cudaErrorInvalidMemcpyDirection, nullptr, "the copy's direction is invalid"),
  STATUS(cudaErrorMissingConfiguration, nullptr, "the kernel was called without a launch configuration"),
  STATUS(cudaErrorInvalidDeviceFunction, nullptr, "not a kernel"),
  STATUS(cudaErrorInvalidDevice, "CUDA_ERROR_INVALID_DEVICE", "there is no device of that number"),
  STATUS(cudaErrorDeviceUninitialized, "CUDA_ERROR_INVALID_CONTEXT", "there is no such context, or none is current"),
  STATUS(cudaErrorNoKernelImageForDevice, "CUDA_ERROR_NO_BINARY_FOR_GPU", "the module has no PTX"),
  STATUS(cudaErrorUnsupportedLimit, "CUDA_ERROR_UNSUPPORTED_LIMIT", "the device has no such limit"),
  STATUS(cudaErrorInvalidPtx, "CUDA_ERROR_INVALID_PTX", "the PTX is invalid"),
  STATUS(cudaErrorFileNotFound, "CUDA_ERROR_FILE_NOT_FOUND", "the file cannot be read"),
  STATUS(cudaErrorInvalidResourceHandle, "CUDA_ERROR_INVALID_HANDLE", "the handle is invalid"),
  STATUS(cudaErrorIllegalState, "CUDA_ERROR_ILLEGAL_STATE", "the resource is not in a state that allows this"),
  STATUS(cudaErrorSymbolNotFound, "CUDA_ERROR_NOT_FOUND", "nothing has that name"),
  STATUS(cudaErrorNotReady, "CUDA_ERROR_NOT_READY", "the work has not finished"),
  STATUS(cudaErrorIllegalAddress, "CUDA_ERROR_ILLEGAL_ADDRESS", "a kernel made an illegal memory access"),
  STATUS(cudaErrorLaunchOutOfResources, "CUDA_ERROR_LAUNCH_OUT_OF_RESOURCES", "the block does not fit an SM"),
  STATUS(cudaErrorAssert, "CUDA_ERROR_ASSERT", "an assertion failed in a kernel"),
  STATUS(cudaErrorHostMemoryAlreadyRegistered, "CUDA_ERROR_HOST_MEMORY_ALREADY_REGISTERED", "the memory is registered already"),
  STATUS(cudaErrorHostMemoryNotRegistered, "CUDA_ERROR_HOST_MEMORY_NOT_REGISTERED", "the memory is not registered"),
  STATUS(cudaErrorHardwareStackError, "CUDA_ERROR_HARDWARE_STACK_ERROR", "a kernel overflowed its stack"),
  STATUS(cudaErrorIllegalInstruction, "CUDA_ERROR_ILLEGAL_INSTRUCTION", "a kernel ran an illegal instruction"),
  STATUS(cudaErrorMisalignedAddress, "CUDA_ERROR_MISALIGNED_ADDRESS", "a kernel used a misaligned address"),
  STATUS(cudaErrorLaunchFailure, "CUDA_ERROR_LAUNCH_FAILED", "a kernel trapped"),
  STATUS(cudaErrorCooperativeLaunchTooLarge, "CUDA_ERROR_COOPERATIVE_LAUNCH_TOO_LARGE", "the cooperative grid cannot all be resident"),
  STATUS(cudaErrorNotPermitted, "CUDA_ERROR_NOT_PERMITTED", "CUDA may not be called from here"),
  STATUS(cudaErrorNotSupported, "CUDA_ERROR_NOT_SUPPORTED", "not supported by simtlm"),
  STATUS(cudaErrorStreamCaptureUnsupported, "CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED", "not allowed while a stream is captured"),
  STATUS(cudaErrorStreamCaptureInvalidated, "CUDA_ERROR_STREAM_CAPTURE_INVALIDATED", "an earlier error spoilt the capture"),
  STATUS(cudaErrorStreamCaptureMerge, "CUDA_ERROR_STREAM_CAPTURE_MERGE", "two captures cannot be joined"),
  STATUS(cudaErrorStreamCaptureUnmatched, "CUDA_ERROR_STREAM_CAPTURE_UNMATCHED", "the capture did not begin in this stream"),
  STATUS(cudaErrorStreamCaptureUnjoined, "CUDA_ERROR_STREAM_CAPTURE_UNJOINED", "a stream has not rejoined the capture's first one"),
  STATUS(cudaErrorStreamCaptureIsolation, "CUDA_ERROR_STREAM_CAPTURE_ISOLATION", "captured work cannot wait for other work"),
  STATUS(cudaErrorStreamCaptureImplicit, "CUDA_ERROR_STREAM_CAPTURE_IMPLICIT", "the default stream would wait for a captured one"),
  STATUS(cudaErrorCapturedEvent, "CUDA_ERROR_CAPTURED_EVENT", "the event was recorded in a capture"),
  STATUS(cudaErrorGraphExecUpdateFailure, "CUDA_ERROR_GRAPH_EXEC_UPDATE_FAILURE", "the graphs differ too much for an update"),
  STATUS(cudaErrorUnknown, "CUDA_ERROR_UNKNOWN", "simtlm failed"),
};
#undef STATUS
// clang-format on

}  // namespace

void fail(cudaError_t status) { throw Failure{status}; }

void unsupported(const std::string& what) { throw Unsupported(what + " is not implemented"); }

const StatusText* text_of(int status) {
  for (const Row& row : kRows) {
    if (row.status == status) return &row.text;
  }
  return nullptr;
}

}  // namespace simtlm::cuda
