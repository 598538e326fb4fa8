#pragma once

#include <functional>
#include <memory>

#include "simtlm/engine/partition.hpp"

namespace simtlm::noc {

// Holds the packets that wait for one output, and chooses the next. It must keep each source's
// packets in order.
class Arbiter {
 public:
  static constexpr const char* kKind = "arbiter";
  using Factory = std::function<std::unique_ptr<Arbiter>(unsigned sources)>;

  virtual ~Arbiter() = default;
  // Packets come in order of arrival, and then of source.
  virtual void add(const engine::Message& packet) = 0;
  // Only while it holds a packet.
  virtual engine::Message grant() = 0;
  // In place of add() and grant(), for a packet that has no rival.
  virtual void grant_unopposed(unsigned /*source*/) {}
  // The payload that would be granted next, as a hint for prefetching. Only while it holds one.
  virtual const void* peek() = 0;
  // Forgets whose turn it is.
  virtual void rewind() {}
};

}  // namespace simtlm::noc
