simtlm_module(base PUBLIC fmt::fmt)
