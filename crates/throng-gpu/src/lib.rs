//! What Throng's GPU passes share: views, buffers, pipelines, WGSL hooks, read-back and timers.
//!
//! Nothing here waits for the GPU. Only [`View`] and its companions are promised to last; the
//! rest serves Throng's own crates.
#![cfg_attr(
    target_family = "wasm",
    allow(clippy::arc_with_non_send_sync, reason = "wgpu's types are both on every other target")
)]

mod anchor;
mod frustum;
mod view;

pub use anchor::Anchor;
pub use view::{DepthMode, View, ViewId};

mod bindings;
mod buffer;
mod compiler;
mod faults;
mod kernel;
mod prefix_sum;
mod queries;
mod readback;
mod recorder;
mod recording;
mod resources;
mod stream;
mod texture;
mod timer;
mod upload;
mod wgsl;

pub use timer::{PassTime, PassTimer};

/// Building blocks for Throng's own crates, outside the compatibility promise.
#[doc(hidden)]
pub mod internal {
    pub use crate::anchor::ANCHOR_BYTES;
    pub use crate::bindings::Bindings;
    pub use crate::buffer::{
        GrowingBuffer, Idle, TooLarge, create_copyable, create_filled, max_binding_bytes,
    };
    pub use crate::compiler::{Compiler, Program, RenderState};
    pub use crate::faults::check_backend;
    pub use crate::frustum::ViewGeometry;
    pub use crate::kernel::{Kernel, dispatch_groups};
    pub use crate::prefix_sum::PrefixSum;
    pub use crate::readback::Readback;
    pub use crate::recorder::Recorder;
    pub use crate::recording::{HostGpu, Recording};
    pub use crate::resources::{Resource, Resources};
    pub use crate::stream::{Stream, runs_of};
    pub use crate::texture::{TargetShape, create_target, layer_of, pixel_count, size_of_target};
    pub use crate::timer::{Timer, Times};
    pub use crate::upload::Uploader;
    pub use crate::view::ViewSettings;
    pub use crate::wgsl::{Fault, Hooks, RecordLayout, assert_twins, whole_source};
    pub use throng_shaders::{ALL as ALL_SHADERS, Binding};
}

/// Locks data that every update leaves whole, so that a panic elsewhere cannot spoil it.
#[doc(hidden)]
pub fn lock<T>(mutex: &std::sync::Mutex<T>) -> std::sync::MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(std::sync::PoisonError::into_inner)
}
