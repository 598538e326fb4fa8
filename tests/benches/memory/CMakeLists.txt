simtlm_test(memory_bench SYSTEMC simtlm::memory simtlm::noc)
