// Runs CUB's device-wide radix sort, exclusive scan and histogram on inputs of several tiles.
// Stresses decoupled look-back between blocks, inline PTX and occupancy queries.
#include <cub/device/device_histogram.cuh>
#include <cub/device/device_radix_sort.cuh>
#include <cub/device/device_scan.cuh>
#include <numeric>

#include "../check.cuh"

// A CUB algorithm is called twice: to size its scratch space, then to run.
template <typename Algorithm>
static void run(Algorithm algorithm) {
  size_t bytes = 0;
  CUDA_CHECK(algorithm(nullptr, bytes));
  DeviceArray<char> d_scratch(std::max<size_t>(bytes, 1));
  CUDA_CHECK(algorithm(d_scratch.get(), bytes));
  CUDA_SYNC();
}

int main() {
  // The sort takes 11776 pairs per tile on sm_75, so this is two full tiles and a partial one.
  const int n = 25000, key_bits = 12, key_limit = 1 << key_bits, bins = 64;
  Rng rng;
  std::vector<uint32_t> keys(n);
  for (uint32_t& key : keys) key = rng.between(0, key_limit - 1);
  std::vector<int> order(n);
  std::iota(order.begin(), order.end(), 0);

  DeviceArray<uint32_t> d_keys(keys), d_sorted(n), d_prefix(n);
  DeviceArray<int> d_indices(order), d_order(n), d_counts(bins);
  run([&](void* scratch, size_t& bytes) {
    return cub::DeviceRadixSort::SortPairs(scratch, bytes, d_keys.get(), d_sorted.get(),
                                           d_indices.get(), d_order.get(), n, 0, key_bits);
  });
  run([&](void* scratch, size_t& bytes) {
    return cub::DeviceScan::ExclusiveSum(scratch, bytes, d_keys.get(), d_prefix.get(), n);
  });
  run([&](void* scratch, size_t& bytes) {
    return cub::DeviceHistogram::HistogramEven(scratch, bytes, d_keys.get(), d_counts.get(),
                                               bins + 1, 0u, uint32_t(key_limit), n);
  });

  std::stable_sort(order.begin(), order.end(), [&](int a, int b) { return keys[a] < keys[b]; });
  std::vector<uint32_t> sorted(n), prefix(n);
  std::vector<int> counts(bins);
  for (int i = 0; i < n; ++i) {
    sorted[i] = keys[order[i]];
    prefix[i] = i == 0 ? 0 : prefix[i - 1] + keys[i - 1];
    ++counts[keys[i] / (key_limit / bins)];
  }
  expect_equal("sorted", d_sorted.to_host(), sorted);
  expect_equal("order", d_order.to_host(), order);
  expect_equal("prefix", d_prefix.to_host(), prefix);
  expect_equal("counts", d_counts.to_host(), counts);
  return pass();
}
