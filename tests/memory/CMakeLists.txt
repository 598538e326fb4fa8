simtlm_test(memory SYSTEMC simtlm::memory)
