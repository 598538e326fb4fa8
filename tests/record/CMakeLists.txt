# The recorder of instruction results, under simtlm. Python itself is not clean under sanitizers.
if(NOT TARGET simtlm_libcuda OR SIMTLM_SANITIZE)
  return()
endif()
find_package(Python3 3.10 REQUIRED COMPONENTS Interpreter)

set(recorder ${PROJECT_SOURCE_DIR}/tools/record)
set(simulate simtlm run --platform h100 --mode functional --threads 1 -- ${Python3_EXECUTABLE} -B)

add_test(NAME record.recorder COMMAND Python3::Interpreter -B
         ${CMAKE_CURRENT_SOURCE_DIR}/test_recorder.py $<TARGET_FILE:simtlm> ${recorder}/record.py)
add_test(NAME record.tensor_sums COMMAND ${simulate} ${CMAKE_CURRENT_SOURCE_DIR}/test_tensor_sums.py)
set_tests_properties(record.tensor_sums PROPERTIES ENVIRONMENT PYTHONPATH=${recorder})

# Each family of each card's record is replayed.
file(GLOB records CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/measurements/*/instructions/*.txt)
foreach(record ${records})
  if(record MATCHES "^(.*/([^/]+)/instructions)/([a-z]+)\\.txt$")
    add_test(NAME record.${CMAKE_MATCH_2}.${CMAKE_MATCH_3} COMMAND ${simulate}
             ${recorder}/record.py check ${CMAKE_MATCH_1} --family ${CMAKE_MATCH_3})
  endif()
endforeach()
