//! Why a call on a crowd was refused.

use throng_asset::UnknownName;

use crate::{ClipId, MAX_ATTACHMENT_DEPTH, ModelId, Transform, UnitId};

/// Why a call on a [`Crowd`](crate::Crowd) was refused. A refused call changes nothing.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum CrowdError {
    /// The unit has been despawned.
    #[error("unit {} has been despawned", .0.index())]
    StaleUnit(UnitId),
    /// The model has been removed.
    #[error("the model has been removed from the crowd")]
    StaleModel(ModelId),
    /// The model was replaced by one without this clip.
    #[error("the model was replaced by one without this clip")]
    StaleClip(ClipId),
    /// The clip belongs to another model than the unit's.
    #[error("the clip belongs to another model than the unit's, {model:?}")]
    #[non_exhaustive]
    ForeignClip {
        /// The name of the unit's model.
        model: String,
    },
    /// The model has no clip, socket, part or event of this name.
    #[error("model {model:?}: {cause}")]
    #[non_exhaustive]
    UnknownName {
        /// The model's name.
        model: String,
        /// What was asked for, and what exists.
        cause: Box<UnknownName>,
    },
    /// A transform holds NaN or infinity, a negative scale or a rotation of no length.
    #[error("a transform needs finite numbers, a rotation, and a scale of 0 or more: {0:?}")]
    InvalidTransform(Transform),
    /// A number is NaN or out of range.
    #[error("{what} must be {allowed}, not {value}")]
    #[non_exhaustive]
    InvalidNumber {
        /// What the number is for.
        what: &'static str,
        /// What it may be.
        allowed: &'static str,
        /// What it was.
        value: f64,
    },
    /// Two slices that go together differ in length.
    #[error("{units} units were given with {transforms} transforms")]
    #[non_exhaustive]
    LengthMismatch {
        /// Length of the slice of units.
        units: usize,
        /// Length of the slice of transforms.
        transforms: usize,
    },
    /// A unit would end up carrying itself.
    #[error("a unit cannot be attached to itself or to one that it carries")]
    AttachmentCycle,
    /// A chain of attachments would be longer than [`MAX_ATTACHMENT_DEPTH`].
    #[error("attachments nest at most {MAX_ATTACHMENT_DEPTH} deep")]
    AttachmentTooDeep,
    /// The crowd has reached its [capacity limit](crate::Crowd::set_capacity_limit).
    #[error("the crowd cannot grow past its limit of {limit} units")]
    #[non_exhaustive]
    Full {
        /// The limit.
        limit: usize,
    },
}

pub(crate) type Result<T, E = CrowdError> = std::result::Result<T, E>;

/// Refuses `value` unless it lies in `range`, which `allowed` puts into words.
pub(crate) fn check_number(
    what: &'static str,
    value: impl Into<f64>,
    range: std::ops::RangeInclusive<f64>,
    allowed: &'static str,
) -> Result<()> {
    let value = value.into();
    if range.contains(&value) {
        Ok(())
    } else {
        Err(CrowdError::InvalidNumber { what, allowed, value })
    }
}
