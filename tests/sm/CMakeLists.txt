simtlm_test(sm SYSTEMC simtlm::sm)
