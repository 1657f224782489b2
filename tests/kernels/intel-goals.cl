// One kernel for each step of a goal that no kernel of the survey gives anything to do.
kernel void constant_as_double(global float *p) { p[0] = p[1] * 0.1 + p[2]; }

__attribute__((intel_reqd_sub_group_size(16)))
kernel void indexed(global float *p, global const int *where) {
  float a[48];
  for (int i = 0; i < 48; i++) a[i] = p[i * 64 + get_global_id(0)];
  for (int i = 0; i < where[0]; i++) a[where[i + 1]] += 1;
  p[get_global_id(0)] = a[where[1]];
}
