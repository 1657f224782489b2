// Each statement's code depends on one target feature. It is both OpenCL C and, with -x hip, HIP.
#ifdef __HIP__
#define KERNEL extern "C" __attribute__((global))
#define GLOBAL
#define SHARED __attribute__((shared))
#else
#define KERNEL kernel
#define GLOBAL global
#define SHARED local
#endif
typedef float pair __attribute__((ext_vector_type(2)));
typedef float quad __attribute__((ext_vector_type(4)));

KERNEL void k(GLOBAL pair *p, GLOBAL _Float16 *h, GLOBAL int *q, GLOBAL quad *v) {
  SHARED quad wide[256];
  SHARED int narrow[256];
  int i = __builtin_amdgcn_workitem_id_x(), big[300];
  p[i] = p[i] * p[i + 64] + p[i + 128];
  h[i] = h[i + 64] + h[i + 128];
  for (int j = 0; j < 300; j++) big[j] = q[j];
  wide[i] = v[i];
  narrow[i] = big[q[i]];
  __builtin_amdgcn_s_barrier();
  v[i] = wide[i ^ 1];
  q[i] = narrow[i + 3] + narrow[i + 9];
}
