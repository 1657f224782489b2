// The edit distance between a short pattern and a text.
KERNEL alignment(GLOBAL const char *patterns, GLOBAL const char *text, GLOBAL int *distance, int n) {
  int cost[48];
  char pattern[48];
  UNROLLED(i, 48) { cost[i] = i; pattern[i] = patterns[INDEX * 48 + i]; }
  FOR(at, n) {
    int diagonal = at, left = at + 1;
    UNROLLED(i, 48) {
      int swap = diagonal + (pattern[i] != text[at]), skip = (cost[i] < left ? cost[i] : left) + 1;
      diagonal = cost[i];
      cost[i] = left = swap < skip ? swap : skip;
    }
  }
  distance[INDEX] = cost[47];
}
