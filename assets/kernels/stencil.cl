// A one-dimensional stencil whose taps are picked at run time, for AMD GPUs.
//
// `window` is indexed by a variable, so it stays in registers only if the compiler makes a vector
// of it. Otherwise it goes to scratch memory. Built-in functions stand in for get_global_id, so
// that no ROCm library is needed.

#define WIDTH 16
#define GROUP 256

__kernel __attribute__((reqd_work_group_size(GROUP, 1, 1)))
void stencil(__global float *restrict out, __global const float *restrict in,
             __global const int *restrict offsets, __global const float *restrict weights, int taps) {
  unsigned cell = __builtin_amdgcn_workgroup_id_x() * GROUP + __builtin_amdgcn_workitem_id_x();

  float window[WIDTH];
  for (int i = 0; i < WIDTH; i++)
    window[i] = in[cell + i];

  float sum = 0.0f;
  for (int tap = 0; tap < taps; tap++)
    sum += weights[tap] * window[offsets[cell + tap] & (WIDTH - 1)];
  out[cell] = sum;
}
