if(NOT TARGET simtlm)
  return()
endif()
simtlm_test(workload SYSTEMC simtlm::workload)
