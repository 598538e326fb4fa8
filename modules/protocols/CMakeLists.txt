# The payloads inside an SM, which its blocks and their monitors share.
add_library(simtlm_protocols INTERFACE)
add_library(simtlm::protocols ALIAS simtlm_protocols)
target_include_directories(simtlm_protocols INTERFACE include)
target_link_libraries(simtlm_protocols INTERFACE simtlm::engine simtlm::isa)
