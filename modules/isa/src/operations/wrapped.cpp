#include "simtlm/isa/operations.hpp"
#include "simtlm/isa/thread_block.hpp"

namespace simtlm::isa {
namespace {

// The handler finds its sources on the host's stack, which stands in for the constant bank.
template <typename Word>
void compute_signed(const WrappedHandler& handler, const MicroOp& op, const Frame& frame,
                    LaneMask lanes) {
  constexpr Word kSign = Word{1} << (8 * sizeof(Word) - 1);
  alignas(64) std::array<Lanes<Word>, WrappedHandler::kMostSources> sources;
  std::array<Operand, 1 + WrappedHandler::kMostSources> operands = {op.operands[0]};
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

Effects run_wrapped(Warp& warp, const MicroOp& op, Step& /*step*/, LaneMask lanes) {
  const WrappedHandler& handler = warp.block().launch().program().wrapped_handlers[op.offset];
  using Logic = WrappedHandler::Logic;
  const Frame& frame = warp.frame();
  // Read first, since the result may share its register.
  const LaneMask other = handler.logic != Logic::none ? *frame.in<LaneMask>(op.operands[3]) : 0;
  if (!handler.changes_signs()) {
    handler.compute(op, frame, lanes);
  } else if (handler.wide) {
    compute_signed<std::uint64_t>(handler, op, frame, lanes);
  } else {
    compute_signed<std::uint32_t>(handler, op, frame, lanes);
  }
  if (handler.logic == Logic::conjunction) *frame.out<LaneMask>(op.operands[0]) &= other | ~lanes;
  if (handler.logic == Logic::disjunction) *frame.out<LaneMask>(op.operands[0]) |= other & lanes;
  warp.paths().advance();
  return 0;
}

}  // namespace simtlm::isa
