// A block that stands on a link, passes every call on unchanged, and shows each payload to a probe.
#pragma once

#include "simtlm/engine/port.hpp"

namespace simtlm::power {

// A Probe names its Payload, and has completed(), for a request that its target answered at once,
// and answered(), for a payload on its way back.
template <typename Probe>
class Monitor final : public engine::Block {
 public:
  Monitor(const sc_core::sc_module_name& name, const engine::BlockContext& context)
      : Block(name, context), relay_(*this, stage()), in_(*this, stage()), out_(*this, stage()) {
    in_.socket().bind(relay_);
    out_.socket.bind(relay_);
    stage().on_settle([this](Time) {
      relay_.tally.flush();
      return false;
    });
  }

  void reset() override { relay_.probe = {}; }

 private:
  using Payload = typename Probe::Payload;
  using Protocol = engine::Protocol<Payload>;
  using TargetPort = engine::TargetPort<Payload>;

  // All that a transaction touches, in one pair of lines of the host's cache.
  struct alignas(128) Relay final : tlm::tlm_fw_transport_if<Protocol>,
                                    tlm::tlm_bw_transport_if<Protocol> {
    Relay(Monitor& monitor, engine::Stage& stage) : owner(monitor), tally(stage) {}

    tlm::tlm_sync_enum nb_transport_fw(Payload& payload, tlm::tlm_phase& phase,
                                       sc_core::sc_time& delay) override {
      if (phase != tlm::BEGIN_REQ) return target->nb_transport_fw(payload, phase, delay);
      const tlm::tlm_sync_enum status = target->nb_transport_fw(payload, phase, delay);
      if (status != tlm::TLM_COMPLETED) return status;
      return tally.has_room_for(payload.launch) ? complete(payload) : flush_and_complete(payload);
    }
    tlm::tlm_sync_enum complete(const Payload& payload) {
      probe.completed(payload, tally);
      return tlm::TLM_COMPLETED;
    }
    // Apart, so that the common path has no registers to save.
    [[gnu::noinline]] tlm::tlm_sync_enum flush_and_complete(const Payload& payload) {
      tally.make_room_for(payload.launch);
      return complete(payload);
    }
    tlm::tlm_sync_enum nb_transport_bw(Payload& payload, tlm::tlm_phase& phase,
                                       sc_core::sc_time& delay) override {
      if (phase == tlm::BEGIN_RESP) {
        if (!tally.has_room_for(payload.launch)) tally.make_room_for(payload.launch);
        probe.answered(payload, tally);
      }
      return initiator->nb_transport_bw(payload, phase, delay);
    }
    void b_transport(Payload& payload, sc_core::sc_time& delay) override {
      owner.out_.socket->b_transport(payload, delay);
    }
    unsigned transport_dbg(Payload& payload) override {
      return owner.out_.socket->transport_dbg(payload);
    }
    bool get_direct_mem_ptr(Payload& payload, tlm::tlm_dmi& dmi) override {
      return owner.out_.socket->get_direct_mem_ptr(payload, dmi);
    }
    void invalidate_direct_mem_ptr(sc_dt::uint64 first, sc_dt::uint64 last) override {
      owner.in_.socket()->invalidate_direct_mem_ptr(first, last);
    }

    // What the sockets are bound to, as the one interface that transactions use.
    tlm::tlm_fw_nonblocking_transport_if<Payload>* target = nullptr;
    tlm::tlm_bw_nonblocking_transport_if<Payload>* initiator = nullptr;
    Monitor& owner;
    Probe probe;
    typename Probe::Counts tally;
  };

  class In final : public TargetPort {
   public:
    In(engine::Block& block, engine::Stage& stage) : TargetPort(block, stage, "in") {}
    typename TargetPort::Socket& socket() override { return socket_; }

   private:
    typename TargetPort::Socket socket_{"in"};
  };

  struct Out final : engine::Port {
    Out(engine::Block& block, engine::Stage& stage) : Port(block, stage, "out") {}
    void bind_socket(Port& target) override {
      socket.bind(dynamic_cast<TargetPort&>(target).socket());
    }

    tlm::tlm_initiator_socket<32, Protocol> socket{"out"};
  };

  void end_of_elaboration() override {
    relay_.target = out_.socket.operator->();
    relay_.initiator = in_.socket().operator->();
  }

  Relay relay_;
  In in_;
  Out out_;
};

}  // namespace simtlm::power
