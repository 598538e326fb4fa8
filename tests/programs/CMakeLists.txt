# The bundled CUDA programs, which check their own results, and the comparison with silicon.
if(NOT TARGET bench_kernels)
  return()
endif()
find_package(Python3 3.10 REQUIRED COMPONENTS Interpreter)

add_custom_target(program_tests ALL)
add_dependencies(program_tests feature_kernels)

foreach(folder bench features)
  string(REGEX REPLACE "s$" "" target ${folder})
  get_target_property(programs ${target}_kernels SIMTLM_PROGRAMS)
  foreach(program ${programs})
    cmake_path(GET program FILENAME name)
    file(STRINGS ${PROJECT_SOURCE_DIR}/kernels/${folder}/${name}.cu needs_ampere LIMIT_COUNT 1
         REGEX "^// nvcc:.*sm_80")
    set(platform $<IF:$<BOOL:${needs_ampere}>,a100,v100>)
    foreach(mode timing functional)
      add_test(NAME ${folder}.${name}.${mode}
               COMMAND simtlm run --platform ${platform} --mode ${mode} --threads 2 -- ${program})
      set_tests_properties(${folder}.${name}.${mode} PROPERTIES TIMEOUT 1200)
    endforeach()
  endforeach()
endforeach()

get_target_property(programs bench_kernels SIMTLM_PROGRAMS)
add_test(NAME resemblance COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/test_resemblance.py
                                  $<TARGET_FILE:simtlm> ${programs})

# These simulate millions of requests, which is too slow unoptimised.
if(CMAKE_BUILD_TYPE STREQUAL Release)
  foreach(platform v100 a100)
    add_test(NAME silicon.${platform}
             COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/test_silicon.py
                     $<TARGET_FILE:simtlm> ${PROJECT_BINARY_DIR}/kernels ${platform})
  endforeach()
endif()
