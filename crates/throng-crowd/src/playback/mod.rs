//! What each unit plays, and what comes of it as time passes.
//!
//! A playhead is a formula in the integer clock, so playing costs nothing. A unit is only visited
//! when its timer says that an event, the end of a clip or the end of a fade is due.

mod advance;
mod clock;
mod control;
mod events;
mod fade;
mod play;
mod playhead;
mod root_motion;
mod timeline;
mod timers;

pub(crate) use clock::Clock;
pub use control::Playback;
pub(crate) use events::EventLog;
pub use events::{Event, Events};
pub(crate) use fade::Fade;
pub use fade::{ClipSample, MAX_BLENDED_CLIPS};
pub(crate) use play::Queued;
pub use play::{Play, PlayMode};
pub(crate) use playhead::Playhead;
pub use playhead::{PhaseFormula, REST_CLIP};
pub(crate) use root_motion::Rooted;
pub use root_motion::{RootDelta, RootMotion};
pub(crate) use timeline::Timelines;
pub(crate) use timers::Timers;
