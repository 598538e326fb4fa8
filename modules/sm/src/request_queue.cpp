#include "request_queue.hpp"

namespace simtlm::sm {

RequestQueue::RequestQueue(engine::Block& block, engine::Stage& stage, const std::string& port,
                           Client& client)
    : client_(client),
      drain_(stage,
             [this] {
               while (!waiting_.empty() && port_.ready()) {
                 if (waiting_.size() > 2) {
                   waiting_[2]->prefetch_header();
                   __builtin_prefetch(waiting_[1]->request);
                 }
                 transmit(*waiting_.pop());
               }
             }),
      port_(
          block, stage, port,
          [this](engine::MemoryPayload& response) {
            receive(response);
            return engine::Reply::accepted;
          },
          [this, &stage] { drain_.wake_at(stage.now()); }) {}

void RequestQueue::transmit(engine::MemoryPayload& request) {
  request.time = client_.depart(request);
  if (port_.send(request)) receive(request);
}

void RequestQueue::receive(engine::MemoryPayload& response) {
  client_.arrive(response);
  pool_.give_back(response);
}

const engine::MemoryPayload* RequestQueue::next_event() {
  engine::MemoryPayload& event = make(engine::MemoryPayload::Kind::invalidate, 0, 0, 0);
  port_.debug(event);
  pool_.give_back(event);
  return event.sectors != 0 ? &event : nullptr;
}

void RequestQueue::reset() {
  waiting_.clear();
  pool_.reclaim_all();
}

}  // namespace simtlm::sm
