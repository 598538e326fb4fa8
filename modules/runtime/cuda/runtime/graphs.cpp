// Graphs as wholes, and their edges.
#include <algorithm>

#include "runtime/api.hpp"

namespace {

// CUDA's convention for lists: without an array, only count; otherwise fill it, and clear the rest.
void hand_out(const std::vector<Node*>& nodes, cudaGraphNode_t* array, size_t* count) {
  const size_t room = array != nullptr ? given(count) : 0;
  for (size_t n = 0; n < room; ++n) {
    array[n] = n < nodes.size() ? handle_of<cudaGraphNode_t>(*nodes[n]) : nullptr;
  }
  given(count) = array != nullptr ? std::min(room, nodes.size()) : nodes.size();
}

cudaError_t list_nodes(cudaGraph_t graph, bool only_roots, cudaGraphNode_t* array, size_t* count) {
  return call([&](Context& context) {
    std::vector<Node*> nodes;
    for (Node& node : graph_at(context, graph).nodes()) {
      if (!only_roots || node.after.empty()) nodes.push_back(&node);
    }
    hand_out(nodes, array, count);
  });
}

}  // namespace

cudaError_t cudaGraphCreate(cudaGraph_t* graph, unsigned flags) {
  return call([&](Context& context) {
    require(graph != nullptr && flags == 0);
    *graph = handle_of<cudaGraph_t>(context.graphs.add({}));
  });
}

cudaError_t cudaGraphDestroy(cudaGraph_t graph) {
  return call([&](Context& context) { destroy_graph(context, graph); });
}

cudaError_t cudaGraphClone(cudaGraph_t* clone, cudaGraph_t graph) {
  return call([&](Context& context) {
    require(clone != nullptr);
    *clone = handle_of<cudaGraph_t>(context.graphs.add(graph_at(context, graph).clone()));
  });
}

cudaError_t cudaGraphNodeFindInClone(cudaGraphNode_t* node, cudaGraphNode_t original,
                                     cudaGraph_t clone) {
  return call([&](Context& context) {
    given(node) = handle_of<cudaGraphNode_t>(graph_at(context, clone).clone_of(original));
  });
}

cudaError_t cudaGraphGetNodes(cudaGraph_t graph, cudaGraphNode_t* nodes, size_t* count) {
  return list_nodes(graph, false, nodes, count);
}

cudaError_t cudaGraphGetRootNodes(cudaGraph_t graph, cudaGraphNode_t* nodes, size_t* count) {
  return list_nodes(graph, true, nodes, count);
}

cudaError_t cudaGraphNodeGetType(cudaGraphNode_t node, cudaGraphNodeType* type) {
  return call([&](Context& context) { given(type) = graph_holding(context, node).at(node).type; });
}

cudaError_t cudaGraphDestroyNode(cudaGraphNode_t node) {
  return call([&](Context& context) {
    Graph& graph = graph_holding(context, node);
    require(!context.streams.is_capturing_into(graph), cudaErrorIllegalState);
    graph.remove(graph.at(node));
  });
}

cudaError_t cudaGraphInstantiate(cudaGraphExec_t* executable, cudaGraph_t graph,
                                 unsigned long long flags) {
  return call([&](Context& context) {
    require(executable != nullptr);
    *executable = instantiate(context, graph, flags);
  });
}

cudaError_t cudaGraphInstantiateWithFlags(cudaGraphExec_t* executable, cudaGraph_t graph,
                                          unsigned long long flags) {
  return cudaGraphInstantiate(executable, graph, flags);
}

cudaError_t cudaGraphExecGetFlags(cudaGraphExec_t executable, unsigned long long* flags) {
  return call([&](Context& context) {
    given(flags) = context.executables.at(executable, cudaErrorInvalidValue).flags;
  });
}

cudaError_t cudaGraphExecUpdate(cudaGraphExec_t executable, cudaGraph_t graph,
                                cudaGraphExecUpdateResultInfo* outcome) {
  return call([&](Context& context) {
    Graph& updated = context.executables.at(executable, cudaErrorInvalidValue).graph;
    given(outcome) = {};
    outcome->result = updated.update_from(graph_at(context, graph));
    require(outcome->result == cudaGraphExecUpdateSuccess, cudaErrorGraphExecUpdateFailure);
  });
}

cudaError_t cudaGraphExecDestroy(cudaGraphExec_t executable) {
  return call(
      [&](Context& context) { context.executables.remove(executable, cudaErrorInvalidValue); });
}

#if CUDART_VERSION >= 13000

namespace {

// Every edge is an ordinary one, whose data is all zero.
void hand_out_edges(cudaGraphEdgeData* edges, size_t count) {
  if (edges != nullptr) std::fill_n(edges, count, cudaGraphEdgeData{});
}

cudaError_t change_edges(cudaGraph_t handle, const cudaGraphNode_t* from, const cudaGraphNode_t* to,
                         const cudaGraphEdgeData* edges, size_t count, bool add) {
  return call([&](Context& context) {
    Graph& graph = graph_at(context, handle);
    for (size_t n = 0; n < count; ++n) {
      if (edges != nullptr && edges[n].type != 0) unsupported("a programmatic dependency");
      Node* earlier = &graph.at((&given(from))[n]);
      std::vector<Node*>& after = graph.at((&given(to))[n]).after;
      const auto edge = std::find(after.begin(), after.end(), earlier);
      require(add == (edge == after.end()) && from[n] != to[n]);
      add ? after.insert(edge, earlier) : after.erase(edge);
    }
  });
}

}  // namespace

cudaError_t cudaGraphAddDependencies(cudaGraph_t graph, const cudaGraphNode_t* from,
                                     const cudaGraphNode_t* to, const cudaGraphEdgeData* edges,
                                     size_t count) {
  return change_edges(graph, from, to, edges, count, true);
}

cudaError_t cudaGraphRemoveDependencies(cudaGraph_t graph, const cudaGraphNode_t* from,
                                        const cudaGraphNode_t* to, const cudaGraphEdgeData* edges,
                                        size_t count) {
  return change_edges(graph, from, to, edges, count, false);
}

cudaError_t cudaGraphGetEdges(cudaGraph_t graph, cudaGraphNode_t* from, cudaGraphNode_t* to,
                              cudaGraphEdgeData* edges, size_t* count) {
  return call([&](Context& context) {
    require((from == nullptr) == (to == nullptr));
    std::vector<Node*> sources;
    std::vector<Node*> targets;
    for (Node& node : graph_at(context, graph).nodes()) {
      sources.insert(sources.end(), node.after.begin(), node.after.end());
      targets.resize(sources.size(), &node);
    }
    size_t room = from != nullptr ? given(count) : 0;
    hand_out_edges(edges, room);
    hand_out(sources, from, &room);
    hand_out(targets, to, count);
  });
}

cudaError_t cudaGraphNodeGetDependencies(cudaGraphNode_t node, cudaGraphNode_t* nodes,
                                         cudaGraphEdgeData* edges, size_t* count) {
  return call([&](Context& context) {
    hand_out(graph_holding(context, node).at(node).after, nodes, count);
    hand_out_edges(edges, nodes != nullptr ? *count : 0);
  });
}

cudaError_t cudaGraphNodeGetDependentNodes(cudaGraphNode_t node, cudaGraphNode_t* nodes,
                                           cudaGraphEdgeData* edges, size_t* count) {
  return call([&](Context& context) {
    Graph& graph = graph_holding(context, node);
    hand_out(graph.dependents_of(graph.at(node)), nodes, count);
    hand_out_edges(edges, nodes != nullptr ? *count : 0);
  });
}

#endif
