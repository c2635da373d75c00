//! Why a renderer refused a call.

use throng_gpu::ViewId;
use throng_gpu::internal::TooLarge;

use super::LightId;

/// Why a [`Renderer`](crate::Renderer) refused a call.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum RenderError {
    /// The targets' formats or sample count cannot be drawn to on this device.
    #[error("cannot draw to these targets: {0}")]
    UnsupportedTarget(String),
    /// The device lacks something that WebGPU promises.
    #[error("cannot use this device: {0}")]
    UnsupportedDevice(String),
    /// The device refused something, or ran out of memory. In a browser that may have been during
    /// an earlier call.
    #[error("the device failed: {0}")]
    Device(String),
    /// The crowd, its models or its views are more than the device can hold.
    #[error("{what} needs {needed}, but {}", describe_limit(what, *allowed))]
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
    /// The lighting cannot be used.
    #[error("cannot use the lighting: {0}")]
    InvalidLighting(&'static str),
    /// A material's WGSL is wrong, or does not fit its targets or its bind group.
    #[error("material {name}{}: {cause}", .line.map(|line| format!(", line {line}")).unwrap_or_default())]
    #[non_exhaustive]
    InvalidMaterial {
        /// The name that it was given.
        name: String,
        /// In its own WGSL, counting from 1, where one line is at fault.
        line: Option<u32>,
        /// Why.
        cause: String,
    },
    /// A pixel cannot be picked.
    #[error("cannot pick: {0}")]
    InvalidPick(&'static str),
    /// A mesh cannot be captured.
    #[error("cannot capture the unit's mesh: {0}")]
    InvalidCapture(&'static str),
    /// A point or spot light cannot be used.
    #[error("cannot use the light: {0}")]
    InvalidLight(&'static str),
    /// The light was removed.
    #[error("{0:?} is not in this renderer")]
    StaleLight(LightId),
    /// An image or a cube map cannot serve as an environment.
    #[error("cannot use the environment: {0}")]
    InvalidEnvironment(String),
}

/// The one [`RenderError::TooLarge`] that no device would mend.
pub(crate) const VIEW_COUNT: &str = "one frame, in views and shadow cascades,";

fn describe_limit(what: &str, allowed: u64) -> String {
    if what == VIEW_COUNT {
        format!("a renderer takes {allowed} on any device; draw the rest in another `prepare`")
    } else {
        format!("the device allows {allowed}; `device_descriptor` asks for all that an adapter has")
    }
}

impl From<TooLarge> for RenderError {
    fn from(TooLarge { what, needed, allowed }: TooLarge) -> Self {
        Self::TooLarge { what, needed, allowed }
    }
}

pub(crate) type Result<T, E = RenderError> = std::result::Result<T, E>;
