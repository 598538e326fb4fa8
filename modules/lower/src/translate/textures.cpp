// Texture fetches, surface accesses and queries of both.
#include <algorithm>

#include "simtlm/isa/atomics.hpp"
#include "simtlm/isa/texture_operations.hpp"
#include "translate/opcodes.hpp"

namespace simtlm::lower {
namespace {

using isa::AccessKind;
using isa::SurfaceMode;
using isa::TextureMode;
using ptx::Type;
using Kind = ptx::Operand::Kind;
namespace place = isa::place;

struct Geometry {
  unsigned coordinates;
  bool layered;
  bool cube;
};

Geometry need_geometry(Translator& t) {
  constexpr std::array<Geometry, 7> kGeometries = {{{1, false, false},
                                                    {2, false, false},
                                                    {3, false, false},
                                                    {1, true, false},
                                                    {2, true, false},
                                                    {3, false, true},
                                                    {3, true, true}}};
  return kGeometries[t.need_one({"1d", "2d", "3d", "a1d", "a2d", "cube", "acube"})];
}

// A vector may have more elements than the geometry uses.
const ptx::Operand& element(const Translator& t, const ptx::Operand& vector, unsigned index) {
  if (vector.kind != Kind::vector && index == 0) return vector;
  if (vector.kind != Kind::vector || index >= vector.elements.size()) {
    t.fail(vector, "needs a longer vector here");
  }
  return vector.elements[index];
}

Value handle_in(Translator& t, const ptx::Operand& brackets, std::size_t parts) {
  if (brackets.kind == Kind::address && brackets.elements.size() == parts + 1) {
    t.refuse("is not supported: it names a .samplerref, and only objects are modelled");
  }
  if (brackets.kind != Kind::address || brackets.elements.size() != parts) {
    t.fail(brackets, parts == 1 ? "needs [object] here" : "needs [object, coordinates] here");
  }
  return t.source(brackets.elements[0], Type::u64);
}

// The first `count` sources of isa::place, with the handle, the layer and the point filled in.
std::vector<Value> take_place(Translator& t, const ptx::Operand& brackets, Geometry geometry,
                              Type type, unsigned count) {
  std::vector<Value> sources(count, t.literal(0));
  sources[place::kHandle] = handle_in(t, brackets, 2);
  const ptx::Operand& point = brackets.elements[1];
  unsigned next = 0;
  if (geometry.layered) sources[place::kLayer] = t.source(element(t, point, next++), Type::u32);
  for (unsigned axis = 0; axis < geometry.coordinates; ++axis) {
    sources[place::kPoint + axis] = t.source(element(t, point, next++), type);
  }
  return sources;
}

// The operands after the coordinates: the level or the gradients, and the offset.
void take_options(Translator& t, TextureMode mode, Geometry geometry, std::vector<Value>& sources) {
  std::size_t next = 2;
  const auto take_vector = [&](unsigned first, unsigned count, Type type) {
    const ptx::Operand& vector = t.operand(next++);
    for (unsigned n = 0; n < count; ++n) sources[first + n] = t.source(element(t, vector, n), type);
  };
  if (mode.detail == TextureMode::level) {
    take_vector(place::kDetail, 1, mode.integers ? Type::s32 : Type::f32);
  } else if (mode.detail == TextureMode::gradients) {
    if (mode.integers) t.refuse("is not supported: gradients with integer coordinates");
    take_vector(place::kDetail, geometry.coordinates, Type::f32);
    take_vector(place::kGradientY, geometry.coordinates, Type::f32);
  }
  const std::size_t count = t.instruction().operands.size();
  if (next < count && t.operand(next).kind == Kind::vector) {
    if (geometry.cube) t.fail(t.operand(next), "takes no offset");
    take_vector(place::kOffset, geometry.coordinates, Type::s32);
  }
  if (next + 1 == count) t.refuse("is not supported: simtlm does not model depth comparison");
  t.need_operands(next);
}

TextureMode take_texture_mode(Translator& t, Geometry geometry) {
  TextureMode mode{};
  mode.axes = geometry.cube ? 2 : geometry.coordinates;
  mode.cube = geometry.cube;
  mode.gathers = t.instruction().opcode == "tld4";
  if (mode.gathers) {
    mode.component = t.need_one({"r", "g", "b", "a"});
  } else {
    mode.detail = t.modifiers().take_one({"base", "level", "grad"}).value_or(TextureMode::base);
  }
  const unsigned type = t.need_one({"f16", "f16x2", "u32", "s32", "f32"});
  mode.result = type < 2 ? TextureMode::halves + type : unsigned{TextureMode::words};
  t.need_one({mode.result == TextureMode::packed_halves ? "v2" : "v4"});
  mode.integers = t.need_one({"f32", "s32"});
  if (mode.integers && (mode.cube || mode.gathers)) t.fail("needs floating-point coordinates");
  if (mode.gathers && mode.axes != 2) t.fail("needs two dimensions");
  return mode;
}

Instruction texture_op(isa::Performer performer, TextureMode mode, std::vector<Value> results,
                       std::vector<Value> sources) {
  const bool fetches = performer == isa::fetch_texels;
  Instruction instruction = Builder::perform(performer, fetches ? Unit::memory : Unit::integer,
                                             order::kPure, std::move(results), std::move(sources));
  instruction.op.mode = isa::pack(mode);
  if (fetches) instruction.shape = Shape::texel_fetch;
  return instruction;
}

void emit_fetch(Translator& t, TextureMode mode, const std::vector<Value>& results,
                const std::vector<Value>& sources) {
  if (mode.integers) {
    t.emit(texture_op(isa::fetch_texels, mode, results, sources));
    return;
  }
  const Value footprint = t.temporary(Width::narrow);
  t.emit(texture_op(isa::plan_texels, mode, {footprint}, sources));
  std::vector<Value> arrivals = {footprint};
  for (TextureMode tap = mode; tap.tap < mode.taps(); ++tap.tap) {
    arrivals.push_back(t.temporary(Width::predicate));
    t.emit(texture_op(isa::fetch_texels, tap, {arrivals.back()}, {footprint}));
  }
  t.emit(texture_op(isa::filter_texels, mode, results, arrivals));
}

// What suld, sust and sured have in common.
class SurfaceAccess {
 public:
  SurfaceAccess(Translator& t, const ptx::Operand& brackets) : t_(t) {
    const Geometry geometry = need_geometry(t);
    if (geometry.cube) t.fail("cannot address a cube");
    formatted_ = t.need_one({"b", "p"}) == 1;
    mode_.axes = geometry.coordinates;
    mode_.boundary = SurfaceMode::Boundary(t.need_one({"trap", "clamp", "zero"}));
    place_ = take_place(t, brackets, geometry, Type::s32, place::kOffset);
  }

  bool formatted() const { return formatted_; }
  bool may_skip() const {
    return mode_.boundary == SurfaceMode::zero || mode_.formats != SurfaceMode::all;
  }
  Value handle() const { return place_[place::kHandle]; }

  Value locate(unsigned bytes, SurfaceMode::Formats formats = SurfaceMode::all) {
    mode_.bytes = formatted_ ? 0 : bytes;
    mode_.formats = formats;
    const Value address = t_.temporary(Width::wide);
    inside_ = t_.temporary(Width::predicate);
    if (may_skip() && t_.instruction().guard) {
      t_.emit_always(t_.builder().move(inside_, t_.literal(0, Width::predicate)));
    }
    t_.emit(Builder::perform(isa::locate_in_surface, Unit::integer, order::kPure,
                             {address, inside_}, place_))
        .op.mode = isa::pack(mode_);
    return address;
  }

  // For the lanes that `locate` found a place for.
  void emit(Instruction access) {
    if (may_skip()) {
      t_.emit_always(std::move(access)).guard = inside_;
    } else {
      t_.emit(std::move(access));
    }
  }

 private:
  Translator& t_;
  SurfaceMode mode_;
  bool formatted_ = false;
  std::vector<Value> place_;
  Value inside_;
};

// The values that suld or sust moves.
struct SurfaceData {
  Type type;
  std::vector<const ptx::Operand*> operands;
  isa::MemoryMode mode;

  unsigned bytes() const { return operands.size() * bytes_of(type); }
};

SurfaceData take_data(Translator& t, const ptx::Operand& operand, AccessKind kind) {
  constexpr std::array kTypes = {Type::b8, Type::b16, Type::b32, Type::b64};
  t.need_operands(2);
  const Type type = kTypes[t.need_one({"b8", "b16", "b32", "b64"})];
  const std::optional<unsigned> vector = t.modifiers().take_one({"v2", "v4"});
  SurfaceData data{type, t.elements(operand, vector ? 2U << *vector : 1),
                   memory_mode(kind, bytes_of(type))};
  if (data.bytes() > isa::kMaxLaneBytes) t.fail("cannot move more than 16 bytes");
  take_cache_hints(t);
  if (t.modifiers().take_one({"cg", "cv"})) {
    data.mode.caching = unsigned(isa::GlobalAccess::Caching::home_only);
  }
  return data;
}

}  // namespace

void translate_tex(Translator& t) {
  const Geometry geometry = need_geometry(t);
  const TextureMode mode = take_texture_mode(t, geometry);
  std::vector<Value> sources =
      take_place(t, t.operand(1), geometry, mode.integers ? Type::s32 : Type::f32, place::kCount);
  take_options(t, mode, geometry, sources);

  const ptx::Operand& destination = t.operand(0);
  const bool asks_residency = destination.kind == Kind::pair;
  std::vector<Value> results;
  for (const ptx::Operand* result :
       t.elements(asks_residency ? destination.elements[0] : destination, mode.results())) {
    results.push_back(t.result(*result, Type::b32));
  }
  emit_fetch(t, mode, results, sources);
  // No array is sparse, so every texel is resident.
  if (asks_residency) {
    t.emit(t.builder().move(t.result(destination.elements[1], Type::pred),
                            t.literal(1, Width::predicate)));
  }
}

void translate_image_query(Translator& t) {
  const bool of_surface = t.instruction().opcode == "suq";
  const bool has_level = !of_surface && t.modifiers().take("level");
  t.need_operands(has_level ? 3 : 2);
  t.need_one({"b32"});
  const std::vector<isa::ImageQuery>& queries = isa::image_queries();
  const auto query = std::find_if(queries.begin(), queries.end(), [&](const auto& entry) {
    return (of_surface ? entry.of_surfaces : entry.of_textures) && t.modifiers().take(entry.name);
  });
  if (query == queries.end()) t.fail("needs an attribute to ask for, such as .width");
  const std::vector<Value> sources = {handle_in(t, t.operand(1), 1),
                                      has_level ? t.source(t.operand(2), Type::s32) : t.literal(0)};
  t.emit(Builder::perform(isa::query_image, Unit::convert, order::kPure,
                          {t.result(t.operand(0), Type::b32)}, sources))
      .op.mode = isa::pack(isa::QueryMode{std::uint16_t(query - queries.begin()), of_surface});
}

void translate_suld(Translator& t) {
  SurfaceAccess surface(t, t.operand(1));
  if (surface.formatted()) t.fail("needs .b");
  const SurfaceData data = take_data(t, t.operand(0), AccessKind::load);
  const Value address = surface.locate(data.bytes());
  std::vector<Value> results;
  for (const ptx::Operand* operand : data.operands) {
    const Value result = results.emplace_back(t.result(*operand, data.type));
    if (surface.may_skip()) t.emit(t.builder().move(result, t.literal(0, result.width)));
  }
  Instruction load = Builder::access(Space::global, data.mode, address, 0, results);
  load.polls = data.mode.caching != 0;
  surface.emit(std::move(load));
}

void translate_sust(Translator& t) {
  SurfaceAccess surface(t, t.operand(0));
  const SurfaceData data = take_data(t, t.operand(1), AccessKind::store);
  std::vector<Value> values;
  values.reserve(data.operands.size());
  for (const ptx::Operand* operand : data.operands) values.push_back(t.source(*operand, data.type));
  const Value address = surface.locate(data.bytes());
  if (!surface.formatted()) {
    return surface.emit(Builder::access(Space::global, data.mode, address, 0, values));
  }
  if (data.type != Type::b32) t.fail("needs .b32");
  values.resize(4, t.literal(0));
  values.insert(values.begin(), {surface.handle(), address});
  surface.emit(Builder::perform(isa::store_formatted, Unit::memory, order::kWrites, {}, values));
}

void translate_sured(Translator& t) {
  const Modifiers::Words operations = {"add", "min", "max", "and", "or"};
  t.need_operands(2);
  SurfaceAccess surface(t, t.operand(0));
  const std::string_view operation = operations.begin()[t.need_one(operations)];
  const auto reduce = [&](Type type, SurfaceMode::Formats formats) {
    const AtomicFunction function = isa::atomic_function(operation, type);
    if (function == nullptr || type >= Type::f16) t.fail("is not a reduction of PTX");
    isa::MemoryMode mode = memory_mode(AccessKind::reduction, bytes_of(type));
    mode.caching = unsigned(isa::GlobalAccess::Caching::home_only);
    mode.atomic = t.builder().atomic_number(function);
    const Value value = t.source(element(t, t.operand(1), 0), type);
    surface.emit(
        Builder::access(Space::global, mode, surface.locate(bytes_of(type), formats), 0, {value}));
  };
  const Type type = t.need_type();
  if (!surface.formatted() || operation == "and" || operation == "or") {
    return reduce(type, SurfaceMode::all);
  }
  // The surface's format says whether the values have a sign.
  const bool wide = bytes_of(type) == 8;
  if (operation == "add") return reduce(wide ? Type::u64 : Type::u32, SurfaceMode::all);
  reduce(wide ? Type::s64 : Type::s32, SurfaceMode::only_signed);
  reduce(wide ? Type::u64 : Type::u32, SurfaceMode::only_unsigned);
}

}  // namespace simtlm::lower
