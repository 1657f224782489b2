// A kernel and host code, with the one declaration that clang needs in place of the HIP headers.
struct dim3 { unsigned x, y, z; };
extern "C" int hipLaunchKernel(const void *, dim3, dim3, void **, unsigned long, struct ihipStream_t *);

extern "C" __attribute__((global)) void k(float *p) {
  p += __builtin_amdgcn_workitem_id_x();
  for (int i = 0; i < 8; i++) p[64 * i] += p[64 * i + 1];
}

extern "C" void on_host(volatile int *p) {
  for (int i = 0; i < 8; i++) p[i] += i;
}
