// All that the two APIs keep for each device, and what they both do with it.
#pragma once

#include <cstdint>
#include <map>
#include <set>

#include "core/arrays.hpp"
#include "core/code.hpp"
#include "core/graph.hpp"
#include "core/streams.hpp"
#include "simtlm/device/device.hpp"

namespace simtlm::cuda {

// Allocations are never held back for reuse, so a pool only remembers its settings.
struct MemoryPool {
  unsigned gpu = 0;
  std::map<int, std::uint64_t> attributes;
};

// An instantiated graph.
struct Executable {
  Graph graph;
  std::uint64_t flags = 0;
  device::Ticket last_launch;
};

// Options that change nothing in the simulation, and are only reported back.
struct Preferences {
  unsigned device_flags = 0;
  cudaFuncCache cache = cudaFuncCachePreferNone;
  std::map<int, std::size_t> limits{{cudaLimitPrintfFifoSize, 1 << 20},
                                    {cudaLimitDevRuntimeSyncDepth, 2},
                                    {cudaLimitDevRuntimePendingLaunchCount, 2048},
                                    {cudaLimitMaxL2FetchGranularity, 64},
                                    {cudaLimitPersistingL2CacheSize, 0}};
};

// What a program may name whichever device is current.
struct Objects {
  Handles<Graph> graphs;
  Handles<Executable> executables;
  Handles<Stream> streams;
  Handles<Event> events;
  Handles<MemoryPool> pools;
  std::set<std::uint64_t> being_freed;  // in stream order
  std::uint64_t last_id = 0;            // of a stream or a capture

  // For a reset of the device, before its memory and modules go.
  void forget(device::Device& device);
};

struct Context {
  Context(device::Device& device, Code& code, Objects& objects)
      : device(device), code(code), objects(objects) {}

  device::Device& device;
  Code& code;
  Objects& objects;
  Handles<Graph>& graphs = objects.graphs;
  Handles<Executable>& executables = objects.executables;
  Streams streams{device, objects};
  Handles<MemoryPool>& pools = objects.pools;
  MemoryPool* default_pool = &pools.add({device.gpu(), {}});
  MemoryPool* current_pool = default_pool;
  std::set<std::uint64_t>& being_freed = objects.being_freed;
  std::list<device::Ticket> host_calls;  // at least those that have not run
  bool has_mapped_memory = false;
  Preferences preferences;
  Images images;
};

inline void* pointer_to(std::uint64_t address) { return reinterpret_cast<void*>(address); }

// Memory. An allocation of no bytes is at address 0.
std::uint64_t allocate(Context& context, std::uint64_t bytes, device::MemoryKind kind,
                       unsigned flags = 0);
void allocate_into(Context& context, void** pointer, std::uint64_t bytes, device::MemoryKind kind,
                   unsigned flags = 0);
std::uint64_t pitched_bytes(std::size_t row_bytes, std::size_t rows, std::size_t& pitch);
std::uint64_t allocate_in_stream(Context& context, std::uint64_t bytes, cudaStream_t stream);
void free_device(Context& context, std::uint64_t address);
void free_in_stream(Context& context, std::uint64_t address, cudaStream_t stream);
void free_pinned(Context& context, const void* pointer);
void register_host(Context& context, void* pointer, std::size_t bytes, unsigned flags);
void unregister_host(Context& context, const void* pointer);
const device::Region& host_region(Context& context, const void* pointer);
void memory_info(Context& context, std::size_t* free, std::size_t* total);
void check_managed(Context& context, std::uint64_t address, std::size_t bytes);

// Whether a call is of the API's synchronous or asynchronous kind. Which of them really wait
// depends on the memory, as CUDA's "API synchronization behavior" lays down.
struct When {
  cudaStream_t stream;
  bool synchronous;
};
void copy(Context& context, device::Copy copy, When when);
void copy_between_peers(Context& context, const device::Copy& copy, int to_device, int from_device,
                        When when);
void fill(Context& context, const device::Fill& fill, When when);

// Kernels. `function` is a stub or a handle.
device::Launch make_launch(Context& context, const void* function, isa::Dim3 grid, isa::Dim3 block,
                           std::uint64_t dynamic_shared_bytes);
// From a pointer for each parameter, or else from a buffer that `extra` names.
void set_arguments(device::Launch& launch, void** arguments, void** extra);
void set_attributes(device::Launch& launch, const cudaLaunchAttribute* attributes, unsigned count);
void describe_parameter(Context& context, const void* function, std::size_t index,
                        std::size_t* offset, std::size_t* bytes);
void launch(Context& context, device::Launch launch, cudaStream_t stream);
void call_on_host(Context& context, std::function<void()> action, cudaStream_t stream);
cudaFuncAttributes function_attributes(Context& context, const void* function);
cudaFuncCache checked_cache_config(int preference);
void set_function_attribute(Context& context, const void* function, int attribute, int value);
int blocks_per_sm(Context& context, const void* function, int threads,
                  std::size_t dynamic_shared_bytes);

// Graphs.
Graph& graph_at(Context& context, cudaGraph_t graph);
Graph& graph_holding(Context& context, cudaGraphNode_t node);
void destroy_graph(Context& context, cudaGraph_t graph);
cudaGraphExec_t instantiate(Context& context, cudaGraph_t graph, std::uint64_t flags);
void launch_graph(Context& context, cudaGraphExec_t executable, cudaStream_t stream);

// Devices. Attributes and limits have the same numbers in both APIs.
int device_attribute(const gpu::Limits& limits, int attribute, int device);
cudaDeviceProp device_properties(const gpu::Limits& limits, int device);
std::size_t get_limit(Context& context, int limit);
void set_limit(Context& context, int limit, std::size_t value);
device::RuntimeFacts runtime_facts(Context& context);

}  // namespace simtlm::cuda
