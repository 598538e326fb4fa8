#include <cuda.h>

#include <algorithm>
#include <array>
#include <cstring>

#include "core/process.hpp"
#include "simtlm/device/occupancy.hpp"

namespace simtlm::cuda {
namespace {

// `extra` is a list of keys and values.
void set_argument_buffer(device::Launch& launch, void** extra) {
  const std::byte* buffer = nullptr;
  std::size_t bytes = 0;
  for (; extra[0] != CU_LAUNCH_PARAM_END; extra += 2) {
    if (extra[0] == CU_LAUNCH_PARAM_BUFFER_POINTER) {
      buffer = static_cast<const std::byte*>(extra[1]);
    } else {
      require(extra[0] == CU_LAUNCH_PARAM_BUFFER_SIZE);
      bytes = given(static_cast<const std::size_t*>(extra[1]));
    }
  }
  const auto& parameters = launch.kernel->program->parameters;
  if (parameters.empty()) return;
  const std::size_t needed = parameters.back().offset + parameters.back().bytes;
  require(bytes >= needed);
  std::copy_n(&given(buffer), needed, launch.parameters.begin());
}

void apply(const cudaLaunchAttribute& attribute, device::Launch& launch) {
  const cudaLaunchAttributeValue& value = attribute.val;
  switch (attribute.id) {
    case cudaLaunchAttributeCooperative:
      launch.cooperative = value.cooperative != 0;
      return;
    case cudaLaunchAttributeClusterDimension:
      if (value.clusterDim.x * value.clusterDim.y * value.clusterDim.z > 1) {
        unsupported("launching clusters of blocks");
      }
      return;
    // Hints, and permissions to overlap that need not be used.
    case cudaLaunchAttributeIgnore:
    case cudaLaunchAttributeAccessPolicyWindow:
    case cudaLaunchAttributeClusterSchedulingPolicyPreference:
    case cudaLaunchAttributeProgrammaticStreamSerialization:
    case cudaLaunchAttributePriority:
    case cudaLaunchAttributeMemSyncDomainMap:
    case cudaLaunchAttributeMemSyncDomain:
      return;
    default:
      unsupported("launch attribute " + std::to_string(attribute.id));
  }
}

// The kernel's carve-out comes first, then its cache configuration, then the device's.
int carveout_percent(Context& context, const void* function) {
  // In the order of cudaFuncCache: none, shared, L1, equal.
  constexpr std::array<int, 4> kPercent = {sm::kNoPreference, 100, 0, 50};
  const Function& asked = context.code.function(function);
  if (asked.shared_carveout != sm::kNoPreference) return asked.shared_carveout;
  return kPercent.at(asked.cache_config != 0 ? asked.cache_config : context.preferences.cache);
}

}  // namespace

device::Launch make_launch(Context& context, const void* function, isa::Dim3 grid, isa::Dim3 block,
                           std::uint64_t dynamic_shared_bytes) {
  const device::Kernel& kernel = context.code.kernel(context.device, function);
  return {&kernel,
          grid,
          block,
          dynamic_shared_bytes,
          std::vector<std::byte>(kernel.program->parameter_bytes),
          false,
          carveout_percent(context, function)};
}

void set_arguments(device::Launch& launch, void** arguments, void** extra) {
  require(arguments == nullptr || extra == nullptr);
  if (extra != nullptr) return set_argument_buffer(launch, extra);
  for (const isa::Parameter& parameter : launch.kernel->program->parameters) {
    require(arguments != nullptr && *arguments != nullptr);
    std::memcpy(launch.parameters.data() + parameter.offset, *arguments++, parameter.bytes);
  }
}

void set_attributes(device::Launch& launch, const cudaLaunchAttribute* attributes, unsigned count) {
  for (unsigned n = 0; n < count; ++n) apply((&given(attributes))[n], launch);
}

void describe_parameter(Context& context, const void* function, std::size_t index,
                        std::size_t* offset, std::size_t* bytes) {
  const auto& parameters = context.code.kernel(context.device, function).program->parameters;
  require(index < parameters.size());
  given(offset) = parameters[index].offset;
  set_if_wanted(bytes, parameters[index].bytes);
}

void launch(Context& context, device::Launch launch, cudaStream_t stream) {
  try {
    context.streams.enqueue(stream, std::move(launch));
  } catch (const device::Refusal& refusal) {
    // Few programs check a launch, and the kernel's absence from the results would be a riddle.
    report(gpu::Observer::Problem::warning, refusal.what());
    throw;
  }
}

void call_on_host(Context& context, std::function<void()> action, cudaStream_t stream) {
  context.streams.enqueue(stream, device::Callback{std::move(action)});
  const Stream& queued_in = context.streams.at(stream);
  if (!queued_in.capture) context.host_calls.push_back(queued_in.queue->last);
  while (!context.host_calls.empty() && device::finish_time(context.host_calls.front())) {
    context.host_calls.pop_front();
  }
}

cudaFuncAttributes function_attributes(Context& context, const void* function) {
  const gpu::Limits& limits = context.device.limits();
  const device::Kernel& kernel = context.code.kernel(context.device, function);
  cudaFuncAttributes attributes{};
  attributes.sharedSizeBytes = kernel.program->shared_bytes;
  attributes.constSizeBytes = kernel.program->constant_variable_bytes;
  attributes.localSizeBytes = kernel.program->local_bytes;
  attributes.maxThreadsPerBlock = device::max_block_threads(kernel, limits);
  attributes.numRegs = kernel.registers;
  // CUB chooses its tuning on the host by this, and must agree with the PTX that will run.
  attributes.ptxVersion = kernel.target;
  attributes.binaryVersion = kernel.target;
  attributes.maxDynamicSharedSizeBytes = kernel.max_dynamic_shared_bytes;
  attributes.preferredShmemCarveout = context.code.function(function).shared_carveout;
  return attributes;
}

void set_function_attribute(Context& context, const void* function, int attribute, int value) {
  if (attribute == cudaFuncAttributeMaxDynamicSharedMemorySize) {
    require(value >= 0);
    device::allow_dynamic_shared(context.code.kernel(context.device, function), value,
                                 context.device.limits());
  } else if (attribute == cudaFuncAttributePreferredSharedMemoryCarveout) {
    require(value >= -1 && value <= 100);
    context.code.function(function).shared_carveout = value;
  } else {
    require(attribute > cudaFuncAttributePreferredSharedMemoryCarveout &&
            attribute < cudaFuncAttributeMax);
    unsupported("a kernel attribute for clusters");
  }
}

cudaFuncCache checked_cache_config(int preference) {
  require(preference >= cudaFuncCachePreferNone && preference <= cudaFuncCachePreferEqual);
  return cudaFuncCache(preference);
}

int blocks_per_sm(Context& context, const void* function, int threads,
                  std::size_t dynamic_shared_bytes) {
  require(threads > 0);
  return device::blocks_per_sm(context.code.kernel(context.device, function), threads,
                               dynamic_shared_bytes, context.device.limits(),
                               carveout_percent(context, function));
}

}  // namespace simtlm::cuda
