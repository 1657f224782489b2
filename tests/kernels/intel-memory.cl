// Kernels that use memory without spilling.
kernel void private_array(global float *p, int n) {
  float a[2000];
  int id = get_global_id(0);
  for (int i = 0; i < n; i++) a[i] = p[i + id];
  p[id] = a[(int)p[0]];
}

kernel void fixed_slm(global float *p) {
  local float tile[1024];
  tile[get_local_id(0)] = p[0];
  barrier(CLK_LOCAL_MEM_FENCE);
  p[1] = tile[5];
}

kernel void given_slm(global float *p, local float *tile) {
  tile[get_local_id(0)] = p[0];
  barrier(CLK_LOCAL_MEM_FENCE);
  p[1] = tile[5];
}
