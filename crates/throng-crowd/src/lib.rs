//! Throng's units: playback, events, attachments, root motion and picking.
//!
//! Everything that a game can observe lives in a [`Crowd`]. It needs no GPU, does not depend on
//! any camera, and gives the same results for the same calls.

mod allocator;
mod attach;
mod bvh;
mod cache;
mod changes;
mod crowd;
mod dress;
mod error;
mod flags;
mod handle;
mod inherit;
mod look;
mod models;
mod morphs;
mod movement;
mod parallel;
mod part_sets;
mod pick;
mod playback;
mod pose;
mod prefetch;
mod save;
mod shadows;
mod slots;
mod spawn;
mod state;
#[doc(hidden)]
pub mod sync;
mod transform;

pub use attach::MAX_ATTACHMENT_DEPTH;
pub use crowd::Crowd;
pub use error::CrowdError;
pub use handle::{ClipId, ModelId, UnitId};
pub use inherit::Inherit;
pub use look::Color;
pub use movement::TransformChunk;
pub use pick::{Hit, Ray, Screen};
pub use playback::{
    BlendClip, Event, Events, JointPose, Joints, LayerPlay, Limb, MAX_BLEND_POINTS,
    MAX_BLENDED_CLIPS, MAX_LAYERS, MAX_LIMBS, MAX_STEP_EVENTS, MAX_TURNS, Play, PlayMode, Playback,
    Reach, RootDelta, RootMotion, Turn,
};
pub use save::{RestoreError, SAVE_VERSION};
pub use shadows::ModelShadows;
pub use spawn::Spawn;
pub use transform::Transform;
