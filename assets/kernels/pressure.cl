// Each work-item sums the first 80 powers of a column of samples, for Intel GPUs.
//
// At SIMD16 the sums need 160 of the 32-byte registers of a GPU such as the Arc A770. A thread has
// 128, so they spill unless it is given the large register file.

#define POWERS 80

__kernel __attribute__((intel_reqd_sub_group_size(16)))
void moments(__global float *restrict out, __global const float *restrict samples, int rows) {
  int column = get_global_id(0), columns = get_global_size(0);

  float sums[POWERS] = {0.0f};
  for (int row = 0; row < rows; row++) {
    float sample = samples[row * columns + column], power = 1.0f;
#pragma unroll
    for (int i = 0; i < POWERS; i++) {
      power *= sample;
      sums[i] += power;
    }
  }
#pragma unroll
  for (int i = 0; i < POWERS; i++)
    out[i * columns + column] = sums[i];
}
