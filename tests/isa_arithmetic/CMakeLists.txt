simtlm_test(isa_arithmetic simtlm::isa)
