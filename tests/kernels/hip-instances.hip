// Eighteen instances of one template, as real libraries have them. The larger ones spill.
#ifdef WITH_RUNTIME
#include <hip/hip_runtime.h>
#endif

#ifndef STRIDE
#define STRIDE 7
#endif

template <typename T, int N>
__attribute__((global)) void smooth(T *data, const T *weights, int steps) {
  int thread = __builtin_amdgcn_workitem_id_x();
  T state[N];
#pragma unroll
  for (int i = 0; i < N; i++) state[i] = data[thread + i * 256];
  for (int step = 0; step < steps; step++) {
#pragma unroll
    for (int i = 0; i < N; i++) state[i] = state[i] * weights[step] + state[(i + STRIDE) % N];
  }
#pragma unroll
  for (int i = 0; i < N; i++) data[thread + i * 256] = state[i];
}

#define INSTANCE(T, N) template __attribute__((global)) void smooth<T, N>(T *, const T *, int);
#define INSTANCES(N) INSTANCE(float, N) INSTANCE(double, N) INSTANCE(int, N)
INSTANCES(8) INSTANCES(16) INSTANCES(24) INSTANCES(32) INSTANCES(48) INSTANCES(64)
