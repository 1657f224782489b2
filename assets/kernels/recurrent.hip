// A recurrent layer that keeps one row of its state in each thread's registers. It is launched
// with one block of WIDTH threads, but nothing tells the compiler so.
#define KERNEL __attribute__((global))
#define SHARED __attribute__((shared))

template <int WIDTH>
KERNEL void recurrent(const float *keys, const float *values, float *out, int steps) {
  SHARED float key[WIDTH];
  float state[WIDTH] = {};
  int row = __builtin_amdgcn_workitem_id_x();
  for (int step = 0; step < steps; step++) {
    __builtin_amdgcn_s_barrier();
    key[row] = keys[step * WIDTH + row];
    __builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup");
    __builtin_amdgcn_s_barrier();
    __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup");
    float value = values[step * WIDTH + row], sum = 0;
#pragma unroll
    for (int column = 0; column < WIDTH; column++) {
      state[column] = 0.9f * state[column] + value * key[column];
      sum += state[column] * key[column];
    }
    out[step * WIDTH + row] = sum;
  }
}

template KERNEL void recurrent<32>(const float *, const float *, float *, int);
template KERNEL void recurrent<64>(const float *, const float *, float *, int);
template KERNEL void recurrent<128>(const float *, const float *, float *, int);

KERNEL void scale(float *data, float factor) { data[__builtin_amdgcn_workitem_id_x()] *= factor; }
