// Each kind of node is described once, and can then be added, or set in a graph or an executable.
#include "runtime/api.hpp"

namespace {

Node checked_node(Context& context, device::Work work) {
  context.device.validate(work);
  return node_of(std::move(work));
}

Node kernel_node(Context& context, const cudaKernelNodeParams* parameters) {
  return checked_node(context, launch_of(context, given(parameters)));
}

Node copy_node(Context& context, const cudaMemcpy3DParms* parameters) {
  return checked_node(context, copy_of(context, given(parameters)));
}

Node plain_copy_node(Context& context, void* to, const void* from, size_t bytes,
                     cudaMemcpyKind kind) {
  return checked_node(context, plain_copy(context, to, from, bytes, kind));
}

Node fill_node(Context& context, const cudaMemsetParams* parameters) {
  const cudaMemsetParams& fill = given(parameters);
  return checked_node(context, device::Fill{{device::address_of(fill.dst), fill.pitch},
                                            {fill.width * fill.elementSize, fill.height},
                                            fill.value,
                                            fill.elementSize});
}

Node host_node(Context& /*context*/, const cudaHostNodeParams* parameters) {
  return node_of(device::Callback{HostCall{&given(given(parameters).fn), parameters->userData}});
}

Node empty_node(Context& /*context*/) { return {}; }

Node child_node(Context& context, cudaGraph_t graph) { return node_of(graph_at(context, graph)); }

Node checked_event_node(Context& context, cudaGraphNodeType type, cudaEvent_t event) {
  context.streams.event(event);
  return node_of(type, event);
}

struct Position {
  cudaGraphNode_t* node;
  cudaGraph_t graph;
  const cudaGraphNode_t* after;
  size_t count;
};

template <typename Describe, typename... Arguments>
cudaError_t add(Position position, Describe describe, Arguments... arguments) {
  return call([&](Context& context) {
    require(position.node != nullptr);
    Graph& graph = graph_at(context, position.graph);
    std::vector<Node*> after;
    for (size_t n = 0; n < position.count; ++n)
      after.push_back(&graph.at((&given(position.after))[n]));
    *position.node = handle_of<cudaGraphNode_t>(graph.add(describe(context, arguments...), after));
  });
}

Node& node_at(Context& context, cudaGraphNode_t node) {
  return graph_holding(context, node).at(node);
}

Node& instance_of(Context& context, cudaGraphExec_t executable, cudaGraphNode_t node) {
  return context.executables.at(executable, cudaErrorInvalidValue).graph.clone_of(node);
}

template <typename Describe, typename... Arguments>
cudaError_t set(cudaGraphNode_t node, Describe describe, Arguments... arguments) {
  return call(
      [&](Context& context) { node_at(context, node).take_over(describe(context, arguments...)); });
}

template <typename Describe, typename... Arguments>
cudaError_t set_in(cudaGraphExec_t executable, cudaGraphNode_t node, Describe describe,
                   Arguments... arguments) {
  return call([&](Context& context) {
    instance_of(context, executable, node).take_over(describe(context, arguments...));
  });
}

cudaPitchedPtr box_of(const device::Strided& at, const device::Extent& extent) {
  const size_t pitch = std::max(at.row_pitch, extent.row_bytes);
  const size_t rows = extent.slices > 1 && pitch != 0 ? at.slice_pitch / pitch : extent.rows;
  return {pointer_to(at.address), pitch, extent.row_bytes, rows};
}

}  // namespace

cudaError_t cudaGraphAddKernelNode(cudaGraphNode_t* node, cudaGraph_t graph,
                                   const cudaGraphNode_t* after, size_t count,
                                   const cudaKernelNodeParams* parameters) {
  return add({node, graph, after, count}, kernel_node, parameters);
}

cudaError_t cudaGraphKernelNodeSetParams(cudaGraphNode_t node,
                                         const cudaKernelNodeParams* parameters) {
  return set(node, kernel_node, parameters);
}

cudaError_t cudaGraphExecKernelNodeSetParams(cudaGraphExec_t executable, cudaGraphNode_t node,
                                             const cudaKernelNodeParams* parameters) {
  return set_in(executable, node, kernel_node, parameters);
}

cudaError_t cudaGraphKernelNodeGetParams(cudaGraphNode_t handle, cudaKernelNodeParams* parameters) {
  return call([&](Context& context) {
    Node& node = node_at(context, handle);
    device::Launch& launch = given(std::get_if<device::Launch>(&node.work));
    node.arguments.clear();
    for (const isa::Parameter& parameter : launch.kernel->program->parameters) {
      node.arguments.push_back(launch.parameters.data() + parameter.offset);
    }
    Function& function = context.code.function_of(*launch.kernel);
    given(parameters) = {function.stub != nullptr ? const_cast<void*>(function.stub) : &function,
                         {launch.grid.x, launch.grid.y, launch.grid.z},
                         {launch.block.x, launch.block.y, launch.block.z},
                         static_cast<unsigned>(launch.dynamic_shared_bytes),
                         node.arguments.data(),
                         nullptr};
  });
}

cudaError_t cudaGraphAddMemcpyNode(cudaGraphNode_t* node, cudaGraph_t graph,
                                   const cudaGraphNode_t* after, size_t count,
                                   const cudaMemcpy3DParms* parameters) {
  return add({node, graph, after, count}, copy_node, parameters);
}

cudaError_t cudaGraphMemcpyNodeSetParams(cudaGraphNode_t node,
                                         const cudaMemcpy3DParms* parameters) {
  return set(node, copy_node, parameters);
}

cudaError_t cudaGraphExecMemcpyNodeSetParams(cudaGraphExec_t executable, cudaGraphNode_t node,
                                             const cudaMemcpy3DParms* parameters) {
  return set_in(executable, node, copy_node, parameters);
}

cudaError_t cudaGraphMemcpyNodeGetParams(cudaGraphNode_t node, cudaMemcpy3DParms* parameters) {
  return call([&](Context& context) {
    const device::Copy& copy = given(std::get_if<device::Copy>(&node_at(context, node).work));
    given(parameters) = {};
    parameters->srcPtr = box_of(copy.from, copy.extent);
    parameters->dstPtr = box_of(copy.to, copy.extent);
    parameters->extent = {copy.extent.row_bytes, copy.extent.rows, copy.extent.slices};
    parameters->kind = cudaMemcpyDefault;
  });
}

cudaError_t cudaGraphAddMemcpyNode1D(cudaGraphNode_t* node, cudaGraph_t graph,
                                     const cudaGraphNode_t* after, size_t count, void* to,
                                     const void* from, size_t bytes, cudaMemcpyKind kind) {
  return add({node, graph, after, count}, plain_copy_node, to, from, bytes, kind);
}

cudaError_t cudaGraphMemcpyNodeSetParams1D(cudaGraphNode_t node, void* to, const void* from,
                                           size_t bytes, cudaMemcpyKind kind) {
  return set(node, plain_copy_node, to, from, bytes, kind);
}

cudaError_t cudaGraphExecMemcpyNodeSetParams1D(cudaGraphExec_t executable, cudaGraphNode_t node,
                                               void* to, const void* from, size_t bytes,
                                               cudaMemcpyKind kind) {
  return set_in(executable, node, plain_copy_node, to, from, bytes, kind);
}

cudaError_t cudaGraphAddMemsetNode(cudaGraphNode_t* node, cudaGraph_t graph,
                                   const cudaGraphNode_t* after, size_t count,
                                   const cudaMemsetParams* parameters) {
  return add({node, graph, after, count}, fill_node, parameters);
}

cudaError_t cudaGraphMemsetNodeSetParams(cudaGraphNode_t node, const cudaMemsetParams* parameters) {
  return set(node, fill_node, parameters);
}

cudaError_t cudaGraphExecMemsetNodeSetParams(cudaGraphExec_t executable, cudaGraphNode_t node,
                                             const cudaMemsetParams* parameters) {
  return set_in(executable, node, fill_node, parameters);
}

cudaError_t cudaGraphMemsetNodeGetParams(cudaGraphNode_t node, cudaMemsetParams* parameters) {
  return call([&](Context& context) {
    const device::Fill& fill = given(std::get_if<device::Fill>(&node_at(context, node).work));
    given(parameters) = {pointer_to(fill.to.address),
                         fill.to.row_pitch,
                         fill.value,
                         fill.value_bytes,
                         fill.extent.row_bytes / fill.value_bytes,
                         fill.extent.rows};
  });
}

cudaError_t cudaGraphAddHostNode(cudaGraphNode_t* node, cudaGraph_t graph,
                                 const cudaGraphNode_t* after, size_t count,
                                 const cudaHostNodeParams* parameters) {
  return add({node, graph, after, count}, host_node, parameters);
}

cudaError_t cudaGraphHostNodeSetParams(cudaGraphNode_t node, const cudaHostNodeParams* parameters) {
  return set(node, host_node, parameters);
}

cudaError_t cudaGraphExecHostNodeSetParams(cudaGraphExec_t executable, cudaGraphNode_t node,
                                           const cudaHostNodeParams* parameters) {
  return set_in(executable, node, host_node, parameters);
}

cudaError_t cudaGraphHostNodeGetParams(cudaGraphNode_t node, cudaHostNodeParams* parameters) {
  return call([&](Context& context) {
    const auto& callback = given(std::get_if<device::Callback>(&node_at(context, node).work));
    const HostCall& host = given(callback.action.target<HostCall>());
    given(parameters) = {host.function, host.data};
  });
}

cudaError_t cudaGraphAddEmptyNode(cudaGraphNode_t* node, cudaGraph_t graph,
                                  const cudaGraphNode_t* after, size_t count) {
  return add({node, graph, after, count}, empty_node);
}

cudaError_t cudaGraphAddChildGraphNode(cudaGraphNode_t* node, cudaGraph_t graph,
                                       const cudaGraphNode_t* after, size_t count,
                                       cudaGraph_t child) {
  return add({node, graph, after, count}, child_node, child);
}

cudaError_t cudaGraphAddEventRecordNode(cudaGraphNode_t* node, cudaGraph_t graph,
                                        const cudaGraphNode_t* after, size_t count,
                                        cudaEvent_t event) {
  return add({node, graph, after, count}, checked_event_node, cudaGraphNodeTypeEventRecord, event);
}

cudaError_t cudaGraphAddEventWaitNode(cudaGraphNode_t* node, cudaGraph_t graph,
                                      const cudaGraphNode_t* after, size_t count,
                                      cudaEvent_t event) {
  return add({node, graph, after, count}, checked_event_node, cudaGraphNodeTypeWaitEvent, event);
}

cudaError_t cudaGraphNodeSetEnabled(cudaGraphExec_t executable, cudaGraphNode_t node,
                                    unsigned enabled) {
  return call(
      [&](Context& context) { instance_of(context, executable, node).enabled = enabled != 0; });
}

cudaError_t cudaGraphNodeGetEnabled(cudaGraphExec_t executable, cudaGraphNode_t node,
                                    unsigned* enabled) {
  return call(
      [&](Context& context) { given(enabled) = instance_of(context, executable, node).enabled; });
}
