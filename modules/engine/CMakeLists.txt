simtlm_module(engine PUBLIC simtlm::base SystemC::systemc PRIVATE Boost::headers Threads::Threads)
