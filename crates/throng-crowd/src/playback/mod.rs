//! What each unit plays, and what comes of it as time passes.
//!
//! A playhead is a formula in the integer clock, so playing costs nothing. A unit is only visited
//! when its timer says that an event, the end of a clip or the end of a fade is due.

mod advance;
mod blend;
mod clock;
mod control;
mod events;
mod fade;
mod joint_walk;
mod joints;
mod layer_request;
mod layer_stack;
mod limb;
mod looping;
mod migrate;
mod plane;
mod play;
mod playhead;
mod ramp;
mod restore;
mod root_motion;
mod set_joints;
mod space;
mod steered;
mod step_limit;
mod steps;
mod timeline;
mod timers;
mod turn;

pub(crate) use blend::Blend;
pub use blend::MAX_BLENDED_CLIPS;
pub(crate) use clock::Clock;
pub use control::Playback;
pub use events::{Event, Events};
pub(crate) use events::{EventLog, EventRecord};
pub use joints::{JointPose, Joints};
pub use layer_request::LayerPlay;
pub use layer_stack::MAX_LAYERS;
pub(crate) use limb::MAX_LIMB_TURNS;
pub use limb::{Limb, MAX_LIMBS, Reach};
pub use looping::looping_formula;
pub use plane::MAX_BLEND_POINTS;
pub(crate) use play::ResolvedPlay;
pub use play::{Play, PlayMode};
pub(crate) use playhead::Playhead;
pub use playhead::{PhaseFormula, REST_CLIP};
pub use ramp::WeightFormula;
pub(crate) use root_motion::RootMotionState;
pub use root_motion::{RootDelta, RootMotion};
pub(crate) use set_joints::JointScratch;
pub use space::BlendClip;
pub use step_limit::MAX_STEP_EVENTS;
pub use steps::{BlendAction, BlendStep};
pub(crate) use timeline::Timelines;
pub(crate) use timers::Timers;
pub use turn::{MAX_TURNS, Turn};
