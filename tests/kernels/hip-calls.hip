// Kernels whose own figures do not tell the whole story. It needs no HIP headers.
#define __global__ __attribute__((global))
#define __device__ __attribute__((device))
#define __shared__ __attribute__((shared))

struct dim3 { unsigned x, y, z; };
extern "C" int hipLaunchKernel(const void *, dim3, dim3, void **, unsigned long, void *);

__device__ __attribute__((noinline)) float hungry(volatile float *p) {
  float a[80], sum = 0;
#pragma unroll
  for (int i = 0; i < 80; i++) a[i] = p[i];
#pragma unroll
  for (int i = 0; i < 80; i++) p[i] = sum += a[79 - i] * a[i];
  return sum;
}

__device__ __attribute__((noinline)) int tree(int n) {
  return n < 2 ? n : tree(n - 1) * 3 + tree(n - 2) * tree(n - 3);
}

extern "C" __global__ void calls(float *p) { p[0] = hungry(p); }

extern "C" __global__ void recurses(int *p, int n) { p[0] = tree(n); }

extern "C" __global__ void shares(int *p, int n) {
  extern __shared__ int tile[];
  tile[n] = p[0];
  __builtin_amdgcn_s_barrier();
  p[1] = tile[3];
}
