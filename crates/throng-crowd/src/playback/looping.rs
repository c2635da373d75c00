//! A clip that loops for ever, for units that only the GPU knows.

use super::{PhaseFormula, PlayMode, Playhead};
use crate::{ClipId, Crowd};

/// The formula of a clip that has looped since tick 0. None if the crowd has lost the clip.
pub fn looping_formula(crowd: &Crowd, clip: ClipId, speed: f32) -> Option<PhaseFormula> {
    let entry = crowd.state.models.get(clip.model).ok()?;
    let index = entry.clip_index(clip).ok()?;
    let timeline = entry.cache.timelines.get(index, PlayMode::Loop);
    // A single pose has no laps to run.
    let speed = if timeline.mode == PlayMode::Loop { speed } else { 0.0 };
    Some(Playhead::new(index, timeline, speed).formula(&entry.cache.timelines, [0; 2]))
}
