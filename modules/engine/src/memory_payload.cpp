#include "simtlm/engine/memory_payload.hpp"

namespace simtlm::engine {

template class Initiator<MemoryPayload>;
template class Target<MemoryPayload>;

}  // namespace simtlm::engine
