#include "mapper.hpp"

#include <algorithm>
#include <cmath>

namespace simtlm::importer {

Mapper::Mapper(Options& own_options, const platform::Platform& base) : options(own_options) {
  for (const platform::BlockSpec& spec : base.specs) {
    base_[spec.path + ".type"].text = spec.type->name;
    base_[spec.path + ".count"] = {spec.instances, std::to_string(spec.instances), {}};
    for (const auto& [name, value] : spec.parameters.values())
      base_[spec.path + '.' + name] = value;
  }
  ratio = base_number("sm.scheduler.interval");
  const auto path_of = [&](const platform::Endpoint& end) {
    return base.specs[base.instances[end.instance].spec].path + '.' + end.port;
  };
  for (const platform::Link& link : base.links) {
    const std::string from = path_of(link.initiator);
    const std::string to = path_of(link.target);
    if (from.substr(0, from.find('.')) == to.substr(0, to.find('.'))) continue;
    std::string text = fmt::format("{} -> {}", from, to);
    if (links_.empty() || links_.back() != text) links_.push_back(std::move(text));
  }
}

std::string Mapper::base(const std::string& path) const {
  const auto found = base_.find(path);
  return found != base_.end() ? found->second.text : "";
}

void Mapper::set_bytes(const std::string& path, std::uint64_t bytes,
                       const std::vector<Option>& from) {
  set(path, engine::format_quantity(engine::Quantity::bytes, bytes), from);
}

std::uint64_t Mapper::cycles_of(const std::string& clock, double core_cycles) const {
  return std::llround(core_cycles * megahertz.at(clock) / megahertz.at("core"));
}

void Mapper::add(const std::string& path, std::vector<std::string> values, bool is_list,
                 const std::vector<Option>& from) {
  Setting setting{path, std::move(values), is_list, "", from.front().place};
  for (const Option& option : from) {
    if (setting.place.line == 0) setting.place = option.place;
    setting.reason += (setting.reason.empty() ? "" : ", ") + option.name;
    if (!option.given()) setting.reason += " (default)";
  }
  const auto known = std::find_if(settings.begin(), settings.end(),
                                  [&](const Setting& each) { return each.path == path; });
  (known != settings.end() ? *known : settings.emplace_back()) = std::move(setting);
}

}  // namespace simtlm::importer
