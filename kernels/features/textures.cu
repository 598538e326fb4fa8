// Fetches from a texture object over linear memory and samples a 2D array in six configurations.
// Stresses point and bilinear filtering, the four address modes and normalised coordinates.
#include "../check.cuh"

constexpr int kWidth = 16, kHeight = 8, kSamples = 256;

struct Sampling {
  const char* name;
  cudaTextureFilterMode filter;
  cudaTextureAddressMode address;
  bool normalised;
};

__global__ void fetch(cudaTextureObject_t texture, const int* indices, int2* out) {
  out[threadIdx.x] = tex1Dfetch<int2>(texture, indices[threadIdx.x]);
}

__global__ void sample(cudaTextureObject_t texture, const float2* points, float2 unit, float* out) {
  const float2 point = points[threadIdx.x];
  out[threadIdx.x] = tex2D<float>(texture, point.x * unit.x, point.y * unit.y);
}

// The texel that index i stands for, or -1 for the border.
static int resolve(int i, int size, cudaTextureAddressMode mode) {
  const int phase = (i % (2 * size) + 2 * size) % (2 * size);
  switch (mode) {
    case cudaAddressModeClamp:
      return std::clamp(i, 0, size - 1);
    case cudaAddressModeWrap:
      return phase % size;
    case cudaAddressModeMirror:
      return phase < size ? phase : 2 * size - 1 - phase;
    default:
      return i >= 0 && i < size ? i : -1;
  }
}

static double reference(const std::vector<float>& image, const Sampling& how, float2 point) {
  const auto texel = [&](double x, double y) -> double {
    const int col = resolve(int(std::floor(x)), kWidth, how.address);
    const int row = resolve(int(std::floor(y)), kHeight, how.address);
    return col < 0 || row < 0 ? 0 : image[row * kWidth + col];
  };
  if (how.filter == cudaFilterModePoint) return texel(point.x, point.y);
  const double x = point.x - 0.5, y = point.y - 0.5, u = x - std::floor(x), v = y - std::floor(y);
  return (1 - v) * ((1 - u) * texel(x, y) + u * texel(x + 1, y)) +
         v * ((1 - u) * texel(x, y + 1) + u * texel(x + 1, y + 1));
}

static void check_linear_memory(Rng& rng) {
  const int texels = 100;
  const std::vector<int> data = rng.ints(2 * texels, -1000000, 1000000);
  const std::vector<int> indices = rng.ints(kSamples, 0, texels - 1);
  DeviceArray<int> d_data(data), d_indices(indices), d_out(2 * kSamples);

  cudaResourceDesc resource{};
  resource.resType = cudaResourceTypeLinear;
  resource.res.linear.devPtr = d_data.get();
  resource.res.linear.desc = cudaCreateChannelDesc<int2>();
  resource.res.linear.sizeInBytes = d_data.bytes();
  cudaTextureDesc description{};
  description.readMode = cudaReadModeElementType;
  cudaTextureObject_t texture = 0;
  CUDA_CHECK(cudaCreateTextureObject(&texture, &resource, &description, nullptr));
  fetch<<<1, kSamples>>>(texture, d_indices, reinterpret_cast<int2*>(d_out.get()));
  CUDA_SYNC();
  CUDA_CHECK(cudaDestroyTextureObject(texture));

  std::vector<int> want;
  for (int i : indices) want.insert(want.end(), {data[2 * i], data[2 * i + 1]});
  expect_equal("linear memory", d_out.to_host(), want);
}

static void check_array(Rng& rng) {
  const std::vector<float> image = rng.floats(kWidth * kHeight, 0, 1);
  // Odd eighths of a texel avoid texel edges and are exact in the filter's 8-bit weights.
  std::vector<float2> points(kSamples);
  for (float2& point : points)
    point = {rng.between(-2 * kWidth, 6 * kWidth) / 4.0f + 0.125f,
             rng.between(-2 * kHeight, 6 * kHeight) / 4.0f + 0.125f};
  DeviceArray<float2> d_points(points);

  cudaResourceDesc resource{};
  resource.resType = cudaResourceTypeArray;
  cudaArray_t& array = resource.res.array.array;
  const cudaChannelFormatDesc channel = cudaCreateChannelDesc<float>();
  const size_t row_bytes = kWidth * sizeof(float);
  CUDA_CHECK(cudaMallocArray(&array, &channel, kWidth, kHeight));
  CUDA_CHECK(cudaMemcpy2DToArray(array, 0, 0, image.data(), row_bytes, row_bytes, kHeight,
                                 cudaMemcpyHostToDevice));

  const Sampling samplings[] = {
      {"point clamp", cudaFilterModePoint, cudaAddressModeClamp, false},
      {"point wrap", cudaFilterModePoint, cudaAddressModeWrap, true},
      {"point mirror", cudaFilterModePoint, cudaAddressModeMirror, true},
      {"linear clamp", cudaFilterModeLinear, cudaAddressModeClamp, false},
      {"linear wrap", cudaFilterModeLinear, cudaAddressModeWrap, true},
      {"linear border", cudaFilterModeLinear, cudaAddressModeBorder, true},
  };
  for (const Sampling& how : samplings) {
    cudaTextureDesc description{};
    description.addressMode[0] = description.addressMode[1] = how.address;
    description.filterMode = how.filter;
    description.readMode = cudaReadModeElementType;
    description.normalizedCoords = how.normalised;
    cudaTextureObject_t texture = 0;
    CUDA_CHECK(cudaCreateTextureObject(&texture, &resource, &description, nullptr));
    DeviceArray<float> d_out(kSamples);
    const float2 unit = how.normalised ? float2{1.0f / kWidth, 1.0f / kHeight} : float2{1, 1};
    sample<<<1, kSamples>>>(texture, d_points, unit, d_out);
    CUDA_SYNC();
    CUDA_CHECK(cudaDestroyTextureObject(texture));

    std::vector<double> want;
    for (float2 point : points) want.push_back(reference(image, how, point));
    // The precision of the blend is undocumented; a wrong texel or weight errs by far more.
    expect_close(how.name, d_out.to_host(), want, how.filter == cudaFilterModePoint ? 0 : 0x1p-12);
  }
  CUDA_CHECK(cudaFreeArray(array));
}

int main() {
  Rng rng;
  check_linear_memory(rng);
  check_array(rng);
  return pass();
}
