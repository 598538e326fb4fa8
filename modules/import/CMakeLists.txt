simtlm_module(import PUBLIC simtlm::platform PRIVATE simtlm::yaml)
