#include <fmt/core.h>

#include <cstdio>

#include "commands.hpp"
#include "simtlm/gpu/blocks.hpp"
#include "simtlm/gpu/hardware.hpp"
#include "simtlm/import/gpgpusim.hpp"
#include "terminal.hpp"

namespace simtlm::cli {
namespace {

// Loads it first, so that a bad one gets its error and nothing else.
importer::Translation translate_aloud(const std::string& file,
                                      const std::vector<std::string>& overrides) {
  gpu::load_hardware(file, overrides);
  engine::Registry registry;
  gpu::register_blocks(registry);
  importer::Translation translation = importer::translate(file, registry);
  if (!translation.leftovers.empty()) say("warning", importer::warning_of(translation));
  return translation;
}

}  // namespace

void warn_of_leftovers(const std::string& platform, const std::vector<std::string>& overrides) {
  if (importer::is_config_name(platform)) translate_aloud(platform, overrides);
}

int import_config(const std::string& file) {
  if (!importer::is_config_name(file)) {
    throw InputError(fmt::format("'{}' is not a .config file, such as gpgpusim.config", file));
  }
  std::fputs(importer::yaml_of(translate_aloud(file, {})).c_str(), stdout);
  return 0;
}

}  // namespace simtlm::cli
