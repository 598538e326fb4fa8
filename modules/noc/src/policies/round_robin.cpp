// Grants the first source, after the one granted last, that has a packet waiting.
#include "catalogue.hpp"
#include "simtlm/base/bits.hpp"
#include "simtlm/base/list_pool.hpp"
#include "simtlm/noc/arbiter.hpp"

namespace simtlm::noc {
namespace {

class RoundRobin final : public Arbiter {
 public:
  // There is always a word for the source after the last.
  explicit RoundRobin(unsigned sources) : queues_(sources), asking_(sources / 64 + 1) {}

  void add(const engine::Message& packet) override {
    packets_.push(queues_[packet.source], packet);
    asking_[packet.source / 64] |= bit(packet.source % 64);
  }

  engine::Message grant() override {
    const unsigned source = next_source();
    const engine::Message packet = packets_.pop(queues_[source]);
    if (queues_[source].empty()) asking_[source / 64] &= ~bit(source % 64);
    turn_ = source + 1;
    return packet;
  }

  void grant_unopposed(unsigned source) override { turn_ = source + 1; }
  const void* peek() override { return packets_.front(queues_[next_source()]).payload; }
  void rewind() override { turn_ = 0; }

 private:
  unsigned next_source() const {
    unsigned word = turn_ / 64;
    std::uint64_t asking = asking_[word] & ~(bit(turn_ % 64) - 1);
    while (asking == 0) {
      if (++word == asking_.size()) word = 0;
      asking = asking_[word];
    }
    return word * 64 + lowest_bit(asking);
  }

  ListPool<engine::Message> packets_;
  std::vector<ListPool<engine::Message>::List> queues_;
  std::vector<std::uint64_t> asking_;  // one bit for each source
  unsigned turn_ = 0;
};

}  // namespace

void register_round_robin(engine::Registry& registry) {
  registry.add_policy<Arbiter>(
      "round_robin", [](unsigned sources) { return std::make_unique<RoundRobin>(sources); });
}

}  // namespace simtlm::noc
