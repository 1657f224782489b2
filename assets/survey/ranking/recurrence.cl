// A recurrent layer whose state stays in registers over all time steps.
KERNEL recurrence(GLOBAL const float *in, GLOBAL float *out, int steps) {
  SHARED float key[256], decay[256];
  float state[112];
  UNROLLED(i, 112) state[i] = out[INDEX + i * steps];
  FOR(t, steps) {
    key[THREAD] = in[t * 512 + THREAD];
    decay[THREAD] = in[t * 512 + 256 + THREAD];
    BARRIER();
    float value = in[INDEX + t], y = 0;
    UNROLLED(i, 112) { state[i] = state[i] * decay[i] + key[i] * value; y += state[i] * key[i + 112]; }
    out[t * 256 + INDEX] = y;
    BARRIER();
  }
}
