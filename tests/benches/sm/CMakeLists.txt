simtlm_test(sm_bench SYSTEMC simtlm::sm simtlm::lower)
