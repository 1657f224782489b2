// A 27-point stencil that walks along z.
KERNEL stencil(GLOBAL const float *in, GLOBAL const float *weight, GLOBAL float *out, int n) {
  for (int z = 1; z < n - 1; z++) {
    float sum = 0;
    FOR(i, 3) FOR(j, 3) FOR(k, 3)
      sum += weight[i * 9 + j * 3 + k] * in[((z + i - 1) * n + j) * n + INDEX + k];
    out[z * n * n + INDEX] = sum;
  }
}
