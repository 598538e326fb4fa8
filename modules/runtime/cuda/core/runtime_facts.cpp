// What a kernel is told when it asks the device runtime about the host's.
#include <cuda_runtime_api.h>

#include "core/context.hpp"

namespace simtlm::cuda {
namespace {

template <typename Question>
auto unless_refused(Question question) -> std::optional<decltype(question())> {
  try {
    return question();
  } catch (const Failure&) {
    return std::nullopt;
  }
}

auto text_from(const char* (*lookup)(int)) {
  return [lookup](int status) {
    const char* text = lookup(status);
    return text != nullptr ? text : "unrecognized error code";
  };
}

}  // namespace

device::RuntimeFacts runtime_facts(Context& context) {
  return {
      CUDART_VERSION,
      [&context](int attribute) {
        return unless_refused([&] {
          return device_attribute(context.device.limits(), attribute, context.device.gpu());
        });
      },
      [&context](int limit) { return unless_refused([&] { return get_limit(context, limit); }); },
      [&context] { return context.preferences.cache; },
      text_from(runtime_name_of),
      text_from(description_of)};
}

}  // namespace simtlm::cuda
