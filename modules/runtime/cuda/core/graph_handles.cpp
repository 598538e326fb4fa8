#include "core/context.hpp"

namespace simtlm::cuda {

Graph& graph_at(Context& context, cudaGraph_t graph) {
  return context.graphs.at(graph, cudaErrorInvalidValue);
}

Graph& graph_holding(Context& context, cudaGraphNode_t node) {
  Graph* holder = nullptr;
  context.graphs.for_each([&](Graph& graph) {
    if (holder == nullptr && graph.find(node) != nullptr) holder = &graph;
  });
  return given(holder);
}

void destroy_graph(Context& context, cudaGraph_t graph) {
  require(!context.streams.is_capturing_into(graph_at(context, graph)), cudaErrorIllegalState);
  context.graphs.remove(graph);
}

cudaGraphExec_t instantiate(Context& context, cudaGraph_t graph, std::uint64_t flags) {
  if ((flags & cudaGraphInstantiateFlagDeviceLaunch) != 0) {
    unsupported("launching a graph from a kernel");
  }
  const Graph& source = graph_at(context, graph);
  source.in_order();
  return handle_of<cudaGraphExec_t>(context.executables.add({source.clone(), flags, nullptr}));
}

void launch_graph(Context& context, cudaGraphExec_t executable, cudaStream_t stream) {
  Executable& launched = context.executables.at(executable, cudaErrorInvalidValue);
  launched.last_launch = context.streams.launch(stream, launched.graph, launched.last_launch);
}

}  // namespace simtlm::cuda
