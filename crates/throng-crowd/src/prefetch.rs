//! Asking the processor for memory before it is needed.

#[cfg(target_arch = "x86_64")]
const CACHE_LINE_BYTES: usize = 64;

/// Starts to load every cache line of `value`, and does not wait for them.
#[cfg(target_arch = "x86_64")]
#[inline]
pub(crate) fn prefetch<T>(value: &T) {
    use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};

    let start = std::ptr::from_ref(value).cast::<i8>();
    let last = (size_of::<T>() > align_of::<T>()).then(|| size_of::<T>() - 1);
    for offset in (0..size_of::<T>()).step_by(CACHE_LINE_BYTES).chain(last) {
        // SAFETY: every x86-64 processor has SSE, and a prefetch changes nothing that can be read.
        unsafe { _mm_prefetch::<_MM_HINT_T0>(start.wrapping_add(offset)) };
    }
}

/// Stable Rust has no such hint for other processors.
#[cfg(not(target_arch = "x86_64"))]
#[inline]
pub(crate) fn prefetch<T>(_: &T) {}
