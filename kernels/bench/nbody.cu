// Computes all-pairs softened gravity within independent 64-body clusters, a block per cluster.
// Stresses FMA and reciprocal-square-root throughput with broadcast shared-memory loads.
#include "../check.cuh"

constexpr int kBodies = 64;
constexpr float kSoftening = 0.25f;

// A body is (x, y, z, mass); the result holds three components per body.
__global__ void accelerate(const float4* bodies, float* acceleration) {
  __shared__ float4 cluster[kBodies];
  const int i = blockIdx.x * kBodies + threadIdx.x;
  const float4 self = bodies[i];
  cluster[threadIdx.x] = self;
  __syncthreads();
  float ax = 0, ay = 0, az = 0;
#pragma unroll 8
  for (int j = 0; j < kBodies; ++j) {
    const float4 other = cluster[j];
    const float dx = other.x - self.x, dy = other.y - self.y, dz = other.z - self.z;
    const float inverse = rsqrtf(kSoftening + dx * dx + dy * dy + dz * dz);
    const float pull = other.w * inverse * inverse * inverse;
    ax += pull * dx;
    ay += pull * dy;
    az += pull * dz;
  }
  acceleration[3 * i] = ax;
  acceleration[3 * i + 1] = ay;
  acceleration[3 * i + 2] = az;
}

int main(int argc, char** argv) {
  const int clusters = 480 * parse_scale(argc, argv), n = clusters * kBodies;
  Rng rng;
  std::vector<float4> bodies(n);
  for (float4& body : bodies)
    body = {rng.uniform(-1, 1), rng.uniform(-1, 1), rng.uniform(-1, 1),
            rng.uniform(0.5f, 1) / kBodies};

  DeviceArray<float4> d_bodies(bodies);
  DeviceArray<float> d_acceleration(3 * n);
  accelerate<<<clusters, kBodies>>>(d_bodies, d_acceleration);
  CUDA_SYNC();

  std::vector<double> want(3 * n);
  for (int i = 0; i < n; ++i)
    for (int j = i - i % kBodies; j < i; ++j) {
      const float4 p = bodies[i], q = bodies[j];
      const double d[3] = {double(q.x) - p.x, double(q.y) - p.y, double(q.z) - p.z};
      const double square = kSoftening + d[0] * d[0] + d[1] * d[1] + d[2] * d[2];
      const double inverse_cube = 1 / (square * std::sqrt(square));
      for (int axis = 0; axis < 3; ++axis) {
        want[3 * i + axis] += q.w * inverse_cube * d[axis];
        want[3 * j + axis] -= p.w * inverse_cube * d[axis];
      }
    }
  // The terms' magnitudes add up to less than 1.6. Each is good to about 24 units of 2^-24
  // (rsqrtf: 2 ulp, cubed), and the summation costs at most 64 more.
  expect_close("acceleration", d_acceleration.to_host(), want, 1.6 * (24 + 64) * 0x1p-24);
  return pass();
}
