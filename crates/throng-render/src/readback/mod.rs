//! What comes back from the GPU a few frames late: statistics, picks and skinned meshes.

mod capture;
mod pick;
mod stats;

pub(crate) use capture::Capturer;
pub use capture::MeshCapture;
pub use pick::Pick;
pub(crate) use pick::Picker;
pub(crate) use stats::StatsReader;
