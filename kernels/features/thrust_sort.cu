// Sorts records by key with Thrust, then reduces, scans and filters the sorted values.
// Stresses library-generated PTX and the runtime queries and temporary allocations behind it.
#include <thrust/copy.h>
#include <thrust/device_vector.h>
#include <thrust/reduce.h>
#include <thrust/scan.h>
#include <thrust/sort.h>

#include <map>
#include <numeric>

#include "../check.cuh"

struct IsOdd {
  __host__ __device__ bool operator()(int value) const { return value % 2 != 0; }
};

template <typename T>
static std::vector<T> to_host(const thrust::device_vector<T>& device) {
  std::vector<T> host(device.size());
  thrust::copy(device.begin(), device.end(), host.begin());
  return host;
}

int main() try {
  const int n = 3000;
  Rng rng;
  const std::vector<uint32_t> keys =
      rng.words(n);  // xorshift never repeats, so the order is unique
  const std::vector<int> values = rng.ints(n, -1000, 1000);

  std::map<uint32_t, int> records;
  for (int i = 0; i < n; ++i) records[keys[i]] = values[i];
  std::vector<uint32_t> sorted_keys;
  std::vector<int> sorted_values, prefix(n), odd;
  for (const auto& [key, value] : records) {
    sorted_keys.push_back(key);
    sorted_values.push_back(value);
    if (IsOdd()(value)) odd.push_back(value);
  }
  std::partial_sum(sorted_values.begin(), sorted_values.end(), prefix.begin());

  thrust::device_vector<uint32_t> d_keys(keys.begin(), keys.end());
  thrust::device_vector<int> d_values(values.begin(), values.end());
  thrust::device_vector<int> d_prefix(n, INT32_MIN), d_odd(n, INT32_MIN);

  thrust::sort_by_key(d_keys.begin(), d_keys.end(), d_values.begin());
  expect_equal("keys", to_host(d_keys), sorted_keys);
  expect_equal("values", to_host(d_values), sorted_values);

  EXPECT(thrust::reduce(d_values.begin(), d_values.end()) == prefix.back());

  thrust::inclusive_scan(d_values.begin(), d_values.end(), d_prefix.begin());
  expect_equal("prefix", to_host(d_prefix), prefix);

  d_odd.erase(thrust::copy_if(d_values.begin(), d_values.end(), d_odd.begin(), IsOdd()),
              d_odd.end());
  expect_equal("odd", to_host(d_odd), odd);
  return pass();
} catch (const std::exception& error) {
  fail("%s", error.what());
}
