// One kernel for each step of a goal that no kernel of the survey gives anything to do.
#define KERNEL extern "C" __attribute__((global)) void
#define BLOCKS_OF(threads) __attribute__((amdgpu_flat_work_group_size(1, threads)))
#define THREAD ((int)__builtin_amdgcn_workitem_id_x())
#define FOR(i, count) for (int i = 0; i < (count); i++)
typedef float floats __attribute__((ext_vector_type(16)));

KERNEL add(float *p) { __hip_atomic_fetch_add(p, 1.f, __ATOMIC_RELAXED, __HIP_MEMORY_SCOPE_AGENT); }

// HIP's headers choose their functions by this macro.
#ifdef __CLANG_GPU_APPROX_TRANSCENDENTALS__
KERNEL sine(float *p) { p[0] = __builtin_amdgcn_sinf(p[1]); }
#else
KERNEL sine(float *p) { p[0] = __builtin_sinf(p[1]); }
#endif

#if defined(__gfx90a__) || defined(__gfx942__)
KERNEL BLOCKS_OF(64) matrix(floats *p, float a, float b) {
  floats sum = p[THREAD];
  // Without a use of AGPRs, clang 22 takes VGPRs by itself.
  asm volatile("" ::: "a15");
  _Pragma("nounroll") FOR(i, 100) sum = __builtin_amdgcn_mfma_f32_32x32x2f32(a, b, sum * a, 0, 0, 0);
  p[THREAD] = sum;
}
#endif

#define TWO_PASSES(name, count)                                        \
  KERNEL BLOCKS_OF(64) name(float *p) {                                \
    float a[count], sum = 0;                                           \
    FOR(i, count) sum += a[i] = p[i * 64 + THREAD] * (sum + 1) + sum * sum - p[i]; \
    FOR(i, count) p[i * 64 + THREAD] = a[count - 1 - i] * sum + p[i];  \
  }
TWO_PASSES(short_array, 48)
TWO_PASSES(long_array, 200)
TWO_PASSES(longer_array, 300)

KERNEL from_lds(float *p) {
  __attribute__((shared)) float tile[256];
  tile[THREAD] = p[THREAD];
  __builtin_amdgcn_s_barrier();
  float sum = 0;
  FOR(i, 128) sum = sum * tile[i] + 1;
  p[THREAD] = sum;
}

#define THREE_ARRAYS(name, threads) KERNEL BLOCKS_OF(threads) name(float *p, const int *where) { three_arrays(p, where); }
static __attribute__((device, always_inline)) void three_arrays(float *p, const int *where) {
  float a[32], b[32], c[32];
  _Pragma("unroll") FOR(i, 32) a[i] = p[i + THREAD], b[i] = p[i * 2 + THREAD], c[i] = p[i * 3 + THREAD];
  _Pragma("nounroll") FOR(i, where[0]) a[where[i]] += b[where[i + 1]] += c[where[i + 2]] += 1;
  p[THREAD] = a[where[1]] + b[where[2]] + c[where[3]];
}

THREE_ARRAYS(in_registers, 64)
THREE_ARRAYS(in_scratch, 1024)
