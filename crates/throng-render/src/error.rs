//! Why a renderer refused a call.

use throng_gpu::ViewId;
use throng_gpu::internal::TooLarge;

/// Why a [`Renderer`](crate::Renderer) refused a call.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum RenderError {
    /// The targets' formats or sample count cannot be drawn to on this device.
    #[error("cannot draw to these targets: {0}")]
    UnsupportedTarget(String),
    /// The device lacks some of WebGPU's default limits.
    #[error(
        "the device is below WebGPU's default limits: {0}; request it with `device_descriptor`"
    )]
    UnsupportedDevice(String),
    /// The crowd, its models or its views are more than the device can hold.
    #[error(
        "{what} needs {needed}, but the device allows {allowed}; `device_descriptor` asks for all that an adapter has"
    )]
    #[non_exhaustive]
    TooLarge {
        /// What does not fit, and in which unit.
        what: String,
        /// How much it takes.
        needed: u64,
        /// How much there is.
        allowed: u64,
    },
    /// A view cannot be used.
    #[error("view {}: {cause}", .view.0)]
    #[non_exhaustive]
    InvalidView {
        /// Which.
        view: ViewId,
        /// Why.
        cause: &'static str,
    },
    /// The light holds NaN, infinity or a negative colour, or the sun has no direction.
    #[error("the lighting needs a sun direction, and finite colours of 0 or more")]
    InvalidLighting,
    /// A mesh cannot be captured.
    #[error("cannot capture the unit's mesh: {0}")]
    InvalidCapture(&'static str),
}

impl From<TooLarge> for RenderError {
    fn from(TooLarge { what, needed, allowed }: TooLarge) -> Self {
        Self::TooLarge { what, needed, allowed }
    }
}

pub(crate) type Result<T, E = RenderError> = std::result::Result<T, E>;
