// A grid and the work that its threads queue: its streams and events, and when all has finished.
#pragma once

#include <array>
#include <list>
#include <map>

#include "nested/status.hpp"
#include "timeline.hpp"

namespace simtlm::device {

// All of it is for control points. A bad handle throws Status.
class Family {
 public:
  static constexpr std::uint64_t kBlockStream = 0;
  static constexpr std::uint64_t kLegacyStream = 1;
  static constexpr std::uint64_t kThreadStream = 2;
  static constexpr std::uint64_t kTailStream = 3;
  static constexpr std::uint64_t kFireAndForget = 4;

  using Block = std::array<std::uint32_t, 3>;
  using Thread = std::pair<Block, std::uint32_t>;
  // A stream's handle, and who names it.
  struct StreamUse {
    std::uint64_t handle;
    Thread thread;
  };

  // `done` is called once the grid and all its work have finished. It may destroy this.
  Family(Timeline& timeline, unsigned gpu, std::function<void()> done)
      : timeline_(timeline), gpu_(gpu), done_(std::move(done)) {}

  // Handles come from the caller, so that no two grids have the same.
  void add_stream(std::uint64_t handle) { streams_[{handle, {}}]; }
  void add_event(std::uint64_t handle) { events_[handle]; }
  void remove_stream(std::uint64_t handle);
  void remove_event(std::uint64_t handle);
  void record(std::uint64_t event, const StreamUse& stream);
  void wait(const StreamUse& stream, std::uint64_t event);

  void check(const StreamUse& stream);
  void queue(Starter work, const StreamUse& stream);
  void grid_ended();

 private:
  Ticket& last_in(const StreamUse& stream);
  Ticket& event_at(std::uint64_t handle);
  Ticket add(Starter work, const Ticket& after);
  void one_ended();

  Timeline& timeline_;
  unsigned gpu_;
  std::function<void()> done_;
  std::uint64_t unfinished_ = 1;  // the grid itself, and its work apart from waiting tails
  std::map<std::pair<std::uint64_t, Thread>, Ticket> streams_;
  std::map<std::uint64_t, Ticket> events_;
  std::list<Starter> tails_;
};

}  // namespace simtlm::device
