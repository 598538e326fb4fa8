// Loads, stores, atomics, fences and conversions of addresses.
#include <algorithm>

#include "simtlm/isa/atomics.hpp"
#include "translate/opcodes.hpp"

namespace simtlm::lower {
namespace {

using isa::AccessKind;
using ptx::Type;
using Caching = isa::GlobalAccess::Caching;
namespace effect = isa::effect;

// How an access is ordered among those of other threads.
struct Semantics {
  bool strong = false;
  bool within_block = false;
  bool acquires = false;
  bool releases = false;

  isa::Effects fence(isa::Effects wide) const { return within_block ? effect::kBlockFence : wide; }
};

Semantics take_semantics(Translator& t) {
  enum : std::uint8_t { kWeak, kVolatile, kRelaxed, kAcquire, kRelease, kBoth };
  const unsigned kind =
      t.modifiers()
          .take_one({"weak", "volatile", "relaxed", "acquire", "release", "acq_rel"})
          .value_or(kWeak);
  t.modifiers().take("mmio");
  return {kind != kWeak, t.modifiers().take_one({"cta", "gpu", "sys"}) == 0U,
          kind == kAcquire || kind == kBoth, kind == kRelease || kind == kBoth};
}

// So that one part of an access cannot overwrite what a later one reads.
void copy_overwritten_sources(Translator& t, std::vector<Instruction>& parts) {
  std::vector<std::uint32_t> written;
  for (Instruction& part : parts) {
    for (Value& source : part.sources) {
      if (!source.is_register() || std::count(written.begin(), written.end(), source.index) == 0) {
        continue;
      }
      const Value copy = t.temporary(source.width);
      t.emit_always(t.builder().move(copy, source));
      source = copy;
    }
    for (const Value& result : part.results) {
      if (result.is_register()) written.push_back(result.index);
    }
  }
}

void emit_ordered(Translator& t, std::vector<Instruction> parts, const Semantics& semantics) {
  copy_overwritten_sources(t, parts);
  if (semantics.releases) emit_fence(t, semantics.fence(effect::kRelease));
  for (Instruction& part : parts) {
    if (semantics.strong) part.order |= order::kSequenced;
    t.emit(std::move(part));
  }
  if (semantics.acquires) emit_fence(t, semantics.fence(effect::kAcquire));
}

unsigned take_vector(Translator& t) {
  const std::optional<unsigned> vector = t.modifiers().take_one({"v2", "v4", "v8"});
  return vector ? 2U << *vector : 1;
}

// What a load and a store have in common.
struct Transfer {
  Address address;
  std::vector<Value> values;
  Semantics semantics;
  isa::MemoryMode mode{};
};

// A kernel's parameters are in the constant space, and those of calls in local memory.
Address parameter_address(Translator& t, const ptx::Operand& operand) {
  const bool named = !operand.elements.empty() && !t.register_of(operand.elements[0]);
  return t.address(operand, named                  ? Space::generic
                            : t.syntax().is_kernel ? Space::constant
                                                   : Space::local);
}

// Narrow elements may sit in wide registers.
std::vector<Value> take_values(Translator& t, const ptx::Operand& operand, unsigned count,
                               Type type, bool loads) {
  if (type == Type::b128) return t.halves(operand, loads);
  const std::vector<const ptx::Operand*> elements = t.elements(operand, count);
  const bool widened =
      width_of(type) == Width::narrow &&
      std::all_of(elements.begin(), elements.end(), [&](const ptx::Operand* element) {
        const std::optional<Value> reg = t.register_of(*element);
        return reg && reg->width == Width::wide;
      });
  return t.values(operand, count, widened ? Type::b64 : type, loads);
}

Transfer take_transfer(Translator& t, AccessKind kind) {
  const bool loads = kind == AccessKind::load;
  t.need_operands(2, t.modifiers().take("L2::cache_hint") ? 3 : 2);
  take_cache_hints(t);
  Transfer transfer;
  transfer.semantics = take_semantics(t);
  const Type type = t.need_type();
  const unsigned count = take_vector(t);
  if (type == Type::pred || type > Type::f64) t.fail("cannot move that type");
  if (count * bytes_of(type) > 2 * isa::kMaxLaneBytes || (type == Type::b128 && count > 1)) {
    t.fail("cannot move so long a vector");
  }
  transfer.values = take_values(t, t.operand(loads ? 0 : 1), count, type, loads);
  transfer.mode = memory_mode(kind, std::min(bytes_of(type), 8U));
  transfer.mode.sign_extends = is_signed(type);

  const ptx::Operand& address = t.operand(loads ? 1 : 0);
  const bool parameter =
      t.modifiers().take_one({"param", "param::entry", "param::func"}).has_value();
  transfer.address = parameter ? parameter_address(t, address) : t.address(address, take_space(t));
  transfer.mode.untimed = parameter && transfer.address.space == Space::local;
  const bool uncached = t.modifiers().take_one({"cg", "cv"}).has_value();
  if (uncached || transfer.semantics.strong) transfer.mode.caching = unsigned(Caching::home_only);
  return transfer;
}

// One access, or two for 32 bytes.
std::vector<Instruction> accesses_of(const Transfer& transfer) {
  const auto& [space, base, offset] = transfer.address;
  const std::vector<Value>& values = transfer.values;
  const unsigned bytes = transfer.mode.element_bytes;
  const unsigned together = std::min<unsigned>(values.size(), isa::kMaxLaneBytes / bytes);
  std::vector<Instruction> parts;
  for (unsigned i = 0; i < values.size(); i += together) {
    parts.push_back(Builder::access(space, transfer.mode, base, offset + i * bytes,
                                    {values.begin() + i, values.begin() + i + together}));
  }
  return parts;
}

Value window(const Translator& t, Space space, bool negated) {
  return t.literal(negated ? 0 - isa::window_of(space) : isa::window_of(space), Width::wide);
}

Space need_space(Translator& t) {
  if (t.modifiers().take_one({"param", "param::entry"})) return Space::constant;
  const Space space = take_space(t);
  if (space == Space::generic) t.fail("needs a state space");
  return space;
}

}  // namespace

Space take_space(Translator& t) {
  if (t.modifiers().take("shared::cta")) return Space::shared;
  return static_cast<Space>(t.modifiers()
                                .take_one({"global", "shared", "local", "const"})
                                .value_or(static_cast<unsigned>(Space::generic)));
}

// They change no result, and the caches have no policies for them to choose among.
void take_cache_hints(Translator& t) {
  t.modifiers().ignore({"ca", "cs", "lu", "wb", "wt", "L1::evict_normal", "L1::evict_unchanged",
                        "L1::evict_first", "L1::evict_last", "L1::no_allocate", "L2::evict_normal",
                        "L2::evict_first", "L2::evict_last", "L2::64B", "L2::128B", "L2::256B"});
}

void emit_fence(Translator& t, isa::Effects effects) {
  t.emit(Builder::perform(isa::fence, Unit::memory, order::kFence)).op.mode = effects;
}

void translate_load(Translator& t) {
  const bool read_only = t.modifiers().take("nc") || t.instruction().opcode == "ldu";
  Transfer load = take_transfer(t, AccessKind::load);
  if (read_only && load.mode.caching == 0) load.mode.caching = unsigned(Caching::read_only);
  const auto& [space, base, offset] = load.address;
  const std::vector<Value>& results = load.values;

  if (space == Space::constant && !base.is_register()) {
    // Each element can then become an operand.
    for (std::size_t i = 0; i < results.size(); ++i) {
      t.emit(Builder::access(space, load.mode, base, offset + i * load.mode.element_bytes,
                             {results[i]}));
    }
    return;
  }
  std::vector<Instruction> parts = accesses_of(load);
  for (Instruction& part : parts) {
    part.polls = load.mode.caching == unsigned(Caching::home_only);
    // No store changes such data, which is as good as being in the constant space.
    if (read_only) part.order = order::kPure;
  }
  emit_ordered(t, std::move(parts), load.semantics);
}

void translate_store(Translator& t) {
  const Transfer store = take_transfer(t, AccessKind::store);
  if (store.address.space == Space::constant)
    t.fail("cannot write constants or a kernel's parameters");
  emit_ordered(t, accesses_of(store), store.semantics);
}

void translate_atomic(Translator& t) {
  const Modifiers::Words operations = {"cas", "exch", "add", "inc", "dec",
                                       "min", "max",  "and", "or",  "xor"};
  const bool returns = t.instruction().opcode == "atom";
  const unsigned operation = t.need_one(operations);
  const bool compares = operation == 0;
  const unsigned first_value = returns ? 2 : 1;
  t.need_operands(first_value + (compares ? 2 : 1) +
                  (t.modifiers().take("L2::cache_hint") ? 1 : 0));
  t.modifiers().take("noftz");
  Semantics semantics = take_semantics(t);
  semantics.strong = true;
  const Type type = t.need_type();
  if (type == Type::b128) t.refuse("is not supported: simtlm does not model 128-bit atomics");
  const unsigned count = take_vector(t);
  const auto [space, base, offset] = t.address(t.operand(first_value - 1), take_space(t));
  const AtomicFunction function =
      isa::atomic_function(operations.begin()[operation], type,
                           space == Space::shared ? ptx::Space::shared : ptx::Space::global);
  if (function == nullptr || space == Space::constant || (count > 1 && type < Type::f16)) {
    t.fail("is not an atomic operation of PTX");
  }
  const bool shared = space == Space::shared;
  if (!(shared ? t.context().options.shared_atomics : t.context().options.global_atomics)) {
    t.refuse(std::string("needs atomics in ") + (shared ? "shared" : "global") +
             " memory, which this platform lacks");
  }

  isa::MemoryMode mode =
      memory_mode(returns ? AccessKind::atomic : AccessKind::reduction, bytes_of(type));
  mode.caching = unsigned(Caching::home_only);
  mode.atomic = t.builder().atomic_number(function);
  // A vector is atomic only element by element.
  const std::vector<Value> values = t.values(t.operand(first_value), count, type, false);
  std::vector<Instruction> parts;
  for (unsigned i = 0; i < count; ++i) {
    std::vector<Value> sources = {values[i]};
    if (compares) sources.push_back(t.source(t.operand(first_value + 1), type));
    Instruction& part = parts.emplace_back(
        Builder::access(space, mode, base, offset + i * bytes_of(type), std::move(sources)));
    if (returns) part.results = {t.result(*t.elements(t.operand(0), count)[i], type)};
    part.polls = returns;
  }
  emit_ordered(t, std::move(parts), semantics);
}

void translate_fence(Translator& t) {
  t.need_operands(0);
  if (t.modifiers().take("proxy")) {
    if (t.need_one({"alias", "async"}) == 1) take_space(t);
    return emit_fence(t, effect::kRelease | effect::kAcquire);
  }
  constexpr std::array kDirections = {effect::kAcquire, effect::kRelease,
                                      effect::kAcquire | effect::kRelease};
  t.modifiers().take_one({"sc", "acq_rel"});
  const unsigned direction = t.modifiers().take_one({"acquire", "release"}).value_or(2);
  const bool within_block = t.need_one({"cta", "gl", "gpu", "sys"}) == 0;
  emit_fence(t, within_block ? effect::kBlockFence : kDirections[direction]);
}

// A hint takes an issue slot, and nothing more.
void translate_hint(Translator& t) {
  t.modifiers() = {};
  if (t.instruction().opcode == "createpolicy") {
    t.emit(t.builder().move(t.result(t.operand(0), Type::b64), t.literal(0, Width::wide)));
    return;
  }
  t.emit(Builder::perform(isa::fence, Unit::memory, order::kSequenced));
}

void translate_cvta(Translator& t) {
  t.need_operands(2);
  const bool to_space = t.modifiers().take("to");
  const Space space = need_space(t);
  if (t.need_one({"u64", "u32"}) != 0) t.refuse("is not supported: generic addresses have 64 bits");
  const Value source = t.source(t.operand(1), Type::u64);
  const Value result = t.result(t.operand(0), Type::u64);
  t.emit(space == Space::global
             ? t.builder().move(result, source)
             : t.builder().compute("add.s64", result, {source, window(t, space, to_space)}));
}

void translate_isspacep(Translator& t) {
  t.need_operands(2);
  const Space space = need_space(t);
  const bool global = space == Space::global;
  const Value distance = t.derive(
      "add.s64", Width::wide,
      {t.source(t.operand(1), Type::u64), window(t, global ? Space::shared : space, true)});
  // Global addresses are those outside all three windows.
  const Value size = t.literal(isa::kWindowBytes * (global ? 3 : 1), Width::wide);
  t.emit(t.builder().compute(global ? "setp.ge.u64" : "setp.lt.u64",
                             t.result(t.operand(0), Type::pred), {distance, size}));
}

}  // namespace simtlm::lower
