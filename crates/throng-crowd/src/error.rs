//! Why a call on a crowd was refused.

use throng_asset::UnknownName;

use crate::{
    ClipId, MAX_ATTACHMENT_DEPTH, MAX_BLEND_POINTS, MAX_BLENDED_CLIPS, MAX_LAYERS, MAX_LIMBS,
    MAX_TURNS, ModelId, Transform, UnitId,
};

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
    /// The model has no clip, socket, part or other such thing of this name.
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
    /// The model has fewer levels of detail.
    #[error("there is no level {level}; the model has {count}, counted from 0")]
    #[non_exhaustive]
    NoSuchLevel {
        /// The level that was asked for.
        level: usize,
        /// How many the model has.
        count: usize,
    },
    /// A blend space has no clips, or more than [`MAX_BLENDED_CLIPS`].
    #[error("a blend space has from 1 to {MAX_BLENDED_CLIPS} clips, not {clips}")]
    #[non_exhaustive]
    BlendSize {
        /// How many it was given.
        clips: usize,
    },
    /// A blend space was given more or fewer weights than it has clips.
    #[error("{weights} weights were given for a blend space of {clips} clips")]
    #[non_exhaustive]
    WeightCount {
        /// How many clips it has.
        clips: usize,
        /// How many weights were given.
        weights: usize,
    },
    /// The call is for a blend space, and the unit plays none.
    #[error("the unit plays no blend space; start one with `Play::blend`")]
    NoBlendSpace,
    /// A layer was given a blend space.
    #[error("a layer plays one clip, not a blend space")]
    BlendSpaceOnLayer,
    /// A layer's number is [`MAX_LAYERS`] or more.
    #[error("there is no layer {layer}; a unit has {MAX_LAYERS}, counted from 0")]
    #[non_exhaustive]
    NoSuchLayer {
        /// The layer that was asked for.
        layer: usize,
    },
    /// The layer plays nothing, or is only fading out.
    #[error("nothing plays on layer {layer} of the unit")]
    #[non_exhaustive]
    EmptyLayer {
        /// The layer that was asked for.
        layer: usize,
    },
    /// A turn holds NaN or infinity, or a rotation or axis of no length.
    #[error("a turn needs finite numbers, and a rotation or an axis of some length")]
    InvalidTurn,
    /// [`MAX_TURNS`] other joints of the unit are turned already.
    #[error("at most {MAX_TURNS} joints of a unit can be turned; release one first")]
    TooManyTurns,
    /// The joint was fused with its parent when the model was baked.
    #[error(
        "model {model:?}: joint {joint:?} was baked as part of its parent; list it under `turnable` in the recipe"
    )]
    #[non_exhaustive]
    FixedJoint {
        /// The model's name.
        model: String,
        /// The joint's name.
        joint: String,
    },
    /// A blend space in two dimensions has no clips, or more than [`MAX_BLEND_POINTS`], or two in one place.
    #[error(
        "a 2D blend space has from 1 to {MAX_BLEND_POINTS} clips, each `at` a finite point of its own"
    )]
    InvalidBlendPoints,
    /// The call is for a blend space in two dimensions, and the unit plays another kind.
    #[error("the unit's blend space has no points; start one with `Play::blend_2d`")]
    NoBlendPoints,
    /// The model has fewer joints.
    #[error("there is no joint {joint}; the model has {count}, counted from 0")]
    #[non_exhaustive]
    NoSuchJoint {
        /// The index that was given.
        joint: usize,
        /// How many the model has.
        count: usize,
    },
    /// A joint, a target or the ground was given NaN or infinity, or a rotation or direction of no length.
    #[error(
        "a pose needs finite numbers, rotations and directions of some length, and a unit of some size"
    )]
    InvalidPose,
    /// The joints of a limb do not lie one below another.
    #[error(
        "model {model:?}: joint {joint:?} needs two joints above it that can turn, one below the other"
    )]
    #[non_exhaustive]
    NotALimb {
        /// The model's name.
        model: String,
        /// The name of the limb's end.
        joint: String,
    },
    /// [`MAX_LIMBS`] other limbs of the unit reach for something already.
    #[error("at most {MAX_LIMBS} limbs of a unit can reach or be planted; release one first")]
    TooManyLimbs,
    /// A step could fire more than [`MAX_STEP_EVENTS`](crate::MAX_STEP_EVENTS).
    #[error("the step could fire more than {limit} events; take shorter steps, or use `skip_time`")]
    #[non_exhaustive]
    StepTooLong {
        /// The limit for this crowd.
        limit: usize,
    },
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
#[inline]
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
