// Two instances of a SYCL kernel, of which the larger spills. SYCL's headers take seconds to compile,
// so it does without them.
template <typename Name, typename Body> [[clang::sycl_kernel]] void launch(const Body &body) {
  body();
}

__attribute__((sycl_device)) unsigned long __spirv_BuiltInGlobalInvocationId(int);

template <int N> class Smooth;

template <int N> void smooth(float *data, int steps) {
  launch<Smooth<N>>([=]() [[sycl::reqd_sub_group_size(16)]] {
#ifdef __SYCL_DEVICE_ONLY__
    float *own = data + __spirv_BuiltInGlobalInvocationId(0), state[N], sum = 0;
#pragma unroll
    for (int i = 0; i < N; i++) state[i] = own[i * 256];
    for (int step = 0; step < steps; step++) {
#pragma unroll
      for (int i = 0; i < N; i++) state[i] = state[i] * state[(i + 3) % N] + OFFSET;
    }
#pragma unroll
    for (int i = 0; i < N; i++) sum += state[i];
    *own = sum;
#endif
  });
}

template void smooth<8>(float *, int);
template void smooth<72>(float *, int);
