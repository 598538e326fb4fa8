// A translation for people to read.
#include <fmt/format.h>

#include <algorithm>

#include "simtlm/import/gpgpusim.hpp"

namespace simtlm::importer {
namespace {

constexpr std::size_t kColumns = 100;

// Whatever a file held stays within its comment.
std::string comment(std::string text) {
  std::replace_if(
      text.begin(), text.end(), [](char letter) { return letter < ' ' || letter > '~'; }, '?');
  text.erase(text.find_last_not_of(' ') + 1);
  return "# " + text + '\n';
}

std::string entry_of(const Setting& setting, const std::string& key, const std::string& indent) {
  const std::string head = indent + key + ':';
  const std::string reason = "  " + comment(setting.reason);
  if (!setting.is_list) return head + ' ' + setting.values.front() + reason;
  if (setting.path == "links") {
    return fmt::format("{}{}  - {}\n", head, reason, fmt::join(setting.values, "\n  - "));
  }
  std::string text = head + reason;
  std::string line = indent + "  [";
  for (const std::string& value : setting.values) {
    if (line.size() + value.size() >= kColumns) {
      text += line.substr(0, line.size() - 1) + '\n';
      line = indent + "   ";
    }
    line += value + ", ";
  }
  return text + line.substr(0, line.size() - 2) + "]\n";
}

// The keys of a block stand together, and those of its parts within that.
std::string sections_of(const std::vector<Setting>& settings) {
  std::vector<std::pair<std::string, std::vector<const Setting*>>> sections;
  for (const Setting& setting : settings) {
    const std::string block = setting.path.substr(0, setting.path.find('.'));
    auto section = std::find_if(sections.begin(), sections.end(),
                                [&](const auto& each) { return each.first == block; });
    if (section == sections.end()) section = sections.insert(section, {block, {}});
    section->second.push_back(&setting);
  }
  const auto part_of = [](const Setting* setting) {
    return setting->path.substr(0, setting->path.rfind('.'));
  };
  std::string text;
  for (auto& [block, members] : sections) {
    if (members.front()->path == block) {
      text += '\n' + entry_of(*members.front(), block, "");
      continue;
    }
    std::stable_sort(members.begin(), members.end(), [&](const Setting* one, const Setting* other) {
      return part_of(one) < part_of(other);
    });
    text += '\n' + block + ":\n";
    for (const Setting* member : members) {
      text += entry_of(*member, member->path.substr(block.size() + 1), "  ");
    }
  }
  return text;
}

std::string names_of(const Translation& translation, bool partly_used) {
  std::string names;
  for (const Leftover& leftover : translation.leftovers) {
    if (leftover.unused_part.empty() != partly_used) names += ' ' + leftover.option;
  }
  return names;
}

}  // namespace

std::string yaml_of(const Translation& translation) {
  std::string text = fmt::format(
      "# From a GPGPU-Sim configuration. What is not given here comes from {0}.\n"
      "format: 1\nname: \"{1}\"\nextends: {0}\n{2}",
      translation.base, translation.name, sections_of(translation.settings));
  std::string unused;
  std::string partly_used;
  for (const auto& [option, value, part] : translation.leftovers) {
    if (part.empty()) unused += comment(fmt::format("  {} {}", option, value));
    if (!part.empty()) partly_used += comment(fmt::format("  {}: {}", option, part));
  }
  if (!unused.empty()) text += "\n# These options have no counterpart:\n" + unused;
  if (!partly_used.empty()) text += "\n# Nor have these parts of others:\n" + partly_used;
  return text;
}

std::string warning_of(const Translation& translation) {
  const std::string unused = names_of(translation, false);
  const std::string partly_used = names_of(translation, true);
  std::string text;
  if (!unused.empty()) text += " these options have no counterpart:" + unused + ';';
  if (!partly_used.empty()) text += " these are used in part:" + partly_used + ';';
  return translation.file + ':' + text + " `simtlm import` shows the details";
}

}  // namespace simtlm::importer
