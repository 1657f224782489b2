// A tile of a matrix product, with its accumulators in registers.
KERNEL gemm(GLOBAL const float *a, GLOBAL const float *b, GLOBAL float *c, int n) {
  SHARED float left[4][160], right[4][192];
  float sum[10][12] = {{0}};
  for (int step = 0; step < n; step += 4) {
    FOR(k, 4) {
      left[k][THREAD % 160] = a[(step + k) * n + INDEX];
      right[k][THREAD % 192] = b[(step + k) * n + INDEX];
    }
    BARRIER();
    for (int k = 0; k < n % 5; k++)
      UNROLLED(i, 10) UNROLLED(j, 12)
        sum[i][j] += left[k][THREAD / 16 * 10 + i] * right[k][THREAD % 16 * 12 + j];
    BARRIER();
  }
  UNROLLED(i, 10) UNROLLED(j, 3)
    c[(INDEX + i) * n + j] = sum[i][j] * sum[i][j + 3] + sum[i][j + 6] * sum[i][j + 9];
}
