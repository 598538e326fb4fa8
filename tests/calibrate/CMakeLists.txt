# `simtlm calibrate`, driven as a user would. NVML is a mock, found by its name as the real one is.
find_package(Python3 3.10 REQUIRED COMPONENTS Interpreter)

add_library(mock_nvml SHARED mock_nvml.cpp)
set_target_properties(mock_nvml PROPERTIES OUTPUT_NAME nvidia-ml SOVERSION 1
                      CXX_VISIBILITY_PRESET default)

set(scripts files)
# These simulate hundreds of kernels, which is too slow unoptimised.
if(TARGET micro_kernels AND CMAKE_BUILD_TYPE STREQUAL Release)
  list(APPEND scripts microbench h100)
endif()
set(environment SIMTLM=$<TARGET_FILE:simtlm> MOCK_NVML_FOLDER=$<TARGET_FILE_DIR:mock_nvml>
                PYTHONPATH=${PROJECT_SOURCE_DIR}/tests/cli)
foreach(name ${scripts})
  add_test(NAME calibrate.${name}
           COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/test_${name}.py)
  set_tests_properties(calibrate.${name} PROPERTIES TIMEOUT 600 ENVIRONMENT "${environment}")
endforeach()
