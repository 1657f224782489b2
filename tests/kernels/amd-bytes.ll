; A loop that carries four separate bytes.
define amdgpu_kernel void @k(ptr addrspace(3) %in, ptr addrspace(3) %out, i32 %count) {
entry:
  %p0 = getelementptr i8, ptr addrspace(3) %in, i32 0
  %first0 = load i8, ptr addrspace(3) %p0, align 4
  %p1 = getelementptr i8, ptr addrspace(3) %in, i32 1
  %first1 = load i8, ptr addrspace(3) %p1, align 1
  %p2 = getelementptr i8, ptr addrspace(3) %in, i32 2
  %first2 = load i8, ptr addrspace(3) %p2, align 1
  %p3 = getelementptr i8, ptr addrspace(3) %in, i32 3
  %first3 = load i8, ptr addrspace(3) %p3, align 1
  br label %loop
loop:
  %byte0 = phi i8 [ %first0, %entry ], [ %next0, %loop ]
  %byte1 = phi i8 [ %first1, %entry ], [ %next1, %loop ]
  %byte2 = phi i8 [ %first2, %entry ], [ %next2, %loop ]
  %byte3 = phi i8 [ %first3, %entry ], [ %next3, %loop ]
  %round = phi i32 [ 0, %entry ], [ %done, %loop ]
  %next0 = load i8, ptr addrspace(3) %p0, align 4
  %next1 = load i8, ptr addrspace(3) %p1, align 1
  %next2 = load i8, ptr addrspace(3) %p2, align 1
  %next3 = load i8, ptr addrspace(3) %p3, align 1
  %v0 = insertelement <4 x i8> poison, i8 %byte0, i64 0
  %v1 = insertelement <4 x i8> %v0, i8 %byte1, i64 1
  %v2 = insertelement <4 x i8> %v1, i8 %byte2, i64 2
  %v3 = insertelement <4 x i8> %v2, i8 %byte3, i64 3
  store volatile <4 x i8> %v3, ptr addrspace(3) %out
  %done = add i32 %round, 1
  %is_last = icmp eq i32 %done, %count
  br i1 %is_last, label %exit, label %loop
exit:
  ret void
}
