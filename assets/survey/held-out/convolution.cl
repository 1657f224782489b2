// A 3x3 convolution that makes several channels and pixels at once.
KERNEL convolution(GLOBAL const float *image, GLOBAL const float *filter, GLOBAL float *out, int width) {
  float sum[16][7] = {{0}};
  FOR(row, width) {
    float pixel[9];
    UNROLLED(x, 9) pixel[x] = image[row * width + INDEX * 7 + x];
    UNROLLED(channel, 16) UNROLLED(tap, 3) UNROLLED(x, 7)
      sum[channel][x] += pixel[x + tap] * filter[(row * 16 + channel) * 3 + tap + THREAD / 64];
  }
  UNROLLED(channel, 16) {
    float top = 0;
    UNROLLED(x, 7) top = MAX(top, sum[channel][x]);
    out[channel * width + INDEX] = top;
  }
}
