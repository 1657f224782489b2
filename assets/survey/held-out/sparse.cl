// A sparse matrix times a few vectors.
KERNEL sparse(GLOBAL const int *starts, GLOBAL const int *columns, GLOBAL const float *values,
              GLOBAL const float *x, GLOBAL float *y) {
  float sum[8] = {0};
  for (int at = starts[INDEX]; at < starts[INDEX + 1]; at++)
    FOR(i, 8) sum[i] += values[at] * x[columns[at] * 8 + i];
  FOR(i, 8) y[INDEX * 8 + i] = sum[i];
}
