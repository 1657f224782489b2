// The mean and variance of a row, through a tree in local memory.
KERNEL reduction(GLOBAL const float *in, GLOBAL float *out, int n) {
  SHARED float sums[256], squares[256];
  float sum = 0, square = 0;
  for (int i = THREAD; i < n; i += 256) {
    float x = in[BLOCK * n + i];
    sum += x;
    square += x * x;
  }
  sums[THREAD] = sum;
  squares[THREAD] = square;
  for (int step = 128; step > 0; step /= 2) {
    BARRIER();
    if (THREAD < step) {
      sums[THREAD] += sums[THREAD + step];
      squares[THREAD] += squares[THREAD + step];
    }
  }
  if (THREAD == 0) out[BLOCK] = SQRT(squares[0] / n - sums[0] * sums[0] / n / n);
}
