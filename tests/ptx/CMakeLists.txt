simtlm_test(ptx simtlm::ptx)
