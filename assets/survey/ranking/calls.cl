// A Runge-Kutta step whose functions the compiler may or may not inline.
FUNCTION float pressure(float density, GLOBAL const float *table) {
  float sum = 0;
  FOR(i, 6) sum = sum * density + table[i] / (density + table[i + 6]);
  return sum > 0 ? SQRT(sum) : EXP(sum);
}
FUNCTION __attribute__((noinline)) float drag(float speed, float density) {
  return speed * speed * density / (1 + SQRT(speed * speed + density));
}
FUNCTION float slope(float x, float v, GLOBAL const float *table) {
  return pressure(x, table) - drag(v, x);
}
KERNEL calls(GLOBAL float *x, GLOBAL float *v, GLOBAL const float *table, float dt) {
  float p = x[INDEX], s = v[INDEX];
  float a = slope(p, s, table), b = slope(p + dt * s, s + dt * a, table);
  float c = slope(p + dt * (s + dt * a), s + dt * b, table);
  x[INDEX] = p + dt * (s + dt * (a + b));
  v[INDEX] = s + dt * (a + 4 * b + c);
}
