#pragma once

#include <map>
#include <memory>
#include <string>
#include <systemc>
#include <vector>

#include "simtlm/engine/engine.hpp"

namespace simtlm::engine {

class Port;

// What a block is built from. Only `engine` and `clock` outlive its constructor.
struct BlockContext {
  Engine& engine;
  const Registry& registry;
  const BlockType& type;
  const Parameters& parameters;
  const Clock& clock;
  std::string name;  // in the platform, such as "l1"
  unsigned index = 0;
  unsigned instances = 1;                       // across the platform
  std::map<std::string, unsigned> widths = {};  // the sockets of each port that has many
  // For each socket of the port `in`: the outermost block that holds its requester, such as a GPC,
  // numbered from 0 in order of appearance.
  std::vector<unsigned> origins = {};
};

// A module of the GPU. It runs on worker threads, so once built it touches nothing of the SystemC
// kernel, and reaches other blocks only through its ports.
class Block : public sc_core::sc_module {
 public:
  Block(const sc_core::sc_module_name& name, const BlockContext& context);

  // Back to the state after construction. Payloads in flight are forgotten, here and everywhere.
  virtual void reset() {}
  // A kernel starts on an idle GPU, on an edge of every clock: rewind arbiters and refresh, so that
  // its cycles do not depend on when it was launched.
  virtual void restart_phase() {}
  // Its clock has a new period from now on, with work in flight. It must rescale the spans that it
  // keeps as times, and ask again for a wake-up that has to fall on a numbered edge. A link that
  // gets shorter must not let a message overtake an earlier one.
  virtual void retime(const Retiming&) {}
  // For a deadlock's report: what it holds and what it waits for. Empty if it is idle.
  virtual std::string describe_wait() const { return {}; }

  Port& port(const std::string& name, unsigned index = 0) { return *ports_.at(name).at(index); }

 protected:
  Stage& stage() const { return stage_; }
  const Clock& clock() const { return clock_; }
  Time now() const { return stage_.now(); }

  // For blocks that span partitions, during construction.
  static Stage& add_stage(const BlockContext& context);
  void connect(const Stage& from, const Stage& to, Time least_latency);
  void connect_to_control(Time least_latency);

 private:
  friend class Engine;
  friend class Port;

  Engine& engine_;
  Stage& stage_;
  const Clock& clock_;
  std::map<std::string, std::vector<Port*>> ports_;
};

template <typename T>
std::unique_ptr<Block> make_block(const sc_core::sc_module_name& name,
                                  const BlockContext& context) {
  return std::make_unique<T>(name, context);
}

}  // namespace simtlm::engine
