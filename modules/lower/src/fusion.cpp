#include "fusion.hpp"

#include "simtlm/isa/thread_block.hpp"

namespace simtlm::lower {

void feed(Instruction& consumer, std::size_t index, const Instruction& producer, bool is_free) {
  const std::uint32_t first_source = consumer.sources.size();
  const std::uint32_t first_scratch = consumer.feeders.size();
  const auto renumbered = [&](Value value) {
    if (value.kind == Value::Kind::scratch) value.index += first_scratch;
    return value;
  };
  std::vector<Feeder> feeders = producer.feeders;
  Feeder& own = feeders.emplace_back(Feeder{producer.op.compute, producer.op.mode, producer.results,
                                            0, std::uint32_t(producer.sources.size()), is_free});
  const Value wanted = consumer.sources[index];
  const Value scratch = {Value::Kind::scratch, wanted.width, std::uint32_t(feeders.size() - 1)};
  for (Value& result : own.results) result = result == wanted ? scratch : Value::sink(result.width);
  for (Feeder& feeder : feeders) {
    feeder.first_source += first_source;
    for (Value& result : feeder.results) result = renumbered(result);
  }
  consumer.sources[index] = renumbered(scratch);
  for (const Value& source : producer.sources) consumer.sources.push_back(renumbered(source));
  consumer.feeders.insert(consumer.feeders.begin(), feeders.begin(), feeders.end());
}

isa::Effects run_fused(isa::Warp& warp, const isa::MicroOp& op, isa::Step& step,
                       isa::LaneMask lanes) {
  const auto& program = static_cast<const FusedProgram&>(warp.block().launch().program());
  const FusedProgram::Part* part = &program.parts[op.offset];
  for (; !part->last; ++part) part->op.compute(part->op, warp.frame(), lanes);
  if (part->op.compute == nullptr) return part->op.perform(warp, part->op, step, lanes);
  part->op.compute(part->op, warp.frame(), lanes);
  warp.paths().advance();
  return 0;
}

}  // namespace simtlm::lower
