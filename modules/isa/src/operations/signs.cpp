#include "simtlm/isa/operations.hpp"
#include "simtlm/isa/thread_block.hpp"

namespace simtlm::isa {
namespace {

// The handler finds its sources on the host's stack, which stands in for the constant bank.
template <typename Word>
void compute_signed(const SignedHandler& handler, const MicroOp& op, const Frame& frame,
                    LaneMask lanes) {
  constexpr Word kSign = Word{1} << (8 * sizeof(Word) - 1);
  alignas(64) std::array<Lanes<Word>, SignedHandler::kMostSources> sources;
  std::array<Operand, 1 + SignedHandler::kMostSources> operands = {op.operands[0]};
  for (unsigned i = 0; i < handler.sources; ++i) {
    const Word* values = frame.in<Word>(op.operands[1 + i]);
    const Word kept = ~((handler.absolute >> i & 1) * kSign);
    const Word flipped = (handler.negated >> i & 1) * kSign;
    for (unsigned lane = 0; lane < kWarpSize; ++lane) {
      sources[i][lane] = (values[lane] & kept) ^ flipped;
    }
    operands[1 + i] = {Operand::constants, i * std::uint32_t{sizeof(Lanes<Word>)}};
  }
  MicroOp inner = op;
  inner.operands = operands.data();
  handler.compute(inner, Frame(frame.out<std::byte>({}), reinterpret_cast<std::byte*>(&sources)),
                  lanes);
}

}  // namespace

Effects apply_signs(Warp& warp, const MicroOp& op, Step& /*step*/, LaneMask lanes) {
  const SignedHandler& handler = warp.block().launch().program().signed_handlers[op.offset];
  (handler.wide ? compute_signed<std::uint64_t>
                : compute_signed<std::uint32_t>)(handler, op, warp.frame(), lanes);
  warp.paths().advance();
  return 0;
}

}  // namespace simtlm::isa
