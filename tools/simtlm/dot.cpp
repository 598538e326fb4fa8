// Draws a platform for Graphviz: one node for each entry of its file, however many it stands for.
#include <fmt/format.h>

#include <algorithm>
#include <cstdio>
#include <map>
#include <set>

#include "commands.hpp"
#include "simtlm/gpu/hardware.hpp"
#include "simtlm/noc/topology.hpp"
#include "terminal.hpp"
#include "warnings.hpp"

namespace simtlm::cli {
namespace {

using Lines = std::vector<std::string>;
using noc::Topology;

constexpr const char* kStyle = R"(  graph [compound=true, labelloc=t, fontname=Helvetica];
  node [shape=box, style="rounded,filled", fillcolor=white, fontname=Helvetica, fontsize=11];
  edge [fontname=Helvetica, fontsize=9];
)";
// The parameters that say most about a block.
constexpr const char* kShown[] = {"size", "policy", "bandwidth"};

// A label's lines. Whatever they hold stays text.
std::string label(const Lines& lines) {
  std::string text;
  for (const std::string& line : lines) {
    if (line.empty()) continue;
    if (!text.empty()) text += "\\n";
    for (const char letter : printable(line)) {
      if (letter == '"' || letter == '\\') text += '\\';
      text += letter == '&' ? std::string("&amp;") : std::string(1, letter);
    }
  }
  return "label=\"" + text + '"';
}

// How many links each router lies from the first channel's.
std::vector<unsigned> depths_of(const Topology& topology) {
  std::vector<unsigned> depths(topology.routers.size(), topology.routers.size());
  depths[topology.channels.routers.front()] = 0;
  for (std::size_t round = 0; round < depths.size(); ++round) {
    for (const Topology::Link& link : topology.links) {
      depths[link.from] = std::min(depths[link.from], depths[link.to] + 1);
    }
  }
  return depths;
}

class Drawing {
 public:
  explicit Drawing(const platform::Platform& platform) : platform_(platform) {
    for (const platform::Link& link : platform.links) {
      for (const platform::Endpoint* end : {&link.initiator, &link.target}) {
        linked_.insert(spec_at(*end));
        add_with_parents(end->instance);
      }
    }
    text_ = fmt::format("digraph platform {{\n{}  {};\n", kStyle,
                        label({platform.name, platform.description}));
    for (const unsigned spec : children_[kTop]) draw_entry(spec, kTop, "  ");
    draw_links();
    text_ += "}\n";
  }

  const std::string& text() const { return text_; }

 private:
  static constexpr unsigned kTop = ~0U;

  unsigned spec_at(const platform::Endpoint& end) const {
    return platform_.instances[end.instance].spec;
  }

  void add_with_parents(unsigned number) {
    const platform::Instance& instance = platform_.instances[number];
    if (!first_instance_.emplace(instance.spec, number).second) return;
    children_[instance.parent ? platform_.instances[*instance.parent].spec : kTop].insert(
        instance.spec);
    if (instance.parent) add_with_parents(*instance.parent);
  }

  // A child block is counted in each parent, as in the file.
  std::string title_of(unsigned number, unsigned parent) const {
    const platform::BlockSpec& spec = platform_.specs[number];
    const bool nested = spec.path != spec.name;
    const unsigned count = spec.instances / (nested ? platform_.specs[parent].instances : 1);
    if (count == 1) return spec.name;
    return fmt::format("{} \u00d7 {}{}", spec.name, count,
                       nested || parent == kTop ? "" : " in all");
  }

  void draw_entry(unsigned number, unsigned parent, const std::string& indent) {
    const platform::BlockSpec& spec = platform_.specs[number];
    const std::string title = title_of(number, parent);
    const std::string type = spec.type->name != spec.name ? spec.type->name : "";
    const auto topology = noc::topology_of(
        spec.type->name, spec.parameters, platform::origins_of(platform_, first_instance_[number]));
    if (!topology && children_[number].empty()) {
      Lines lines{title, type};
      for (const char* name : kShown) {
        if (spec.parameters.values().count(name) != 0) lines.push_back(spec.parameters.text(name));
      }
      text_ += fmt::format("{}b{} [{}];\n", indent, number, label(lines));
      return;
    }
    const std::string inner = indent + "  ";
    text_ += fmt::format(
        "{}subgraph cluster_{} {{\n{}{}; labeljust=l; style=\"rounded,filled\"; "
        "fillcolor=\"#3060a018\";\n",
        indent, number, inner, label({title + (topology ? ": " + type : "")}));
    if (topology) {
      draw_routers(number, *topology, inner);
      draw_router_links(number, *topology, inner);
    } else if (linked_.count(number) != 0) {
      text_ += fmt::format("{}b{} [{}];\n", inner, number, label({spec.type->name}));
    }
    for (const unsigned child : children_[number]) draw_entry(child, number, inner);
    text_ += indent + "}\n";
  }

  // Each router lists what attaches to it, which reads better than an edge for each.
  void draw_routers(unsigned number, const Topology& topology, const std::string& indent) {
    const unsigned instance = first_instance_[number];
    std::vector<std::map<unsigned, unsigned>> attached(topology.routers.size());  // counts by spec
    for (const platform::Link& link : platform_.links) {
      const bool enters = link.target.instance == instance;
      if (!enters && link.initiator.instance != instance) continue;
      const platform::Endpoint& own = enters ? link.target : link.initiator;
      const unsigned router =
          (enters ? topology.requesters : topology.channels)
              .router_of(own.socket, platform_.instances[instance].widths.at(own.port));
      ++attached[router][spec_at(enters ? link.initiator : link.target)];
    }
    for (unsigned router = 0; router < attached.size(); ++router) {
      Lines lines{topology.routers[router]};
      for (const auto& [spec, count] : attached[router]) {
        lines.push_back(fmt::format("{} \u00d7 {}", platform_.specs[spec].path, count));
      }
      text_ += fmt::format("{}b{}_{} [{}, style=filled, fontsize=9];\n", indent, number, router,
                           label(lines));
    }
  }

  // A pair of like links is one line. A grid keeps its rows; other shapes sink to their channels.
  void draw_router_links(unsigned number, const Topology& topology, const std::string& indent) {
    const engine::Parameters& parameters = platform_.specs[number].parameters;
    const unsigned columns =
        parameters.values().count("columns") != 0 ? parameters.number("columns") : 0;
    const std::vector<unsigned> depths = depths_of(topology);
    const auto height = [&](unsigned router) {
      return std::pair(columns != 0 ? 0 : -int(depths[router]), router);
    };
    unsigned top = 0;
    unsigned bottom = 0;
    for (const Topology::Link& link : topology.links) {
      for (const unsigned router : {link.from, link.to}) {
        if (height(router) < height(top)) top = router;
        if (height(router) > height(bottom)) bottom = router;
      }
      const bool paired = std::any_of(
          topology.links.begin(), topology.links.end(), [&](const Topology::Link& back) {
            return back.from == link.to && back.to == link.from && back.latency == link.latency &&
                   back.bytes == link.bytes;
          });
      const bool rises = height(link.from) > height(link.to);
      if (paired && rises) continue;
      const bool plain = link.latency == parameters.number("hop_latency") &&
                         link.bytes == parameters.number("link_bytes");
      const std::string edge = fmt::format(
          "b{0}_{1} -> b{0}_{2} [dir={3}{4}];", number, rises ? link.to : link.from,
          rises ? link.from : link.to,
          paired  ? "none"
          : rises ? "back"
                  : "forward",
          plain ? "" : ", " + label({fmt::format(" {} cycles, {}B", link.latency, link.bytes)}));
      const bool in_row = columns != 0 && link.from / columns == link.to / columns;
      text_ += fmt::format(in_row ? "{}{{rank=same; {}}}\n" : "{}{}\n", indent, edge);
    }
    ends_[number] = {top, bottom};
  }

  void draw_links() {
    std::set<std::tuple<unsigned, std::string, unsigned>> drawn;
    for (const platform::Link& link : platform_.links) {
      const unsigned from = spec_at(link.initiator);
      const unsigned to = spec_at(link.target);
      const std::string& port = link.initiator.port;
      if (!drawn.emplace(from, port, to).second) continue;
      std::string tail = fmt::format("b{}", from);
      std::string head = fmt::format("b{}", to);
      std::string attributes = label({port == "out" ? "" : ' ' + port});
      if (const auto ends = ends_.find(from); ends != ends_.end()) {
        tail += fmt::format("_{}", ends->second.second);
        attributes += fmt::format(", ltail=cluster_{}", from);
      }
      if (const auto ends = ends_.find(to); ends != ends_.end()) {
        head += fmt::format("_{}", ends->second.first);
        attributes += fmt::format(", lhead=cluster_{}", to);
      }
      text_ += fmt::format("  {} -> {} [{}];\n", tail, head, attributes);
    }
  }

  const platform::Platform& platform_;
  // Only what has links, or holds something that has, is drawn. These are by spec.
  std::set<unsigned> linked_;
  std::map<unsigned, unsigned> first_instance_;
  std::map<unsigned, std::set<unsigned>> children_;
  std::map<unsigned, std::pair<unsigned, unsigned>> ends_;  // a network's top and bottom routers
  std::string text_;
};

}  // namespace

int draw_platform(const gpu::RunOptions& options) {
  const auto hardware = load_aloud(options.platform, options.overrides);
  std::fputs(Drawing(hardware->platform).text().c_str(), stdout);
  return 0;
}

}  // namespace simtlm::cli
