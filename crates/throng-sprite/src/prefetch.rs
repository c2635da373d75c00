//! Asking the processor for the memory that a list is about to grow into.

/// Starts to load what lies a little past the end. A large frame has left the cache by the next.
#[cfg(target_arch = "x86_64")]
#[inline(always)]
pub(crate) fn prefetch_spare<T>(items: &[T]) {
    use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};

    const ITEMS_AHEAD: usize = 128;
    let ahead = items.as_ptr_range().end.wrapping_add(ITEMS_AHEAD);
    // SAFETY: every x86-64 processor has SSE, and a prefetch of any address is harmless.
    unsafe { _mm_prefetch::<_MM_HINT_T0>(ahead.cast()) };
}

/// Stable Rust has no such hint for other processors.
#[cfg(not(target_arch = "x86_64"))]
#[inline(always)]
pub(crate) fn prefetch_spare<T>(_: &[T]) {}
