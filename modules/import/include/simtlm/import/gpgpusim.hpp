// A gpgpusim.config, as a variant of the shipped platform of its generation.
#pragma once

#include <string>
#include <vector>

#include "simtlm/platform/platform.hpp"

namespace simtlm::importer {

// One key of the variant.
struct Setting {
  std::string path;
  std::vector<std::string> values;
  bool is_list;
  std::string reason;  // the options that gave it
  Place place;         // of the first of them
};

// An option that is not used, or only in part.
struct Leftover {
  std::string option;
  std::string value;
  std::string unused_part;  // empty if it is all unused
};

struct Translation {
  std::string file;
  std::string name;
  std::string base;
  std::vector<Setting> settings;
  std::vector<Leftover> leftovers;  // in the files' order
};

bool is_config_name(const std::string& path);

// These throw InputError, at the option's line. Only load() checks the platform as a whole.
Translation translate(const std::string& file, engine::Registry& registry);
// As platform::load, but the source or one of its bases may be a configuration.
platform::Platform load(const std::string& source, const std::vector<std::string>& overrides,
                        engine::Registry& registry);

// A platform file that loads to the same platform.
std::string yaml_of(const Translation& translation);
// One line that names the leftovers.
std::string warning_of(const Translation& translation);

}  // namespace simtlm::importer
