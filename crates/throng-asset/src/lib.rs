//! Throng's baked model: its types, its file format, and sampling on the CPU.

mod blend;
#[doc(hidden)]
pub mod data;
mod error;
mod file;
mod info;
mod model;
mod pose;
mod sizes;
#[cfg(any(test, feature = "test-models"))]
#[doc(hidden)]
pub mod test_models;
mod validate;

pub use blend::BlendedPose;
pub use error::{LoadError, LoadErrorKind, UnknownName};
pub use file::FORMAT_VERSION;
pub use info::{Bounds, Clip, ClipEvent, Level, Payload};
pub use model::Model;
pub use pose::Pose;
pub use sizes::{FileInfo, ModelSizes};
