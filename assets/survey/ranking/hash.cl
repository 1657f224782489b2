// Rounds of integer mixing on 64-bit words.
KERNEL hash(GLOBAL unsigned long *state, int rounds) {
  unsigned long s[25];
  FOR(i, 25) s[i] = state[INDEX + i * 65536];
  FOR(round, rounds) {
    unsigned long parity[5], t[25];
    FOR(x, 5) parity[x] = s[x] ^ s[x + 5] ^ s[x + 10] ^ s[x + 15] ^ s[x + 20];
    UNROLLED(i, 25) {
      unsigned long word = s[i] ^ parity[(i + 4) % 5] ^ parity[(i + 1) % 5] >> 1;
      t[i * 7 % 25] = word << (i + 1) | word >> (63 - i);
    }
    UNROLLED(i, 25) s[i] = t[i] ^ (~t[(i + 1) % 25] & t[(i + 2) % 25]);
  }
  FOR(i, 25) state[INDEX + i * 65536] = s[i];
}
