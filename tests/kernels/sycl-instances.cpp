// Two instances of a SYCL kernel. The larger spills unless it gets the large register file.
#include <sycl/sycl.hpp>

template <int N> class Smooth;

template <int N> void smooth(sycl::queue &queue, float *data, int steps) {
  queue.parallel_for<Smooth<N>>(sycl::nd_range<1>(256, 64), [=](sycl::nd_item<1> item) [[sycl::reqd_sub_group_size(16)]] {
    float *own = data + item.get_global_id(0), state[N];
#pragma unroll
    for (int i = 0; i < N; i++) state[i] = own[i * 256];
    for (int step = 0; step < steps; step++) {
#pragma unroll
      for (int i = 0; i < N; i++) state[i] = state[i] * state[(i + 3) % N] + OFFSET;
    }
    float sum = 0;
#pragma unroll
    for (int i = 0; i < N; i++) sum += state[i];
    *own = sum;
  });
}

template void smooth<8>(sycl::queue &, float *, int);
template void smooth<72>(sycl::queue &, float *, int);
