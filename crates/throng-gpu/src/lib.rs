//! What Throng's GPU passes share: views, buffers, uploads, prefix sum, read-back and timers.
//!
//! Nothing here waits for the GPU. Only [`View`] and its companions are promised to last; the
//! rest serves Throng's own crates.

mod anchor;
mod view;

pub use anchor::Anchor;
pub use view::{DepthMode, View, ViewId};

mod bindings;
mod buffer;
mod kernel;
mod prefix_sum;
mod readback;
mod recorder;
mod stream;
mod timer;
mod twins;
mod upload;

pub use timer::{PassTime, PassTimer};

/// Building blocks for Throng's own crates, outside the compatibility promise.
#[doc(hidden)]
pub mod internal {
    pub use crate::anchor::ANCHOR_BYTES;
    pub use crate::bindings::{Bindings, Kind, Resource};
    pub use crate::buffer::{GrowingBuffer, TooLarge, max_binding_bytes};
    pub use crate::kernel::{Kernel, compute_pipeline, dispatch_groups, shader_module};
    pub use crate::prefix_sum::PrefixSum;
    pub use crate::readback::Readback;
    pub use crate::recorder::Recorder;
    pub use crate::stream::{Stream, runs_of};
    pub use crate::timer::Timer;
    pub use crate::twins::RecordLayout;
    pub use crate::upload::Uploader;
    pub use crate::view::{ViewGeometry, ViewSettings};
}

/// Locks data that every update leaves whole, so that a panic elsewhere cannot spoil it.
#[doc(hidden)]
pub fn lock<T>(mutex: &std::sync::Mutex<T>) -> std::sync::MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(std::sync::PoisonError::into_inner)
}
