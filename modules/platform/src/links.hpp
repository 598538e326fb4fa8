#pragma once

#include "blocks.hpp"

namespace simtlm::platform {

// Fills the platform's links and port widths, and checks that every socket is bound once.
void add_links(const yaml::Node& root, const std::vector<Layout>& layouts, Platform& platform);

}  // namespace simtlm::platform
