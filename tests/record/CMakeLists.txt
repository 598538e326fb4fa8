# The recorder of instruction results, under simtlm. Python itself is not clean under sanitizers.
if(NOT TARGET simtlm_libcuda OR SIMTLM_SANITIZE)
  return()
endif()
find_package(Python3 3.10 REQUIRED COMPONENTS Interpreter)

set(recorder ${PROJECT_SOURCE_DIR}/tools/record)
set(simulate simtlm run --platform a100 --mode functional --threads 1 -- ${Python3_EXECUTABLE} -B)

add_test(NAME record.recorder COMMAND Python3::Interpreter -B
         ${CMAKE_CURRENT_SOURCE_DIR}/test_recorder.py $<TARGET_FILE:simtlm> ${recorder}/record.py)
add_test(NAME record.tensor_sums COMMAND ${simulate} ${CMAKE_CURRENT_SOURCE_DIR}/test_tensor_sums.py)
set_tests_properties(record.tensor_sums PROPERTIES ENVIRONMENT PYTHONPATH=${recorder})

# Each card's record is replayed.
file(GLOB records CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/measurements/*/instructions)
foreach(record ${records})
  cmake_path(GET record PARENT_PATH card)
  cmake_path(GET card FILENAME card)
  add_test(NAME record.${card} COMMAND ${simulate} ${recorder}/record.py check ${record})
endforeach()
