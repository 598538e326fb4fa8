file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(simtlm ${sources})
set_target_properties(simtlm PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
target_compile_definitions(simtlm PRIVATE SIMTLM_VERSION="${PROJECT_VERSION}")
target_link_libraries(simtlm PRIVATE simtlm::workload simtlm::runtime simtlm::device simtlm::binary
                      simtlm::noc simtlm::import simtlm::calibrate
                      CLI11::CLI11 nlohmann_json::nlohmann_json Threads::Threads)
