// Machine instructions have up to three sources, negate them freely, and name the halves of a
// 64-bit value as registers. So many PTX instructions are only a part of the one that reads them.
#include <algorithm>

#include "fusion.hpp"
#include "passes/definitions.hpp"
#include "passes/passes.hpp"
#include "recipes.hpp"

namespace simtlm::lower {
namespace {

constexpr std::size_t kMostFeeders = 4;
constexpr std::size_t kMostInputs = 3;

bool is_sum(Shape shape) { return shape == Shape::add || shape == Shape::subtract; }
bool is_bitwise(Shape shape) { return shape == Shape::bit_and || shape == Shape::bit_logic; }
bool is_logic(Shape shape) {
  return shape == Shape::predicate_and || shape == Shape::predicate_or ||
         shape == Shape::predicate_xor;
}

std::size_t count_of(const Instruction& instruction, Value::Kind kind) {
  return std::count_if(instruction.sources.begin(), instruction.sources.end(),
                       [&](const Value& source) { return source.kind == kind; });
}

// Whether one machine instruction has room for the operands of both.
bool fit_together(const Instruction& producer, const Instruction& consumer) {
  const auto both = [&](Value::Kind kind) {
    return count_of(producer, kind) + count_of(consumer, kind);
  };
  return both(Value::Kind::reg) - 1 + both(Value::Kind::constant) <= kMostInputs &&
         both(Value::Kind::constant) <= 1;
}

class Absorber {
 public:
  Absorber(const Definitions& definitions, const Builder& builder)
      : definitions_(definitions), builder_(builder), architecture_(builder.architecture()) {}

  void rewrite(Instruction& consumer) const {
    if (consumer.shape == Shape::move ||
        (consumer.op.compute == nullptr && consumer.shape != Shape::access)) {
      return;
    }
    for (std::size_t index = 0, count = consumer.sources.size(); index < count; ++index) {
      const Instruction* producer = definitions_.of(consumer.sources[index]);
      if (producer == nullptr || producer->op.compute == nullptr || producer->is_wrapped() ||
          producer->feeders.size() + consumer.feeders.size() >= kMostFeeders) {
        continue;
      }
      const bool free = is_free(*producer, consumer, index);
      if (!free) {
        if (!definitions_.is_only_use(consumer.sources[index])) continue;
        std::optional<std::vector<Cost>> costs = joint_costs(*producer, consumer, index);
        if (!costs) continue;
        consumer.costs = std::move(*costs);
      }
      feed(consumer, index, *producer, free);
    }
  }

 private:
  std::optional<std::uint64_t> second_literal(const Instruction& instruction) const {
    return builder_.literal_of(instruction.sources[1]);
  }

  // What an operand can express, so that each reader may repeat it.
  bool is_free(const Instruction& producer, const Instruction& consumer, std::size_t index) const {
    constexpr std::uint64_t kHalf = 32;
    const auto is_operand_only = [](const Feeder& feeder) { return feeder.is_free; };
    if (!std::all_of(producer.feeders.begin(), producer.feeders.end(), is_operand_only)) {
      return false;
    }
    switch (producer.shape) {
      case Shape::alias:
      case Shape::widen_unsigned:
      case Shape::predicate_not:
        return true;
      case Shape::negate:
        return is_sum(consumer.shape);
      case Shape::bit_not:
        return is_bitwise(consumer.shape);
      case Shape::shift_right:
        return producer.sources[0].width == Width::wide && second_literal(producer) == kHalf;
      case Shape::shift_left:  // as in LDS R0, [R1.X4]
        return architecture_ >= kTuring && architecture_ < kHopper && index == 0 &&
               consumer.shape == Shape::access && consumer.space == Space::shared &&
               second_literal(producer).value_or(0) - 2 <= 2;
      default:
        return false;
    }
  }

  // Nothing if no one instruction does the work of both.
  std::optional<std::vector<Cost>> joint_costs(const Instruction& producer,
                                               const Instruction& consumer,
                                               std::size_t index) const {
    const Shape inner = producer.shape;
    const Shape outer = consumer.shape;
    const bool narrow = producer.results[0].width == Width::narrow;
    const bool by_literal = producer.sources.size() > 1 && second_literal(producer);
    if (architecture_ >= kMaxwell && outer == Shape::compare && is_bitwise(inner) && narrow &&
        index == 0 && second_literal(consumer) == 0U && consumer.costs.size() == 1) {
      return producer.costs;  // LOP3 says whether its result is zero
    }
    if (!fit_together(producer, consumer)) return std::nullopt;
    if (is_logic(outer) && (is_logic(inner) || inner == Shape::compare)) return producer.costs;
    if (outer == Shape::subtract && inner == Shape::multiply) return producer.costs;
    if (outer == Shape::subtract && inner == Shape::shift_left && by_literal) return consumer.costs;
    if (architecture_ < kMaxwell) return std::nullopt;
    if (is_bitwise(outer) && is_bitwise(inner)) return consumer.costs;                   // LOP3
    const bool adds_three = is_sum(outer) && is_sum(inner);                              // IADD3
    const bool adds_upper = is_sum(outer) && inner == Shape::shift_right && by_literal;  // LEA.HI
    if (narrow && (adds_three || adds_upper)) return std::vector<Cost>(1, Cost{Unit::integer});
    return std::nullopt;
  }

  const Definitions& definitions_;
  const Builder& builder_;
  unsigned architecture_;
};

}  // namespace

void absorb(Function& function, const Builder& builder) {
  Definitions definitions(function);
  const Absorber absorber(definitions, builder);
  definitions.walk([&](Instruction& instruction) { absorber.rewrite(instruction); });
}

}  // namespace simtlm::lower
