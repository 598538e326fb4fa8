#pragma once

#include <vector>

#include "simtlm/engine/partition.hpp"

namespace simtlm::noc {

// Packets on their way, sorted by time and then by source. One source's packets differ in time, so
// the order does not depend on that of delivery. Most belong near the back.
class ArrivalQueue {
 public:
  std::size_t size() const { return packets_.size() - 1 - first_; }
  // The time of the packet at this place, which may be one past the last: then it is kNever.
  Time time(unsigned place = 0) const { return packets_[first_ + place].time; }
  const engine::Message& front() const { return packets_[first_]; }
  const engine::Message& pop() { return packets_[first_++]; }
  void clear() { *this = {}; }

  // True if it goes to the front.
  bool insert(const engine::Message& packet) {
    if (first_ > kSlack && first_ > size()) {
      packets_.erase(packets_.begin(), packets_.begin() + first_);
      first_ = 0;
    }
    packets_.push_back({kNever});
    engine::Message* const front = &packets_[first_];
    engine::Message* place = &packets_.back() - 1;
    const Time time = packet.time;
    for (; place != front && place[-1].time > time; --place) *place = place[-1];
    for (; place != front && place[-1].time == time && place[-1].source > packet.source; --place) {
      *place = place[-1];
    }
    *place = packet;
    return place == front;
  }

 private:
  static constexpr std::size_t kSlack = 16;  // popped packets that are not worth removing yet

  std::vector<engine::Message> packets_{{kNever}};  // ends with a sentinel
  std::size_t first_ = 0;
};

}  // namespace simtlm::noc
