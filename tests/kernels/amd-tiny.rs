#![feature(no_core, lang_items, abi_gpu_kernel)]
#![no_core]
#![allow(internal_features)]
#[lang = "pointee_sized"] trait PointeeSized {}
#[lang = "meta_sized"] trait MetaSized: PointeeSized {}
#[lang = "sized"] trait Sized: MetaSized {}
#[lang = "copy"] trait Copy {}
impl Copy for f32 {}
#[unsafe(no_mangle)]
pub unsafe extern "gpu-kernel" fn k(a: *const f32, b: *mut f32) { unsafe { *b = *a } }
