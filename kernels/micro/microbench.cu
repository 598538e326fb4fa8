// The microbenchmarks of `simtlm calibrate`, for any platform or real GPU. Prints CSV.
// Usage: microbench [--full | --steady SECONDS] [NAME...]
//   NAME      only the benchmarks whose names start so, such as fp32 or shared.load
//   --full    longer runs and more points: for a real card, and slow under simulation
//   --steady  in place of the benchmarks, loops that each hold the GPU at one load, for measuring
//             watts. With 0 seconds each is three short launches, for a simulator's counters.
#include "suite/arithmetic.cuh"
#include "suite/atomics.cuh"
#include "suite/bandwidth.cuh"
#include "suite/latency.cuh"
#include "suite/launches.cuh"
#include "suite/on_chip.cuh"
#include "suite/steady.cuh"
#include "suite/synchronization.cuh"

Options parse_options(int argc, char** argv) {
  Options options;
  for (int i = 1; i < argc; ++i) {
    const std::string argument = argv[i];
    if (argument == "--full") {
      options.full = true;
    } else if (argument == "--steady" && i + 1 < argc) {
      char* end = nullptr;
      const double seconds = std::strtod(argv[++i], &end);
      if (end == argv[i] || *end != '\0' || !(seconds >= 0 && seconds <= 3600)) {
        fail("--steady takes 0 to 3600 seconds, not '%s'", argv[i]);
      }
      options.steady_seconds = seconds;
    } else if (argument[0] == '-') {
      fail("usage: microbench [--full | --steady SECONDS] [NAME...]");
    } else {
      options.filters.push_back(argument);
    }
  }
  return options;
}

int main(int argc, char** argv) {
  Suite suite(parse_options(argc, argv));
  if (suite.options.steady_seconds) {
    run_steady_loops(suite);
  } else {
    measure_arithmetic(suite);
    measure_shared_memory(suite);
    measure_constant_memory(suite);
    measure_latencies(suite);
    measure_caches(suite);
    measure_dram(suite);
    measure_atomics(suite);
    measure_synchronization(suite);
    measure_launches(suite);
  }
  suite.refuse_unused_filters();
}
