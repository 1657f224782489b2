// A bitonic sort of each thread's own keys.
KERNEL sort(GLOBAL int *keys) {
  int own[16];
  FOR(i, 16) own[i] = keys[INDEX * 16 + i];
  for (int size = 2; size <= 16; size *= 2)
    for (int gap = size / 2; gap > 0; gap /= 2)
      FOR(i, 16) {
        int j = i ^ gap, x = own[i], y = own[j];
        if (j > i && (x > y) == ((i & size) == 0)) { own[i] = y; own[j] = x; }
      }
  FOR(i, 16) keys[INDEX * 16 + i] = own[i];
}
