// Many independent loads, which a scheduler is tempted to start all at once.
KERNEL gather(GLOBAL const int *places, GLOBAL const float *table, GLOBAL float *out, int n) {
  float value[48];
  UNROLLED(i, 48) value[i] = table[places[INDEX + i * n]];
  float top = value[0], sum = 0;
  UNROLLED(i, 48) top = MAX(top, value[i]);
  UNROLLED(i, 48) sum += value[i] * top;
  UNROLLED(i, 48) out[INDEX + i * n] = value[i] * sum;
}
