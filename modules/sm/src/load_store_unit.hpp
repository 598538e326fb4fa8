// Turns warps' memory operations into requests, and their responses into register writes.
#pragma once

#include <array>
#include <optional>
#include <vector>

#include "access_log.hpp"
#include "line_data.hpp"
#include "request_queue.hpp"
#include "simtlm/sm/global_rules.hpp"
#include "simtlm/sm/protocols.hpp"
#include "warp_context.hpp"

namespace simtlm::sm {

class LoadStoreUnit final : RequestQueue::Client {
 public:
  // These may be called from within execute().
  class Listener {
   public:
    virtual ~Listener() = default;
    virtual void load_done(WarpContext& warp) = 0;
    virtual void global_access_done(engine::LaunchSlot launch) = 0;
    virtual void queue_has_room(unsigned scheduler) = 0;
  };

  static constexpr isa::Effects kEffects = isa::effect::kShared | isa::effect::kExchange |
                                           isa::effect::kLocal | isa::effect::kConstant |
                                           isa::effect::kGlobal;

  LoadStoreUnit(engine::Block& block, engine::Stage& stage, const engine::BlockContext& context,
                Listener& listener);

  // Where a warp is to describe its next global access.
  isa::GlobalAccess* next_access() { return described_; }

  // Times what the operation did, and marks its results in the warp's scoreboard. `counted` is
  // null without a profile.
  void execute(WarpContext& warp, const isa::MicroOp& op, isa::Effects effects,
               const isa::Step& step, isa::OpTally* counted);
  // When the scheduler may issue another memory operation; kNever until queue_has_room.
  Cycle free_for(unsigned scheduler) const;

  void invalidate_l1(engine::LaunchSlot launch) { invalidate(data_, launch); }
  // Invalidates every cache, and takes `carveout` bytes from the L1 for shared memory.
  void begin_kernel(engine::LaunchSlot launch, std::uint32_t carveout);

  const engine::MemoryPayload* next_l1_event() { return data_.next_event(); }
  const AccessLog& log() const { return log_; }
  Cycle latest_response() const { return latest_response_; }
  bool has_stores(engine::LaunchSlot launch) const { return stores_[launch] != 0; }
  std::size_t unanswered() const {
    return data_.unanswered() + constants_.unanswered() + (textures_ ? textures_->unanswered() : 0);
  }
  void reset();

 private:
  // One warp instruction, until its last response.
  struct alignas(128) Access {
    WarpContext* waiter;  // null unless it loads
    const isa::MicroOp* op;
    // Only where the warp needs it to finish. It is large, so plain loads and stores give it up.
    isa::GlobalAccess* global;
    Cycle done;
    std::uint64_t ticket;
    std::uint16_t unanswered;
    std::uint16_t unsent;
    std::uint8_t scheduler;
    engine::LaunchSlot launch;
    bool is_global : 1;
    bool writes : 1;  // to global memory
    bool queued : 1;  // it counts against its scheduler's share of the queue
    LoadTarget target;
  };

  struct Share {
    unsigned queued = 0;  // accesses that wait for a full cache
    Cycle drained = 0;    // when its latest operation leaves the pipeline
  };

  Cycle use_shared_memory(const WarpContext& warp, const isa::OnChipAccess* access, Cycle now,
                          isa::OpTally* counted);
  void send_global(Access& access, const WarpContext& warp, isa::OpTally* counted);
  void describe(engine::MemoryPayload& request, const Access& access, const WarpContext& warp,
                const isa::Allocation& allocation) const;
  void wait_for_addresses(unsigned lines);
  void send_local(Access& access, const WarpContext& warp, const isa::OnChipAccess& local,
                  isa::OpTally* counted);
  void send_constant(Access& access, const WarpContext& warp, const isa::OnChipAccess& constant,
                     isa::OpTally* counted);
  static void send(RequestQueue& queue, engine::MemoryPayload& request, Access& access);
  void invalidate(RequestQueue& queue, engine::LaunchSlot launch);
  Time depart(engine::MemoryPayload& request) override;
  void arrive(const engine::MemoryPayload& response) override;
  void finish(Access& access);

  engine::Stage& stage_;
  const engine::Clock& clock_;
  Listener& listener_;
  GlobalRules rules_;
  Cycle line_cycles_;
  unsigned address_lanes_;
  Cycle constant_cycles_;
  Cycle store_cycles_;
  Cycle texture_latency_;
  unsigned queue_depth_;
  unsigned sm_;
  unsigned warp_slots_;
  bool gives_origins_;
  std::uint32_t carveout_ = 0;
  Cycle pipeline_free_ = 0;  // shared memory and the caches take turns in it
  Cycle constants_free_ = 0;
  unsigned lanes_owed_ = 0;  // addresses that have not yet been paid for in whole cycles
  Cycle latest_response_ = 0;
  std::vector<Share> shares_;  // by scheduler
  engine::Pool<Access> accesses_;
  engine::Pool<isa::GlobalAccess> descriptions_;
  isa::GlobalAccess* described_;
  AccessLog log_;
  std::array<unsigned, engine::kLaunchSlots> stores_{};
  engine::Initiator<SharedPayload> shared_;
  RequestQueue data_;
  RequestQueue constants_;
  std::optional<RequestQueue> textures_;  // without it, texels come through the L1
};

}  // namespace simtlm::sm
