// Arrays, and texture and surface objects, through both APIs.
#include <cuda.h>

#include <numeric>
#include <vector>

#include "scenarios.cuh"

// cudaMemcpyToArray and its kin are still in use.
#pragma GCC diagnostic ignored "-Wdeprecated-declarations"

namespace {

constexpr int kWidth = 5, kHeight = 3, kDepth = 2;  // so that rows are padded
constexpr size_t kRow = kWidth * sizeof(float);

const cudaChannelFormatDesc kFloat{32, 0, 0, 0, cudaChannelFormatKindFloat};

std::vector<float> counting(int count) {
  std::vector<float> values(count);
  std::iota(values.begin(), values.end(), 0.0f);
  return values;
}

cudaResourceDesc resource_of(cudaArray_t array) {
  cudaResourceDesc resource{};
  resource.res.array.array = array;
  return resource;
}

cudaTextureObject_t texture_of(const cudaResourceDesc& resource, const cudaTextureDesc& how = {},
                               const cudaResourceViewDesc* view = nullptr) {
  cudaTextureObject_t texture = 0;
  OK(cudaCreateTextureObject(&texture, &resource, &how, view));
  return texture;
}

enum Fetch { kLinear, kPlane, kVolume, kLayer, kLevel };
__managed__ float fetched;

__global__ void sample(cudaTextureObject_t texture, Fetch fetch, float x, float y, float z) {
  fetched = fetch == kLinear   ? tex1Dfetch<float>(texture, int(x))
            : fetch == kPlane  ? tex2D<float>(texture, x, y)
            : fetch == kVolume ? tex3D<float>(texture, x, y, z)
            : fetch == kLayer  ? tex2DLayered<float>(texture, x, y, int(z))
                               : tex2DLod<float>(texture, x, y, z);
}

// Destroying the object waits for the kernel.
float sample_once(cudaTextureObject_t texture, Fetch fetch, float x, float y = 0, float z = 0) {
  sample<<<1, 1>>>(texture, fetch, x, y, z);
  OK(cudaDestroyTextureObject(texture));
  OK(cudaDeviceSynchronize());
  return fetched;
}

__global__ void negate(cudaSurfaceObject_t surface) {
  const int x = threadIdx.x * sizeof(float), y = threadIdx.y;
  surf2Dwrite(-surf2Dread<float>(surface, x, y, cudaBoundaryModeZero), surface, x, y,
              cudaBoundaryModeZero);
}

void planes() {
  cudaArray_t array = nullptr;
  OK(cudaMallocArray(&array, &kFloat, kWidth, kHeight, cudaArraySurfaceLoadStore));
  const std::vector<float> image = counting(kWidth * kHeight);
  OK(cudaMemcpy2DToArray(array, 0, 0, image.data(), kRow, kRow, kHeight, cudaMemcpyHostToDevice));
  cudaTextureDesc bilinear{};
  bilinear.filterMode = cudaFilterModeLinear;
  CHECK(sample_once(texture_of(resource_of(array), bilinear), kPlane, 2, 1) == 4);  // 1, 2, 6, 7
  // Without normalised coordinates, wrapping becomes clamping.
  CHECK(sample_once(texture_of(resource_of(array)), kPlane, 6, 0) == 4);

  const cudaResourceDesc resource = resource_of(array);
  cudaSurfaceObject_t surface = 0;
  OK(cudaCreateSurfaceObject(&surface, &resource));
  negate<<<1, dim3(8, 4)>>>(surface);
  float run[9];
  OK(cudaMemcpyFromArray(run, array, 3 * sizeof(float), 0, sizeof run, cudaMemcpyDeviceToHost));
  for (int n = 0; n < 9; ++n) CHECK(run[n] == -3 - n);

  CHECK(cudaMemcpy2DFromArray(run, kRow, array, 4, 0, kRow, 1, cudaMemcpyDeviceToHost) ==
        cudaErrorInvalidValue);
  CHECK(cudaMemcpyToArray(array, 0, 0, run, 4, cudaMemcpyDeviceToHost) ==
        cudaErrorInvalidMemcpyDirection);
  CHECK(cudaDestroyTextureObject(surface) == cudaErrorInvalidValue);
  OK(cudaDestroySurfaceObject(surface));
  OK(cudaFreeArray(array));
  CHECK(cudaFreeArray(array) == cudaErrorInvalidResourceHandle);
}

cudaArray_t volume(unsigned flags) {
  std::vector<float> values = counting(kWidth * kHeight * kDepth);
  cudaMemcpy3DParms copy{};
  copy.extent = {kWidth, kHeight, kDepth};
  OK(cudaMalloc3DArray(&copy.dstArray, &kFloat, copy.extent, flags));
  copy.srcPtr = {values.data(), kRow, kWidth, kHeight};
  copy.kind = cudaMemcpyHostToDevice;
  OK(cudaMemcpy3DAsync(&copy));
  return copy.dstArray;
}

void volumes_and_views() {
  CHECK(sample_once(texture_of(resource_of(volume(0))), kVolume, 4, 2, 1) == 29);
  const cudaResourceDesc layers = resource_of(volume(cudaArrayLayered));
  const cudaResourceViewDesc view{cudaResViewFormatFloat1, kWidth, kHeight, kDepth, 0, 0, 1, 1};
  CHECK(sample_once(texture_of(layers, {}, &view), kLayer, 1, 1, 0) == 21);
  cudaExtent extent;
  unsigned flags = 0;
  OK(cudaArrayGetInfo(nullptr, &extent, &flags, layers.res.array.array));
  CHECK(extent.depth == kDepth && flags == cudaArrayLayered);
}

void mipmaps() {
  cudaResourceDesc resource{cudaResourceTypeMipmappedArray};
  cudaMipmappedArray_t& mipmap = resource.res.mipmap.mipmap;
  OK(cudaMallocMipmappedArray(&mipmap, &kFloat, {2, 2, 0}, 9));
  const float values[] = {1, 2, 3, 4, 20};
  cudaArray_t level = nullptr;
  for (unsigned n = 0; n < 2; ++n) {
    OK(cudaGetMipmappedArrayLevel(&level, mipmap, n));
    OK(cudaMemcpyToArray(level, 0, 0, values + 4 * n, 16 >> 2 * n, cudaMemcpyDefault));
  }
  CHECK(cudaGetMipmappedArrayLevel(&level, mipmap, 2) == cudaErrorInvalidValue);
  cudaTextureDesc how{};
  how.normalizedCoords = 1;
  how.mipmapFilterMode = cudaFilterModeLinear;
  how.maxMipmapLevelClamp = 1;
  CHECK(sample_once(texture_of(resource, how), kLevel, 0.75f, 0.75f, 0.5f) == 12);
  OK(cudaFreeMipmappedArray(mipmap));
}

void linear_memory() {
  const std::vector<float> values = counting(32);
  float* memory = nullptr;
  OK(cudaMalloc(&memory, 128));
  OK(cudaMemcpy(memory, values.data(), 128, cudaMemcpyHostToDevice));
  cudaResourceDesc resource{cudaResourceTypePitch2D};
  resource.res.pitch2D = {memory, kFloat, kWidth, kHeight, 32};
  CHECK(sample_once(texture_of(resource), kPlane, 1, 2) == 17);
  resource.resType = cudaResourceTypeLinear;
  resource.res.linear = {memory, kFloat, 64};
  CHECK(sample_once(texture_of(resource), kLinear, 15) == 15);
  CHECK(sample_once(texture_of(resource), kLinear, 16) == 0);

  const cudaTextureDesc how{};
  cudaTextureObject_t texture = 0;
  resource.res.linear.devPtr = memory + 1;
  CHECK(cudaCreateTextureObject(&texture, &resource, &how, nullptr) == cudaErrorInvalidValue);
}

void refusals() {
  cudaArray_t array = nullptr;
  cudaDeviceProp properties;
  OK(cudaGetDeviceProperties(&properties, 0));
  CHECK(cudaMallocArray(&array, &kFloat, 1, properties.maxTexture2D[1] + 1) ==
        cudaErrorInvalidValue);
  CHECK(cudaMalloc3DArray(&array, &kFloat, {4, 4, 5}, cudaArrayCubemap) == cudaErrorInvalidValue);
  const cudaChannelFormatDesc three{8, 8, 8, 0, cudaChannelFormatKindUnsigned};
  CHECK(cudaMallocArray(&array, &three, 4) == cudaErrorInvalidChannelDescriptor);

  const cudaChannelFormatDesc integers = cudaCreateChannelDesc<int>();
  OK(cudaMallocArray(&array, &integers, 1, properties.maxTexture2D[1]));
  const cudaResourceDesc resource = resource_of(array);
  cudaTextureDesc how{};
  how.filterMode = cudaFilterModeLinear;
  cudaTextureObject_t texture = 0;
  CHECK(cudaCreateTextureObject(&texture, &resource, &how, nullptr) ==
        cudaErrorInvalidFilterSetting);
}

void through_the_driver() {
  const CUDA_ARRAY_DESCRIPTOR shape{2, 2, CU_AD_FORMAT_UNSIGNED_INT8, 1};
  CUDA_RESOURCE_DESC resource{};
  OK(DRIVER(cuArrayCreate)(&resource.res.array.hArray, &shape));
  const unsigned char texels[] = {0, 0, 255, 51};
  CUDA_MEMCPY2D copy{};
  copy.srcMemoryType = CU_MEMORYTYPE_HOST;
  copy.srcHost = texels;
  copy.dstMemoryType = CU_MEMORYTYPE_ARRAY;
  copy.dstArray = resource.res.array.hArray;
  copy.srcPitch = copy.WidthInBytes = copy.Height = 2;
  OK(DRIVER(cuMemcpy2D)(&copy));

  CUDA_TEXTURE_DESC how{};
  how.flags = CU_TRSF_NORMALIZED_COORDINATES;
  CUtexObject texture = 0;
  OK(DRIVER(cuTexObjectCreate)(&texture, &resource, &how, nullptr));
  cudaTextureDesc seen{};
  OK(cudaGetTextureObjectTextureDesc(&seen, texture));
  CHECK(seen.normalizedCoords == 1 && seen.readMode == cudaReadModeNormalizedFloat);
  CHECK(sample_once(texture, kPlane, -0.25f, 0.75f) == 0.2f);
  CUDA_ARRAY3D_DESCRIPTOR found{};
  OK(DRIVER(cuArray3DGetDescriptor)(&found, copy.dstArray));
  CHECK(found.Height == 2 && found.Depth == 0 && found.Format == shape.Format);
  OK(DRIVER(cuArrayDestroy)(copy.dstArray));
}

}  // namespace

void textures() {
  planes();
  volumes_and_views();
  mipmaps();
  linear_memory();
  refusals();
  through_the_driver();
}
