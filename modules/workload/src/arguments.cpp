#include "arguments.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>

#include "simtlm/base/bits.hpp"
#include "simtlm/base/demangle.hpp"

namespace simtlm::workload {
namespace {

using yaml::Node;

constexpr unsigned kAddressBytes = 8;

struct Value {
  std::uint64_t bits;
  unsigned bytes;
};

bool is_plain_number(const Node& node) {
  return node.kind == Node::Kind::scalar && is_number(node.scalar);
}

// A value that says its own size: a buffer's name, or {TYPE: NUMBER}.
Value read_sized(const Node& node, const std::vector<Buffer>& buffers) {
  if (node.kind == Node::Kind::scalar && !is_plain_number(node)) {
    return {find_buffer(buffers, node.scalar, node).address, kAddressBytes};
  }
  if (node.kind != Node::Kind::mapping || node.children.size() != 1) {
    node.refuse("expected a buffer's name, or a number with its type such as {f32: 1.5}");
  }
  const Node& number = node.children.front();
  const ElementType& type = require_type(number.key, number);
  return {type.encode(type.read(number)), type.bytes};
}

// Compilers declare signed parameters as unsigned, and some declare floats as untyped bits.
Value read_plain(const Node& node, const ptx::Variable& parameter) {
  const std::string declared(ptx::name_of(parameter.type));
  const Number value = read_number(node);
  const ElementType* type = find_type(declared);
  if (type == nullptr || !type->is_float()) {
    const bool untyped = type == nullptr;
    type = find_type((value < 0 ? 's' : 'u') + declared.substr(1));
    if (untyped && node.scalar.find('.') != std::string::npos) type = nullptr;
  }
  if (type == nullptr || type->bytes != parameter.bytes) {
    node.refuse(
        fmt::format("'{}' is {} bytes of .{}, so its value needs a type, such as {{f32: {}}}",
                    parameter.name, parameter.bytes, declared, node.scalar));
  }
  return {type->encode(type->read(node)), type->bytes};
}

// A list is a structure, whose members are aligned as C aligns them.
std::vector<std::byte> pack(const Node& argument, const ptx::Variable& parameter,
                            const std::vector<Buffer>& buffers) {
  std::vector<std::byte> bytes;
  unsigned alignment = argument.kind == Node::Kind::list ? parameter.alignment : 1;
  for (const Node* member : argument.one_or_more()) {
    const Value value =
        is_plain_number(argument) ? read_plain(argument, parameter) : read_sized(*member, buffers);
    alignment = std::max(alignment, value.bytes);
    bytes.resize(round_up(bytes.size(), value.bytes) + value.bytes);
    std::memcpy(&bytes[bytes.size() - value.bytes], &value.bits, value.bytes);
  }
  bytes.resize(round_up(bytes.size(), alignment));
  if (bytes.size() != parameter.bytes) {
    argument.refuse(fmt::format("'{}' takes {} bytes of .{}, but its argument has {}",
                                parameter.name, parameter.bytes, ptx::name_of(parameter.type),
                                bytes.size()));
  }
  return bytes;
}

// Bytes of the right size but the wrong kind would be a silent wrong number.
void check_kind(const Node& argument, const ptx::Variable& parameter) {
  const ElementType* declared = find_type(ptx::name_of(parameter.type));
  if (declared == nullptr || argument.kind == Node::Kind::list || is_plain_number(argument)) return;
  const bool is_float =
      argument.kind == Node::Kind::mapping && find_type(argument.children.front().key)->is_float();
  if (is_float != declared->is_float()) {
    argument.refuse(fmt::format("'{}' is .{}, but its argument is {}a float", parameter.name,
                                declared->name, is_float ? "" : "not "));
  }
}

}  // namespace

std::vector<std::byte> pack_arguments(const Node& launch, const ptx::Function& kernel,
                                      const isa::Program& program,
                                      const std::vector<Buffer>& buffers) {
  const Node* arguments = launch.find("args");
  const std::size_t given = arguments != nullptr ? arguments->items().size() : 0;
  if (given != kernel.parameters.size()) {
    (arguments != nullptr ? *arguments : launch)
        .refuse(fmt::format("{} has {} parameters, but 'args' gives {}", demangle(kernel.name),
                            kernel.parameters.size(), given));
  }
  std::vector<std::byte> packed(program.parameter_bytes);
  for (std::size_t i = 0; i < given; ++i) {
    if (kernel.parameters[i].kind != ptx::Symbol::Kind::local) {
      throw InputError(kernel.place(kernel.position), "a kernel's parameters must be in .param");
    }
    const ptx::Variable& parameter = kernel.variables[kernel.parameters[i].index];
    const std::vector<std::byte> bytes = pack(arguments->children[i], parameter, buffers);
    check_kind(arguments->children[i], parameter);
    std::copy(bytes.begin(), bytes.end(), packed.begin() + program.parameters[i].offset);
  }
  return packed;
}

}  // namespace simtlm::workload
