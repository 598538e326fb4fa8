if(NOT TARGET simtlm::device)
  return()
endif()
simtlm_module(workload PUBLIC simtlm::gpu PRIVATE simtlm::device simtlm::yaml)
