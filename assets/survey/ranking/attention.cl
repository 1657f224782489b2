// One query against all keys, with a running softmax.
KERNEL attention(GLOBAL const float *q, GLOBAL const float *kv, GLOBAL float *out, int keys) {
  float query[56], sum[56], top = -1e30f, weights = 0;
  UNROLLED(d, 56) { query[d] = q[INDEX * 56 + d]; sum[d] = 0; }
  FOR(key, keys) {
    GLOBAL const float *row = kv + (key * 8 + THREAD % 8) * 112;
    float score = 0;
    UNROLLED(d, 56) score += query[d] * row[d];
    float next = MAX(top, score), old = EXP(top - next), weight = EXP(score - next);
    UNROLLED(d, 56) sum[d] = sum[d] * old + weight * row[56 + d];
    weights = weights * old + weight;
    top = next;
  }
  float scale = 1 / weights;
  UNROLLED(d, 56) out[INDEX * 56 + d] = sum[d] * scale;
}
