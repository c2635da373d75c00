//! Shares short work between the calling thread and rayon's.

/// Calls `work` with each chunk and its index, in any order.
pub(crate) fn for_each_chunk<T: Send>(chunks: &mut [T], work: impl Fn(usize, &mut T) + Sync) {
    #[cfg(all(feature = "parallel", not(target_family = "wasm")))]
    if chunks.len() >= 2 * threads::CHUNKS_PER_HELPER {
        return threads::share(chunks, work);
    }
    chunks.iter_mut().enumerate().for_each(|(index, chunk)| work(index, chunk));
}

#[cfg(all(feature = "parallel", not(target_family = "wasm")))]
mod threads {
    use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
    use std::sync::{Mutex, PoisonError};
    use std::time::{Duration, Instant};

    use rayon::prelude::*;

    /// Fewer are not worth waking a thread for.
    pub const CHUNKS_PER_HELPER: usize = 4;
    const LONGEST_POLL: Duration = Duration::from_micros(200);

    /// A parallel iterator alone would put the caller to sleep, and waking it takes as long as the work.
    pub fn share<T: Send>(chunks: &mut [T], work: impl Fn(usize, &mut T) + Sync) {
        let (helpers, are_done) = (chunks.len() / CHUNKS_PER_HELPER, AtomicBool::new(false));
        let left = Mutex::new(chunks.iter_mut().enumerate());
        let take = || left.lock().unwrap_or_else(PoisonError::into_inner).next();
        let drain = || std::iter::from_fn(take).for_each(|(index, chunk)| work(index, chunk));
        rayon::in_place_scope(|scope| {
            scope.spawn(|_| {
                (0..helpers).into_par_iter().for_each(|_| drain());
                are_done.store(true, Relaxed);
            });
            drain();
            let drained = Instant::now();
            while !are_done.load(Relaxed) && drained.elapsed() < LONGEST_POLL {
                std::thread::yield_now();
            }
        });
    }
}
