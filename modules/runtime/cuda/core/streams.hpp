// Streams and events. Work that is given to a stream goes to the device, or into a graph while
// the stream is being captured.
#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <thread>
#include <vector>

#include "core/graph.hpp"
#include "core/handles.hpp"
#include "simtlm/device/device.hpp"

namespace simtlm::cuda {

struct Objects;

struct Capture {
  std::uint64_t id = 0;
  Graph* graph = nullptr;
  cudaStream_t origin = nullptr;
  bool spoilt = false;
};

struct Stream {
  device::Device* device = nullptr;
  device::Stream* queue = nullptr;
  std::uint64_t id = 0;
  std::shared_ptr<Capture> capture;
  std::vector<Node*> frontier;  // what the next captured node depends on

  unsigned flags() const { return queue->blocking ? cudaStreamDefault : cudaStreamNonBlocking; }
};

struct Event {
  device::Device* device = nullptr;
  unsigned flags = 0;
  device::Ticket ticket;  // null until it is recorded
  std::weak_ptr<Capture> capture;
  std::vector<Node*> frontier;

  void set(device::Ticket recorded) {
    ticket = std::move(recorded);
    capture.reset();
  }
};

// As one device sees them. A null stream is its legacy default stream, and other handles may be
// any device's.
class Streams {
 public:
  static constexpr int kLeastPriority = 0;
  static constexpr int kGreatestPriority = -5;

  Streams(device::Device& device, Objects& objects);

  cudaStream_t create(unsigned flags, int priority);
  void destroy(cudaStream_t handle);
  Stream& at(cudaStream_t handle);
  Stream& uncaptured(cudaStream_t handle);  // for work that cannot be captured

  void enqueue(cudaStream_t handle, device::Work work);
  device::Ticket launch(cudaStream_t handle, const Graph& graph, const device::Ticket& after);
  void synchronize(cudaStream_t handle);
  void query(cudaStream_t handle);  // fails with cudaErrorNotReady
  void synchronize_device();

  cudaEvent_t create_event(unsigned flags);
  void destroy_event(cudaEvent_t handle) { events_.remove(handle); }
  Event& event(cudaEvent_t handle) const { return events_.at(handle); }
  // `external`: in a capture, it becomes a node and not a dependency.
  void record(cudaEvent_t event, cudaStream_t handle, bool external);
  void wait(cudaStream_t handle, cudaEvent_t event, bool external);
  void synchronize_event(cudaEvent_t handle);
  void query_event(cudaEvent_t handle);
  float milliseconds_between(cudaEvent_t start, cudaEvent_t end);

  void begin_capture(cudaStream_t handle);
  cudaGraph_t end_capture(cudaStream_t handle);
  cudaStreamCaptureStatus capture_status(cudaStream_t handle);
  bool is_capturing_into(const Graph& graph) const;

 private:
  // Checks that work may be given to the stream.
  Stream& for_work(cudaStream_t handle);
  const device::Ticket& uncaptured_ticket(cudaEvent_t handle) const;
  void refuse_during_capture(bool only_blocking, cudaError_t status);
  static void capture(Stream& stream, Node node);

  device::Device& device_;
  Handles<Graph>& graphs_;
  Stream legacy_;
  Handles<Stream>& streams_;
  std::map<std::thread::id, cudaStream_t> per_thread_;
  Handles<Event>& events_;
  std::uint64_t& last_id_;
};

}  // namespace simtlm::cuda
