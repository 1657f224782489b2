// Built with HIP's real headers. The table stays in registers unless an option forbids that.
#include <hip/hip_runtime.h>
#include <vector>

extern "C" __global__ void lookup(float *p, int index) {
  float table[4] = {p[0], p[1], p[2], p[3]};
  table[index & 3] = 0;
  p[threadIdx.x] = table[threadIdx.x & 3];
}

extern "C" __global__ void fill(float *p) { p[threadIdx.x] = 1; }

// It links only against the C++ library.
extern "C" void *host_buffer(int size) { return new std::vector<float>(size); }
