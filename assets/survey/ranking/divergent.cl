// Each thread walks its own way down a tree, with a stack.
KERNEL divergent(GLOBAL const int *children, GLOBAL const float *bounds, GLOBAL float *nearest) {
  int stack[24], depth = 1;
  float point = nearest[INDEX], best = 1e30f;
  stack[0] = 0;
  while (depth > 0) {
    int node = stack[--depth];
    float low = bounds[2 * node], high = bounds[2 * node + 1];
    if (point < low - best || point > high + best) continue;
    int child = children[node];
    if (child < 0) {
      float distance = point > low ? point - low : low - point;
      if (distance < best) best = distance;
      if (best == 0) break;
    } else if (depth < 22) {
      stack[depth++] = child + (point < 0.5f * (low + high));
      stack[depth++] = child + (point >= 0.5f * (low + high));
    }
  }
  nearest[INDEX] = best;
}
