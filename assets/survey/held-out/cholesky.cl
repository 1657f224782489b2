// Factors a small matrix for each thread.
KERNEL cholesky(GLOBAL float *matrices) {
  float m[8][8];
  FOR(i, 8) FOR(j, 8) m[i][j] = matrices[INDEX * 64 + i * 8 + j];
  FOR(j, 8) {
    FOR(k, j) for (int i = j; i < 8; i++) m[i][j] -= m[i][k] * m[j][k];
    float scale = 1 / SQRT(m[j][j]);
    for (int i = j; i < 8; i++) m[i][j] *= scale;
  }
  FOR(i, 8) FOR(j, i + 1) matrices[INDEX * 64 + i * 8 + j] = m[i][j];
}
