__kernel void k(__global float *p) { p[0] = p[1] * p[2] + 1.0f; }
