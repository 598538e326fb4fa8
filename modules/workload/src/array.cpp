#include "array.hpp"

#include <fmt/core.h>

#include <cmath>
#include <cstring>
#include <filesystem>
#include <memory>

#include "npy.hpp"
#include "simtlm/base/text.hpp"

namespace simtlm::workload {
namespace {

using yaml::Node;

constexpr std::uint64_t kMaxCount = std::uint64_t{1} << 40;
constexpr std::size_t kMaxDimensions = 32;

void require_sane(const std::vector<std::uint64_t>& shape, const Node& node) {
  Number count = 1;
  for (const std::uint64_t extent : shape) count *= extent;
  if (shape.empty() || shape.size() > kMaxDimensions || count < 1 || count > kMaxCount) {
    node.refuse(
        fmt::format("an array needs 1 to {} dimensions and 1 to 2^40 elements", kMaxDimensions));
  }
}

std::vector<std::uint64_t> read_shape(const Node& node) {
  std::vector<std::uint64_t> shape;
  for (const Node* extent : node.one_or_more()) shape.push_back(extent->integer(1, kMaxCount));
  require_sane(shape, node);
  return shape;
}

// For a source that knows its own size, which must agree with any that was given.
void adopt_shape(Array& array, const std::vector<std::uint64_t>& shape, const Node& source) {
  require_sane(shape, source);
  if (array.shape.empty()) array.shape = shape;
  const std::uint64_t count = Array{array.type, shape, {}}.count();
  if (count != array.count()) {
    source.refuse(fmt::format("'{}' has {} elements, but the buffer has {}", source.key, count,
                              array.count()));
  }
}

Number read_or(const Node* node, const ElementType& type, Number fallback) {
  const Number value = node != nullptr ? type.read(*node) : fallback;
  if (node != nullptr && !std::isfinite(value))
    node->refuse(fmt::format("'{}' must be finite", node->key));
  return value;
}

void from_constant(const Node& source, Array& array) {
  array.bits_at = [bits = array.type->encode(array.type->read(source))](std::uint64_t) {
    return bits;
  };
}

// One step serves the flat index, and a list has one for each dimension.
void from_ramp(const Node& source, Array& array) {
  source.allow_only({"start", "step"});
  const ElementType& type = *array.type;
  const Number start = read_or(source.find("start"), type, 0);
  const Node& step = source.at("step");
  std::vector<Number> steps;
  for (const Node* each : step.one_or_more()) {
    steps.push_back(read_or(each, *find_type(type.is_float() ? "f64" : "s64"), 0));
  }
  const auto shape = step.kind == Node::Kind::list ? array.shape : std::vector{array.count()};
  if (steps.size() != shape.size()) {
    step.refuse(
        fmt::format("'step' has {} values, but the shape has {}", steps.size(), shape.size()));
  }
  Number least = start;
  Number most = start;
  for (std::size_t axis = 0; axis < shape.size(); ++axis) {
    (steps[axis] < 0 ? least : most) += steps[axis] * (shape[axis] - 1);
  }
  type.require(least, source);
  type.require(most, source);
  array.bits_at = [&type, start, steps, shape](std::uint64_t index) {
    Number value = start;
    for (std::size_t axis = shape.size(); axis-- > 0; index /= shape[axis]) {
      // Hosts differ in the width of Number, so floats are computed in double.
      const std::uint64_t place = index % shape[axis];
      value = type.is_float() ? double(value) + double(steps[axis]) * double(place)
                              : value + steps[axis] * place;
    }
    return type.encode(value);
  };
}

// Output `index` of SplitMix64. Stored workloads depend on it, so it must never change.
std::uint64_t random_bits(std::uint64_t seed, std::uint64_t index) {
  std::uint64_t bits = seed + (index + 1) * 0x9E3779B97F4A7C15;
  bits = (bits ^ (bits >> 30)) * 0xBF58476D1CE4E5B9;
  bits = (bits ^ (bits >> 27)) * 0x94D049BB133111EB;
  return bits ^ (bits >> 31);
}

void from_random(const Node& source, Array& array) {
  source.allow_only({"seed", "min", "max"});
  const ElementType& type = *array.type;
  const std::uint64_t seed = source.at("seed").integer(0, ~std::uint64_t{0});
  const Number min = read_or(source.find("min"), type, type.is_float() ? 0 : type.lowest());
  const Number max = read_or(source.find("max"), type, type.is_float() ? 1 : type.highest());
  if (min > max) source.refuse("'min' is above 'max'");
  array.bits_at = [&type, seed, min, max](std::uint64_t index) {
    const std::uint64_t bits = random_bits(seed, index);
    if (type.is_float()) {
      const double share = double(bits >> 11) * 0x1p-53;
      return type.encode((1 - share) * double(min) + share * double(max));
    }
    const std::uint64_t choices = std::uint64_t(max - min) + 1;  // 0 for all 2^64
    return type.encode(min + (choices != 0 ? bits % choices : bits));
  };
}

void from_values(const Node& source, Array& array) {
  std::vector<std::uint64_t> bits;
  for (const Node& value : source.items())
    bits.push_back(array.type->encode(array.type->read(value)));
  adopt_shape(array, {bits.size()}, source);
  array.bits_at = [bits = std::move(bits)](std::uint64_t index) { return bits[index]; };
}

void from_file(const Node& source, Array& array) {
  const auto bytes = std::make_shared<const std::string>(read_file(path_of(source), source.place));
  std::size_t offset = 0;
  if (std::filesystem::path(source.text()).extension() == ".npy" || is_npy(*bytes)) {
    const NpyArray stored = read_npy(*bytes, source);
    if (array.type != nullptr && array.type != stored.type) {
      source.refuse(fmt::format("'{}' holds {}, but the buffer holds {}", source.scalar,
                                stored.type->name, array.type->name));
    }
    array.type = stored.type;
    adopt_shape(array, stored.shape, source);
    offset = stored.data_offset;
  } else if (array.type == nullptr) {
    source.refuse("a buffer from a raw file needs 'type'");
  } else if (array.shape.empty()) {
    adopt_shape(array, {bytes->size() / array.type->bytes}, source);
  }
  if (bytes->size() - offset != array.bytes()) {
    source.refuse(fmt::format("'{}' has {} bytes of data, but {} elements of {} take {}",
                              source.scalar, bytes->size() - offset, array.count(),
                              array.type->name, array.bytes()));
  }
  array.bits_at = [bytes, offset, size = array.type->bytes](std::uint64_t index) {
    std::uint64_t bits = 0;
    std::memcpy(&bits, bytes->data() + offset + index * size, size);
    return bits;
  };
}

struct Source {
  const char* key;
  void (*read)(const Node& source, Array& array);
  bool needs_type;
  bool needs_shape;
};

constexpr Source kSources[] = {
    {"constant", from_constant, true, true}, {"ramp", from_ramp, true, true},
    {"random", from_random, true, true},     {"values", from_values, true, false},
    {"file", from_file, false, false},
};

const Source* find_source(const Node& node) {
  const Source* found = nullptr;
  for (const Source& source : kSources) {
    if (node.find(source.key) == nullptr) continue;
    if (found != nullptr) {
      node.refuse(
          fmt::format("'{}' cannot have both '{}' and '{}'", node.key, found->key, source.key));
    }
    found = &source;
  }
  return found;
}

}  // namespace

std::uint64_t Array::count() const {
  std::uint64_t product = 1;
  for (const std::uint64_t extent : shape) product *= extent;
  return product;
}

std::string Array::subscript(std::uint64_t index) const {
  std::string text;
  for (std::size_t axis = shape.size(); axis-- > 0; index /= shape[axis]) {
    text.insert(0, fmt::format("[{}]", index % shape[axis]));
  }
  return text;
}

std::string path_of(const Node& file) {
  const auto path = std::filesystem::path(file.place.file).parent_path() / file.text();
  std::error_code missing;
  if (exists(path, missing) && !is_regular_file(path, missing)) {
    file.refuse(fmt::format("cannot read '{}': it is not a regular file", path.string()));
  }
  return path;
}

Array read_array(const Node& node, const std::string& extra_key, const Array* buffer) {
  std::vector<std::string> keys{extra_key};
  if (buffer == nullptr) keys.insert(keys.end(), {"type", "shape"});
  for (const Source& source : kSources) keys.emplace_back(source.key);
  node.allow_only(keys);

  const Source* source = find_source(node);
  Array array;
  if (buffer != nullptr) {
    if (source == nullptr) {
      node.refuse(
          fmt::format("'{}' needs one of constant, ramp, random, values and file", node.key));
    }
    array = {buffer->type, buffer->shape, {}};
  } else {
    if (source == nullptr || source->needs_type || node.find("type") != nullptr) {
      array.type = &require_type(node.at("type").text(), node.at("type"));
    }
    if (source == nullptr || source->needs_shape || node.find("shape") != nullptr) {
      array.shape = read_shape(node.at("shape"));
    }
  }
  if (source != nullptr) source->read(node.at(source->key), array);
  return array;
}

}  // namespace simtlm::workload
