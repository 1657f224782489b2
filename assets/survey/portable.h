// Lets one kernel compile as HIP, with no ROCm installed, and as OpenCL C.
#ifdef __HIP__
#define KERNEL extern "C" __attribute__((global)) void
#define FUNCTION static __attribute__((device))
#define GLOBAL
#define SHARED __attribute__((shared))
#define THREAD ((int)__builtin_amdgcn_workitem_id_x())
#define BLOCK ((int)__builtin_amdgcn_workgroup_id_x())
#define BARRIER()                                        \
  __builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup"); \
  __builtin_amdgcn_s_barrier();                          \
  __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup")
#define ADD_ATOMICALLY(pointer, value) __atomic_fetch_add(pointer, value, __ATOMIC_RELAXED)
#define EXP __builtin_expf
#define SQRT __builtin_sqrtf
#define MAX __builtin_fmaxf
#else
#define KERNEL kernel void
#define FUNCTION static
#define GLOBAL global
#define SHARED local
#define THREAD ((int)get_local_id(0))
#define BLOCK ((int)get_group_id(0))
#define BARRIER() barrier(CLK_LOCAL_MEM_FENCE)
#define ADD_ATOMICALLY atomic_add
#define EXP exp
#define SQRT sqrt
#define MAX fmax
#endif

#define INDEX (BLOCK * 256 + THREAD)
#define FOR(i, count) for (int i = 0; i < (count); i++)
#define UNROLLED(i, count) _Pragma("unroll") FOR(i, count)
