simtlm_test(engine SYSTEMC simtlm::engine)
