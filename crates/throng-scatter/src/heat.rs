//! The heat map's measures and colours.

use glam::Vec3;

use crate::{ChunkState, ChunkStats};

/// What a heat map shows of each chunk. Amounts run from blue through green to red.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Heat {
    /// Yellow for ready, cyan for queued, green for resident, red for dirty and grey for leaving.
    State,
    /// From the finest level to the coarsest.
    Level,
    /// Candidates, up to 4,096.
    Candidates,
    /// Accepted items, up to the most that any of the field's chunks has.
    Accepted,
    /// The share of its capacity that is used.
    Capacity,
    /// Blue for none, then from green to red by the share of the accepted that found no room.
    Overflow,
    /// Blue for none, then from green to red by the error's code.
    Error,
}

const GREY: Vec3 = Vec3::splat(0.25);
const RAMP: [Vec3; 5] = [
    Vec3::new(0.02, 0.05, 0.8),
    Vec3::new(0.0, 0.6, 0.8),
    Vec3::new(0.05, 0.7, 0.05),
    Vec3::new(0.9, 0.7, 0.0),
    Vec3::new(0.9, 0.02, 0.02),
];

impl Heat {
    /// Every measure, for a menu.
    pub const ALL: &[Self] = &[
        Self::State,
        Self::Level,
        Self::Candidates,
        Self::Accepted,
        Self::Capacity,
        Self::Overflow,
        Self::Error,
    ];

    /// The linear colour of each of one field's chunks. Grey stands for no report yet.
    pub fn colors(self, chunks: &[ChunkStats]) -> Vec<Vec3> {
        let most =
            |of: fn(&ChunkStats) -> u32| chunks.iter().map(of).max().unwrap_or(0).max(1) as f32;
        let (top_level, most_accepted) =
            (most(|chunk| chunk.id.level()), most(|chunk| chunk.accepted.unwrap_or(0)));
        let alarm = |share: f32| if share > 0.0 { 0.5 + 0.5 * share } else { 0.0 };
        let share = |chunk: &ChunkStats| {
            let accepted = chunk.accepted.map(|accepted| accepted as f32);
            Some(match self {
                Self::State => match chunk.state {
                    ChunkState::Queued => 0.25,
                    ChunkState::Resident => 0.5,
                    ChunkState::Ready => 0.75,
                    ChunkState::Dirty => 1.0,
                    ChunkState::Leaving => return None,
                },
                Self::Level => chunk.id.level() as f32 / top_level,
                Self::Candidates => chunk.candidates as f32 / 4096.0,
                Self::Accepted => accepted? / most_accepted,
                Self::Capacity => accepted? / chunk.capacity as f32,
                Self::Overflow => alarm(chunk.overflow as f32 / accepted?.max(1.0)),
                Self::Error => accepted
                    .map(|_| alarm(chunk.error.map_or(0.0, |error| error.code() as f32 / 4.0)))?,
            })
        };
        chunks.iter().map(|chunk| share(chunk).map_or(GREY, ramp)).collect()
    }
}

fn ramp(share: f32) -> Vec3 {
    let along = share.min(1.0) * 4.0;
    let step = (along as usize).min(3);
    RAMP[step].lerp(RAMP[step + 1], along - step as f32)
}

/// As the shaders unpack it. It is never 0, which stands for no colour.
pub(crate) fn packed(color: Vec3) -> u32 {
    u32::from_le_bytes((color.extend(1.0) * 255.0).round().to_array().map(|channel| channel as u8))
}
