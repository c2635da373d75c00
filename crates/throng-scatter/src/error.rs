//! Why a scatter refused a call.

use throng_crowd::CrowdError;
use throng_gpu::ViewId;
use throng_gpu::internal::TooLarge;
use throng_render::RenderError;

use crate::{ChunkId, FieldId, MapId};

/// Why a call was refused. It has then changed nothing.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum ScatterError {
    /// A setting is out of range.
    #[error("{what} must be {allowed}")]
    #[non_exhaustive]
    InvalidSetting {
        /// Which.
        what: &'static str,
        /// What it may be.
        allowed: &'static str,
    },
    /// A map or a pool is more than the device can hold.
    #[error("{what} needs {needed}, but the device allows {allowed}")]
    #[non_exhaustive]
    TooLarge {
        /// What does not fit, and in which unit.
        what: String,
        /// How much it takes.
        needed: u64,
        /// How much there is.
        allowed: u64,
    },
    /// A rule's WGSL is wrong.
    #[error("the rule's WGSL{}: {cause}", .line.map(|line| format!(", line {line}")).unwrap_or_default())]
    #[non_exhaustive]
    InvalidRule {
        /// Counting from 1, where one line is at fault.
        line: Option<u32>,
        /// Why.
        cause: String,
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
    /// The field was removed.
    #[error("{0:?} is not in this scatter")]
    StaleField(FieldId),
    /// The map was removed.
    #[error("{0:?} is not in this scatter")]
    StaleMap(MapId),
    /// A field or the ground still reads the map.
    #[error("{0:?} is still in use")]
    MapInUse(MapId),
    /// The chunk is not on the GPU.
    #[error("{0:?} has not been generated")]
    MissingChunk(ChunkId),
    /// The crowd lacks a model or a clip.
    #[error(transparent)]
    Crowd(#[from] CrowdError),
    /// The renderer refused.
    #[error(transparent)]
    Render(#[from] RenderError),
    /// A grass shader's WGSL is wrong, or does not fit its bind group.
    #[error("grass shader {name}{}: {cause}", .line.map(|line| format!(", line {line}")).unwrap_or_default())]
    #[non_exhaustive]
    InvalidShader {
        /// The name that it was given.
        name: String,
        /// In its own WGSL, counting from 1, where one line is at fault.
        line: Option<u32>,
        /// Why.
        cause: String,
    },
}

impl From<TooLarge> for ScatterError {
    fn from(too_large: TooLarge) -> Self {
        Self::TooLarge {
            what: too_large.what,
            needed: too_large.needed,
            allowed: too_large.allowed,
        }
    }
}

pub(crate) type Result<T, E = ScatterError> = std::result::Result<T, E>;

pub(crate) fn require(holds: bool, what: &'static str, allowed: &'static str) -> Result<()> {
    if holds { Ok(()) } else { Err(ScatterError::InvalidSetting { what, allowed }) }
}

/// Lengths stay where their squares and inverses are finite.
pub(crate) fn require_length(world_units: f32, what: &'static str) -> Result<()> {
    require((1e-6..=1e9).contains(&world_units), what, "from a millionth to a billion")
}

pub(crate) fn require_share(share: f32, what: &'static str) -> Result<()> {
    require((0.0..=1.0).contains(&share), what, "from 0 to 1")
}
