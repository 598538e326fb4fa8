// Any bytes are either refused or read as a fat binary.
#include <cstdint>
#include <string>
#include <string_view>

#include "binary/images.hpp"
#include "simtlm/base/error.hpp"
#include "simtlm/binary/device_code.hpp"

namespace simtlm::binary {
namespace {

void read(std::string_view bytes) {
  try {
    for (const Container& container : read_containers(bytes)) extract({container, {}}, 80);
  } catch (const InputError&) {
    // Refusing is a right answer.
  }
}

// Takes the input as edits of a sound image, each a 16-bit offset and a byte. That reaches the
// cubin's tables at once, with no binary seed file.
std::string edited_image(const std::uint8_t* data, std::size_t size) {
  using namespace images;
  static const std::string sound =
      container(entry(kCubin, 75, cubin("k", 24)) + entry(kPtx, 75, std::string(99, 'a'), kLz4)) +
      container(entry(kPtx, 75, std::string(99, 'b'), kZstd));
  std::string bytes = sound;
  for (std::size_t i = 0; i + 3 <= size; i += 3) {
    bytes[(data[i] * 256U + data[i + 1]) % bytes.size()] = static_cast<char>(data[i + 2]);
  }
  return bytes;
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  read({reinterpret_cast<const char*>(data), size});
  read(edited_image(data, size));
  return 0;
}

}  // namespace simtlm::binary
