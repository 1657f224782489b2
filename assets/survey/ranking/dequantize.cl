// Four-bit weights times a vector.
KERNEL dequantize(GLOBAL const unsigned *packed, GLOBAL const float *scales, GLOBAL const float *x,
                  GLOBAL float *y, int blocks) {
  float sum[2] = {0, 0};
  FOR(block, blocks) UNROLLED(row, 2) {
    int at = (INDEX * 2 + row) * blocks + block;
    float part = 0;
    FOR(word, 4) FOR(i, 8)
      part += ((int)(packed[at * 4 + word] >> 4 * i & 15) - 8) * x[block * 32 + word * 8 + i];
    sum[row] += part * scales[at];
  }
  FOR(row, 2) y[INDEX * 2 + row] = sum[row];
}
