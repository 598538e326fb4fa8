simtlm_module(lower PUBLIC simtlm::isa PRIVATE Boost::headers fmt::fmt)
