//! A clip laid out for one play mode: how laps map to clip time, and where its events lie.
//!
//! A position counts laps in 32.32 fixed point and may wrap, so only differences and the place
//! within a period mean anything. A lap's last position is one short of the next lap's first,
//! which keeps an event at a clip's end apart from one at its start.

use std::collections::BTreeSet;

use throng_asset::data::ClipData;

use super::PlayMode;
use super::clock::TICKS_PER_SECOND;

pub(super) const LAP: i64 = 1 << 32;
/// A rate has this many more fractional bits than a position, so two laps fill 64 bits.
pub(super) const RATE_BITS: u32 = 31;

#[derive(Clone, Copy)]
pub(super) struct EventKey {
    /// Position within a period.
    offset: i64,
    /// Index into the clip's events.
    pub event: u32,
}

#[derive(Clone, Default)]
pub(super) struct Timeline {
    pub mode: PlayMode,
    /// Clip time at a lap's start.
    pub from_seconds: f64,
    pub lap_seconds: f64,
    /// The rate at speed 1.
    pub unit_rate: f64,
    /// The events that the game listens to, in order.
    keys: Vec<EventKey>,
    /// Their offsets, after the last of the period before and before the first of the next. Which
    /// key comes next is as good as random, so this spares a branch on whether it wraps.
    fenced_offsets: Vec<i64>,
}

impl Timeline {
    fn new(clip: &ClipData, mode: PlayMode, muted: &BTreeSet<String>) -> Self {
        // A clip of no length cannot repeat: it would do so without end in one step.
        let repeats = mode != PlayMode::Once
            && f64::from(clip.duration - clip.start) * TICKS_PER_SECOND >= 2.0;
        let from_seconds = if repeats { f64::from(clip.start) } else { 0.0 };
        let lap_seconds = f64::from(clip.duration) - from_seconds;
        let mut timeline = Self {
            mode: if repeats { mode } else { PlayMode::Once },
            from_seconds,
            lap_seconds,
            unit_rate: 2_f64.powi(63) / (lap_seconds * TICKS_PER_SECOND).max(2.0),
            ..Self::default()
        };
        for (index, event) in
            clip.events.iter().enumerate().filter(|(_, event)| !muted.contains(&event.name))
        {
            let (offset, event) = (timeline.position_of(event.time.into()), index as u32);
            timeline.keys.push(EventKey { offset, event });
            // An event at a turning point is crossed once, not on the way in and again out.
            if timeline.mode == PlayMode::PingPong && (1..LAP - 1).contains(&offset) {
                timeline.keys.push(EventKey { offset: 2 * LAP - offset, event });
            }
        }
        timeline.keys.sort_by_key(|key| key.offset);
        let (period, offsets) = (timeline.period(), timeline.keys.iter().map(|key| key.offset));
        let before = offsets.clone().next_back().map(|last| last - period);
        let after = offsets.clone().next().map(|first| first + period);
        timeline.fenced_offsets = before.into_iter().chain(offsets).chain(after).collect();
        timeline
    }

    /// At least as many events as this many ticks hold at a speed, with the end of the clip.
    pub fn most_events(&self, speed: f32, ticks: u64) -> f64 {
        let periods = match self.mode {
            PlayMode::Once => 0.0,
            _ => {
                f64::from(speed.abs()) * self.unit_rate * ticks as f64
                    / (self.period() as f64 * f64::from(1_u32 << RATE_BITS))
            }
        };
        1.0 + self.keys.len() as f64 * (1.0 + periods)
    }

    #[inline]
    pub fn has_events(&self) -> bool {
        !self.keys.is_empty()
    }

    /// The position in the first lap of a clip time.
    pub fn position_of(&self, seconds: f64) -> i64 {
        let share = (seconds - self.from_seconds) / self.lap_seconds;
        ((share * LAP as f64 + 0.5) as i64).clamp(0, LAP - 1)
    }

    #[inline]
    pub fn seconds_at(&self, position: i64) -> f64 {
        let offset = position & (self.period() - 1);
        let along = if offset < LAP { offset } else { 2 * LAP - offset };
        let share = if along >= LAP - 1 { 1.0 } else { along as f64 / LAP as f64 };
        self.from_seconds + share * self.lap_seconds
    }

    #[inline]
    fn period(&self) -> i64 {
        if self.mode == PlayMode::PingPong { 2 * LAP } else { LAP }
    }

    /// Distance from `position` to the nearest end of a period beyond it in `direction`.
    #[inline]
    pub fn distance_to_end(&self, position: i64, direction: i64) -> i64 {
        let last = self.period() - 1;
        let next = position.wrapping_add(direction) & last;
        1 + if direction > 0 { last - next } else { next }
    }

    /// Distance from `position` to the nearest key beyond it in `direction`.
    #[inline]
    pub fn distance_to_mark(&self, position: i64, direction: i64) -> Option<i64> {
        let offset = position & (self.period() - 1);
        Some(if direction > 0 {
            let passed = self.keys.partition_point(|key| key.offset <= offset);
            self.fenced_offsets.get(passed + 1)? - offset
        } else {
            let earlier = self.keys.partition_point(|key| key.offset < offset);
            offset - self.fenced_offsets.get(earlier)?
        })
    }

    #[inline]
    pub fn keys_at(&self, position: i64) -> impl Iterator<Item = EventKey> {
        let offset = position & (self.period() - 1);
        let from = self.keys.partition_point(|key| key.offset < offset);
        self.keys[from..].iter().copied().take_while(move |key| key.offset == offset)
    }
}

/// The timelines of one model's clips.
#[derive(Clone)]
pub(crate) struct Timelines {
    by_clip_and_mode: Vec<[Timeline; 3]>,
    rest: Timeline,
    /// Bounds over all of them, at speed 1: the events in no time, and those in each tick.
    most_events: [f64; 2],
}

impl Timelines {
    pub fn new(clips: &[ClipData], muted: &BTreeSet<String>) -> Self {
        let modes = [PlayMode::Once, PlayMode::Loop, PlayMode::PingPong];
        let by_clip_and_mode: Vec<[Timeline; 3]> =
            clips.iter().map(|clip| modes.map(|mode| Timeline::new(clip, mode, muted))).collect();
        let most = |of: fn(&Timeline) -> f64| {
            by_clip_and_mode.iter().flatten().map(of).fold(0.0, f64::max)
        };
        let most_events = [
            most(|it| it.most_events(0.0, 0)),
            most(|it| it.most_events(1.0, 1) - it.most_events(0.0, 0)),
        ];
        Self { by_clip_and_mode, rest: Timeline::default(), most_events }
    }

    /// [`Timeline::most_events`] of any clip.
    pub(super) fn most_events(&self, speed: f32, ticks: u64) -> f64 {
        self.most_events[0] + self.most_events[1] * f64::from(speed) * ticks as f64
    }

    /// How long a lap of a clip lasts, unless the clip is a single pose.
    pub(super) fn lap_seconds(&self, clip: u16, mode: PlayMode) -> Option<f64> {
        (self.get(clip, PlayMode::Loop).mode == PlayMode::Loop)
            .then(|| self.get(clip, mode).lap_seconds)
    }

    #[inline]
    pub(super) fn get(&self, clip: u16, mode: PlayMode) -> &Timeline {
        self.by_clip_and_mode
            .get(usize::from(clip))
            .map_or(&self.rest, |modes| &modes[mode as usize])
    }
}
