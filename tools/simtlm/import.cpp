#include <fmt/core.h>

#include <cstdio>

#include "commands.hpp"
#include "simtlm/gpu/blocks.hpp"
#include "simtlm/import/gpgpusim.hpp"
#include "warnings.hpp"

namespace simtlm::cli {

int import_config(const std::string& file) {
  if (!importer::is_config_name(file)) {
    throw InputError(fmt::format("'{}' is not a .config file, such as gpgpusim.config", file));
  }
  load_aloud(file, {});  // first, so that a bad one gets its error and nothing else
  engine::Registry registry;
  gpu::register_blocks(registry);
  std::fputs(importer::yaml_of(importer::translate(file, registry)).c_str(), stdout);
  return 0;
}

}  // namespace simtlm::cli
