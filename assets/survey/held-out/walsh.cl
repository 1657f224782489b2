// A Walsh-Hadamard transform of each thread's own values.
KERNEL walsh(GLOBAL float *data, int stride) {
  float x[128];
  UNROLLED(i, 128) x[i] = data[INDEX + i * stride];
  UNROLLED(stage, 3) UNROLLED(i, 128) if (!(i & 16 << stage)) {
    float a = x[i], b = x[i + (16 << stage)];
    x[i] = a + b;
    x[i + (16 << stage)] = a - b;
  }
  UNROLLED(i, 128) data[INDEX + i * stride] = x[i];
}
