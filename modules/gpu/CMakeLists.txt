simtlm_module(gpu PUBLIC simtlm::power simtlm::sm PRIVATE simtlm::memory simtlm::noc simtlm::import)
