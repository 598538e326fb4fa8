#include "core/context.hpp"

namespace simtlm::cuda {

void Objects::forget(device::Device& device) {
  const unsigned gpu = device.gpu();
  streams.remove_if([&](const Stream& stream) { return stream.device == &device; });
  events.remove_if([&](const Event& event) { return event.device == &device; });
  pools.remove_if([&](const MemoryPool& pool) { return pool.gpu == gpu; });
  for (auto address = being_freed.begin(); address != being_freed.end();) {
    address = device.memory().find(*address)->gpu == gpu ? being_freed.erase(address)
                                                         : std::next(address);
  }

  // A graph cannot outlive its kernels, nor a capture its graph.
  streams.for_each([&](Stream& stream) {
    if (!stream.capture || !stream.capture->graph->launches_on(gpu)) return;
    stream.capture.reset();
    stream.frontier.clear();
  });
  graphs.remove_if([&](const Graph& graph) { return graph.launches_on(gpu); });
  executables.remove_if([&](const Executable& made) { return made.graph.launches_on(gpu); });
}

}  // namespace simtlm::cuda
