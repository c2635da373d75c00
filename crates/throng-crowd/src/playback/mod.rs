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
mod layer_request;
mod layer_stack;
mod looping;
mod migrate;
mod play;
mod playhead;
mod ramp;
mod root_motion;
mod space;
mod steps;
mod timeline;
mod timers;
mod turn;

pub(crate) use blend::Blend;
pub use blend::MAX_BLENDED_CLIPS;
pub(crate) use clock::Clock;
pub use control::Playback;
pub(crate) use events::EventLog;
pub use events::{Event, Events};
pub use layer_request::LayerPlay;
pub use layer_stack::MAX_LAYERS;
pub use looping::looping_formula;
pub(crate) use play::ResolvedPlay;
pub use play::{Play, PlayMode};
pub(crate) use playhead::Playhead;
pub use playhead::{PhaseFormula, REST_CLIP};
pub use ramp::WeightFormula;
pub(crate) use root_motion::RootMotionState;
pub use root_motion::{RootDelta, RootMotion};
pub use space::BlendClip;
pub use steps::{BlendAction, BlendStep};
pub(crate) use timeline::Timelines;
pub(crate) use timers::Timers;
pub use turn::{MAX_TURNS, Turn};
