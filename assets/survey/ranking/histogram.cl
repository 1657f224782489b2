// Atomics in local and then in global memory.
KERNEL histogram(GLOBAL const unsigned char *pixels, GLOBAL int *counts, int n) {
  SHARED int own[256];
  own[THREAD] = 0;
  BARRIER();
  for (int i = INDEX; i < n; i += 65536) ADD_ATOMICALLY(&own[pixels[i]], 1);
  BARRIER();
  if (own[THREAD]) ADD_ATOMICALLY(&counts[THREAD], own[THREAD]);
  ADD_ATOMICALLY(&counts[256], THREAD);
}
