// The monitor alone, between the standard's own convenience sockets.
#include "simtlm/power/link_monitor.hpp"

#include <gmock/gmock.h>
#include <tlm_utils/simple_initiator_socket.h>
#include <tlm_utils/simple_target_socket.h>

#include <array>

namespace simtlm::power {
namespace {

using sc_core::SC_NS;
using sc_core::sc_time;
using Payload = tlm::tlm_generic_payload;

constexpr unsigned kWidth = 64;

struct Prototype : sc_core::sc_module {
  explicit Prototype(const sc_core::sc_module_name& name) : sc_module(name) {
    cpu.bind(monitor.in);
    monitor.out.bind(memory);
    cpu.register_nb_transport_bw(this, &Prototype::backward);
    cpu.register_invalidate_direct_mem_ptr(this, &Prototype::invalidate);
    memory.register_b_transport(this, &Prototype::blocking);
    memory.register_nb_transport_fw(this, &Prototype::forward);
    memory.register_transport_dbg(this, &Prototype::debug);
    memory.register_get_direct_mem_ptr(this, &Prototype::grant);
    payload.set_data_ptr(bytes.data());
    payload.set_data_length(bytes.size());
  }

  void blocking(Payload& request, sc_time& delay) {
    delay += sc_time(7, SC_NS);
    request.set_response_status(tlm::TLM_OK_RESPONSE);
  }
  tlm::tlm_sync_enum forward(Payload&, tlm::tlm_phase& phase, sc_time& delay) {
    if (phase == tlm::END_RESP) return tlm::TLM_COMPLETED;
    phase = tlm::END_REQ;
    delay += sc_time(2, SC_NS);
    return tlm::TLM_UPDATED;
  }
  tlm::tlm_sync_enum backward(Payload&, tlm::tlm_phase& phase, sc_time& delay) {
    heard = {phase, delay};
    return tlm::TLM_ACCEPTED;
  }
  unsigned debug(Payload& request) { return request.get_data_length(); }
  bool grant(Payload& request, tlm::tlm_dmi& dmi) {
    dmi.set_dmi_ptr(bytes.data());
    return request.is_read();
  }
  void invalidate(sc_dt::uint64 first, sc_dt::uint64 last) { invalidated = {first, last}; }

  tlm_utils::simple_initiator_socket<Prototype, kWidth> cpu{"cpu"};
  LinkMonitor<kWidth> monitor{"monitor", {100e-12, 10e-12, 0.5}};
  tlm_utils::simple_target_socket<Prototype, kWidth> memory{"memory"};
  std::array<unsigned char, 16> bytes{};
  Payload payload;
  std::pair<tlm::tlm_phase, sc_time> heard;
  std::pair<sc_dt::uint64, sc_dt::uint64> invalidated;
};

class LinkMonitorTest : public testing::Test {
 protected:
  LinkMonitorTest() { sc_core::sc_start(sc_time(10, SC_NS)); }
  const LinkCounts& counts() const { return top_.monitor.counts(); }

  Prototype top_{"top"};
  sc_time delay_{1, SC_NS};
};

TEST_F(LinkMonitorTest, CountsAndPricesBlockingCallsAndAddsNoDelay) {
  top_.payload.set_read();
  top_.cpu->b_transport(top_.payload, delay_);
  EXPECT_EQ(delay_, sc_time(8, SC_NS));
  EXPECT_TRUE(top_.payload.is_response_ok());

  std::array<unsigned char, 4> enables = {TLM_BYTE_ENABLED};
  top_.payload.set_write();
  top_.payload.set_byte_enable_ptr(enables.data());
  top_.payload.set_byte_enable_length(enables.size());
  top_.cpu->b_transport(top_.payload, delay_);
  top_.payload.set_command(tlm::TLM_IGNORE_COMMAND);
  top_.cpu->b_transport(top_.payload, delay_);

  EXPECT_THAT(counts(), testing::FieldsAre(1, 1, 16, 4, 0));
  EXPECT_DOUBLE_EQ(top_.monitor.joules(), 2 * 100e-12 + 20 * 10e-12 + 0.5 * 10e-9);
}

TEST_F(LinkMonitorTest, CountsFourPhasesOnce) {
  top_.payload.set_write();
  tlm::tlm_phase phase = tlm::BEGIN_REQ;
  EXPECT_EQ(top_.cpu->nb_transport_fw(top_.payload, phase, delay_), tlm::TLM_UPDATED);
  EXPECT_EQ(phase, tlm::END_REQ);
  phase = tlm::BEGIN_RESP;
  EXPECT_EQ(top_.memory->nb_transport_bw(top_.payload, phase, delay_), tlm::TLM_ACCEPTED);
  EXPECT_THAT(top_.heard, testing::Pair(tlm::BEGIN_RESP, sc_time(3, SC_NS)));
  phase = tlm::END_RESP;
  EXPECT_EQ(top_.cpu->nb_transport_fw(top_.payload, phase, delay_), tlm::TLM_COMPLETED);
  EXPECT_THAT(counts(), testing::FieldsAre(0, 1, 0, 16, 0));
}

TEST_F(LinkMonitorTest, PassesDebugAndDmiWithoutCountingBytes) {
  top_.payload.set_write();
  tlm::tlm_dmi dmi;
  EXPECT_EQ(top_.cpu->transport_dbg(top_.payload), 16);
  EXPECT_FALSE(top_.cpu->get_direct_mem_ptr(top_.payload, dmi));
  top_.payload.set_read();
  EXPECT_TRUE(top_.cpu->get_direct_mem_ptr(top_.payload, dmi));
  EXPECT_EQ(dmi.get_dmi_ptr(), top_.bytes.data());
  top_.memory->invalidate_direct_mem_ptr(3, 9);
  EXPECT_THAT(top_.invalidated, testing::Pair(3, 9));
  EXPECT_THAT(counts(), testing::FieldsAre(0, 0, 0, 0, 1));
}

}  // namespace
}  // namespace simtlm::power
