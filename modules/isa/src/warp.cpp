#include "simtlm/isa/warp.hpp"

#include <fmt/core.h>

#include "operations/meetings.hpp"
#include "simtlm/isa/thread_block.hpp"

namespace simtlm::isa {
namespace {

std::string text_of(const Dim3& point) {
  return fmt::format("({},{},{})", point.x, point.y, point.z);
}

std::string describe_barrier(const Barriers& barriers, unsigned warp) {
  unsigned id = 0;
  while (id + 1 < Barriers::kCount && (barriers.at(id).waiting & bit(warp)) == 0) ++id;
  return fmt::format("waits at barrier {} for {} more threads", id,
                     barriers.missing_warps(id) * kWarpSize);
}

std::string describe_paths(const Paths& paths, const Program& program) {
  std::string text = "has threads that wait for each other";
  const char* separator = ":";
  for (const Paths::Path& path : paths.waiting()) {
    text += fmt::format("{} lanes {:#010x} at a {}, at {}", separator, path.lanes,
                        path.wait == Paths::Wait::barrier ? "barrier" : ".sync operation",
                        program.place_of(path.pc).text());
    separator = ";";
  }
  return text;
}

}  // namespace

void Warp::start(ThreadBlock& block, unsigned index, std::byte* registers, std::byte* local) {
  const Launch& launch = block.launch();
  const std::uint32_t threads = launch.block_threads() - index * kWarpSize;
  ops_ = launch.program().ops.data();
  register_offsets_ = launch.program().register_offsets.data();
  frame_ = Frame(registers, launch.constant_bank());
  *frame_.out<LaneMask>({Operand::registers, 0}) = kAllLanes;
  state_ = State::running;
  index_ = index;
  paths_.start(threads >= kWarpSize ? kAllLanes : bit(threads) - 1);
  block_ = &block;
  local_ = local;
  copy_groups_.in_flight.clear();
}

Effects Warp::settle(Step& step) {
  step.released = 0;
  if (paths_.live() == 0) {
    state_ = State::exited;
    return leave_barriers(*this, step);
  }
  Effects effects = 0;
  if (!paths_.waiting().empty()) {
    complete_collectives(*this);
    if (paths_.waiting_for(Paths::Wait::whole_warp) == paths_.live()) paths_.wake(paths_.live());
    effects = reach_barrier(*this, step);
  }
  // A barrier that this warp completed has already set it going.
  if (state_ == State::running && paths_.active() == 0 && !paths_.resume()) state_ = State::stuck;
  return effects;
}

Effects Warp::fail(Fault::Kind kind, unsigned lane, const std::string& what) {
  state_ = State::faulted;
  if (block_->first_fault()) return 0;
  const Launch& launch = block_->launch();
  const Dim3 thread = launch.config().block.point(index_ * kWarpSize + lane);
  Place source = launch.program().source_of(pc());
  source.file.erase(0, source.file.rfind('/') + 1);  // its folder differs from host to host
  const std::string from = source.line == 0 ? "" : ", from " + source.text();
  block_->first_fault() = Fault{
      kind, fmt::format("{}{}: thread {} of block {} in kernel {} {}",
                        launch.program().place_of(pc()).text(), from, text_of(thread),
                        text_of(block_->position()), launch.program().demangled_name(), what)};
  return 0;
}

Fault Warp::fault() const { return block_->first_fault().value_or(Fault{}); }

std::string Warp::describe() const {
  const Program& program = block_->launch().program();
  const std::string who = fmt::format("warp {} of block {} ", index_, text_of(block_->position()));
  const std::string where = ", at " + program.place_of(pc()).text();
  switch (state_) {
    case State::running:
      return who + "is running" + where;
    case State::at_barrier:
      return who + describe_barrier(block_->barriers(), index_) + where;
    case State::awaits_copies:
      return who + "waits for its copies" + where;
    case State::system_call:
      return who + "waits for a system call" + where;
    case State::stuck:
      return who + describe_paths(paths_, program);
    case State::faulted:
      return who + "has faulted" + where;
    case State::exited:
      break;
  }
  return who + "has exited";
}

}  // namespace simtlm::isa
