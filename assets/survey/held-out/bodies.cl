// The pull of all bodies on a few.
KERNEL bodies(GLOBAL const float *body, GLOBAL float *force, int n) {
  float own[4][3], pull[4][3] = {{0}};
  FOR(i, 4) FOR(axis, 3) own[i][axis] = body[(INDEX * 4 + i) * 4 + axis];
  FOR(other, n) FOR(i, 4) {
    float gap[3], square = 0.01f;
    FOR(axis, 3) { gap[axis] = body[other * 4 + axis] - own[i][axis]; square += gap[axis] * gap[axis]; }
    float strength = body[other * 4 + 3] / (square * SQRT(square));
    FOR(axis, 3) pull[i][axis] += gap[axis] * strength;
  }
  FOR(i, 4) FOR(axis, 3) force[(INDEX * 4 + i) * 3 + axis] = pull[i][axis];
}
