//! One clip playing: its position as a formula in the clock, and which events it has passed.

use serde::{Deserialize, Serialize};

use super::PlayMode;
use super::clock::{LAST_TICK, TICKS_PER_SECOND, ticks_from_seconds};
use super::timeline::{LAP, RATE_BITS, Timeline, Timelines};
use crate::models::ModelEntry;

/// The clip index that stands for the rest pose.
pub const REST_CLIP: u16 = u16::MAX;

/// With a rate's fractional bits.
const HALF_A_LAP: u64 = 1 << 62;

bitflags::bitflags! {
    #[derive(Clone, Copy, Serialize, Deserialize)]
    pub(super) struct PlayheadFlags: u8 {
        const PAUSED = 1;
        const FINISHED = 1 << 1;
        /// Kept apart from the speed's sign, which a speed of 0 lacks.
        const BACKWARDS = 1 << 2;
        /// It has not left where it was put, and the events there have yet to fire.
        const FRESH = 1 << 3;
        /// It waits at the clip's first key until its anchor tick.
        const LEAD_IN = 1 << 4;
    }
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub(crate) struct Playhead {
    /// The position at `anchor_tick`.
    anchor: i64,
    anchor_tick: u64,
    /// Events up to here have fired, in the direction of play.
    passed: i64,
    pub(super) speed: f32,
    pub(super) clip: u16,
    pub(super) mode: PlayMode,
    pub(super) flags: PlayheadFlags,
}

/// The next position at which something happens.
pub(super) struct Stop {
    pub tick: u64,
    pub position: i64,
    /// The clip, or its lap, ends here.
    pub is_end: bool,
    /// The playhead has yet to pass the events here.
    pub has_events: bool,
}

/// A playhead for the GPU: the top 32 bits of `rate * tick`, plus `phase`, run over two laps.
#[derive(Clone, Copy, Debug)]
pub struct PhaseFormula {
    /// Index of the clip, or [`REST_CLIP`].
    pub clip: u16,
    /// A lap starts at time 0 for `Once`, and otherwise at the clip's first key.
    pub mode: PlayMode,
    /// The phase at tick 0.
    pub phase: u32,
    /// Wrapping phase for each tick, with 32 more fractional bits.
    pub rate: u64,
}

impl Playhead {
    pub const REST: Self = Self {
        anchor: 0,
        anchor_tick: 0,
        passed: 0,
        speed: 1.0,
        clip: REST_CLIP,
        mode: PlayMode::Once,
        flags: PlayheadFlags::empty(),
    };

    /// A playhead on `clip` that has yet to be placed by [`Self::seek`].
    pub(super) fn new(clip: u16, timeline: &Timeline, speed: f32) -> Self {
        let flags = if speed < 0.0 { PlayheadFlags::BACKWARDS } else { PlayheadFlags::empty() };
        Self { clip, mode: timeline.mode, speed, flags, ..Self::REST }
    }

    #[inline]
    pub(super) fn timeline<'a>(&self, timelines: &'a Timelines) -> &'a Timeline {
        timelines.get(self.clip, self.mode)
    }

    #[inline]
    fn direction(&self) -> i64 {
        if self.flags.contains(PlayheadFlags::BACKWARDS) { -1 } else { 1 }
    }

    #[inline]
    fn rate(&self, timeline: &Timeline) -> i64 {
        let is_held = self.flags.intersects(PlayheadFlags::PAUSED | PlayheadFlags::FINISHED);
        if is_held { 0 } else { self.running_rate(timeline) }
    }

    #[inline]
    fn running_rate(&self, timeline: &Timeline) -> i64 {
        let most = HALF_A_LAP as f64;
        let rate = (f64::from(self.speed) * timeline.unit_rate).clamp(-most, most) as i64;
        // Rounding away from zero puts a whole number of laps at a lap's start, not its end.
        rate + rate.signum()
    }

    /// Distance from the anchor, with a rate's fractional bits.
    #[inline]
    fn fine_travel(&self, rate: i64, tick: u64) -> i128 {
        i128::from(rate) * i128::from(tick.saturating_sub(self.anchor_tick))
    }

    #[inline]
    pub(super) fn position(&self, timeline: &Timeline, tick: u64) -> i64 {
        let position =
            i128::from(self.anchor) + (self.fine_travel(self.rate(timeline), tick) >> RATE_BITS);
        (if self.mode == PlayMode::Once { position.clamp(0, (LAP - 1).into()) } else { position })
            as i64
    }

    /// Clip time.
    #[inline]
    pub(super) fn seconds(&self, timeline: &Timeline, tick: u64) -> f32 {
        let lead_in =
            self.anchor_tick.saturating_sub(tick) as f64 / TICKS_PER_SECOND * f64::from(self.speed);
        (timeline.seconds_at(self.position(timeline, tick)) - lead_in).max(0.0) as f32
    }

    /// Jumps to a clip time. The events exactly there will fire, and none that were jumped over.
    pub(super) fn seek(&mut self, timeline: &Timeline, seconds: f64, tick: u64) {
        self.flags.remove(PlayheadFlags::FINISHED);
        self.flags.insert(PlayheadFlags::FRESH);
        self.anchor = timeline.position_of(seconds);
        self.passed = self.anchor - self.direction();
        let lead_in_seconds = (timeline.from_seconds - seconds) / f64::from(self.speed);
        let waits = self.rate(timeline) > 0 && lead_in_seconds > 0.0;
        self.anchor_tick = tick + if waits { ticks_from_seconds(lead_in_seconds) } else { 0 };
        self.flags.set(PlayheadFlags::LEAD_IN, self.anchor_tick > tick);
    }

    /// Counts everything behind the playhead as passed, before new things can stop it.
    pub(super) fn catch_up(&mut self, timeline: &Timeline, tick: u64) {
        let position = self.position(timeline, tick);
        if self.flags.contains(PlayheadFlags::FRESH) && position == self.anchor {
            return;
        }
        self.flags.remove(PlayheadFlags::FRESH);
        // An event fires at the nearest tick, so it may lie a hair to either side of the playhead.
        let per_tick = timeline.unit_rate * f64::from(self.speed.abs().max(1.0));
        let hair = 2 + ((per_tick / f64::from(1_u32 << RATE_BITS)) as i64).min(LAP);
        let beyond = position.wrapping_sub(self.passed).wrapping_mul(self.direction());
        if !(-LAP..=hair).contains(&beyond) {
            self.passed = position;
        }
    }

    fn anchor_at(&mut self, timeline: &Timeline, tick: u64) {
        self.catch_up(timeline, tick);
        self.anchor = self.position(timeline, tick);
        self.anchor_tick = tick;
        self.flags.remove(PlayheadFlags::LEAD_IN);
    }

    pub(super) fn set_speed(&mut self, timeline: &Timeline, speed: f32, tick: u64) {
        if speed == self.speed {
            return;
        }
        self.anchor_at(timeline, tick);
        self.speed = speed;
        if speed * (self.direction() as f32) < 0.0 {
            self.flags.toggle(PlayheadFlags::BACKWARDS);
            self.flags.remove(PlayheadFlags::FINISHED);
            if self.flags.contains(PlayheadFlags::FRESH) {
                self.passed = self.anchor.wrapping_sub(self.direction());
            }
        }
    }

    pub(super) fn set_paused(&mut self, timeline: &Timeline, paused: bool, tick: u64) {
        if paused != self.flags.contains(PlayheadFlags::PAUSED) {
            self.anchor_at(timeline, tick);
            self.flags.set(PlayheadFlags::PAUSED, paused);
        }
    }

    /// The same place, as a share of a lap and `shift` further, on another clip.
    pub(super) fn on_clip(
        mut self,
        old: &Timeline,
        clip: u16,
        new: &Timeline,
        shift: i64,
        tick: u64,
    ) -> Self {
        self.anchor_at(old, tick);
        self.anchor = self.anchor.wrapping_add(shift);
        self.passed = self.passed.wrapping_add(shift);
        if new.mode != self.mode {
            self.anchor &= LAP - 1;
            self.passed = self.anchor;
            self.flags.remove(PlayheadFlags::FRESH);
        }
        Self { clip, mode: new.mode, ..self }
    }

    /// The next event, or the end of the clip, or with `stop_at_lap` that of the lap.
    ///
    /// Its tick does not depend on `now`, so the way that time is cut into steps changes nothing.
    #[inline(always)]
    pub(super) fn next_stop(
        &self,
        timeline: &Timeline,
        stop_at_lap: bool,
        now: u64,
    ) -> Option<Stop> {
        let (rate, direction) = (self.rate(timeline), self.direction());
        if rate == 0 {
            return None;
        }
        let to_end = match self.mode {
            PlayMode::Once => Some(if direction > 0 { LAP - 1 - self.passed } else { self.passed }),
            _ => stop_at_lap.then(|| timeline.distance_to_end(self.passed, direction)),
        };
        let distance =
            to_end.into_iter().chain(timeline.distance_to_mark(self.passed, direction)).min()?;
        let position = self.passed.wrapping_add(distance * direction);

        // Positions wrap, so go by the short way from where the playhead is now.
        let fine_travel = self.fine_travel(rate, now);
        let travel = fine_travel >> RATE_BITS;
        let ahead = position.wrapping_sub(self.anchor.wrapping_add(travel as i64));
        let fine_distance =
            (((travel + i128::from(ahead)) << RATE_BITS) * i128::from(direction)).max(0) as u128;
        let speed = u128::from(rate.unsigned_abs());
        let rounded = fine_distance + speed / 2;
        // Half of all calls find a stop that is due, which needs no division.
        let tick = if rounded < fine_travel.unsigned_abs() + speed {
            self.anchor_tick.max(now)
        } else {
            self.anchor_tick.checked_add(u64::try_from(rounded / speed).ok()?)?
        };
        Some(Stop { tick, position, is_end: to_end == Some(distance), has_events: distance > 0 })
    }

    /// As a save holds it.
    #[inline]
    pub fn to_words(self) -> [u64; 4] {
        let last = u64::from(self.speed.to_bits())
            | u64::from(self.clip) << 32
            | (self.mode as u64) << 48
            | u64::from(self.flags.bits()) << 56;
        [self.anchor as u64, self.anchor_tick, self.passed as u64, last]
    }

    #[inline]
    pub fn from_words([anchor, anchor_tick, passed, last]: [u64; 4]) -> Option<Self> {
        Some(Self {
            anchor: anchor as i64,
            anchor_tick,
            passed: passed as i64,
            speed: f32::from_bits(last as u32),
            clip: (last >> 32) as u16,
            mode: *[PlayMode::Once, PlayMode::Loop, PlayMode::PingPong]
                .get(usize::from((last >> 48) as u8))?,
            flags: PlayheadFlags::from_bits((last >> 56) as u8)?,
        })
    }

    /// Whether the crowd's own calls could have left it so.
    #[inline]
    pub(super) fn is_sound(&self, entry: &ModelEntry) -> bool {
        let is_placed = match self.mode {
            PlayMode::Once => (0..LAP).contains(&self.anchor) && (-1..=LAP).contains(&self.passed),
            _ => self.anchor.unsigned_abs() < i64::MAX as u64,
        };
        let has_left = self.anchor.wrapping_sub(self.passed).unsigned_abs() > 1;
        (self.clip == REST_CLIP || entry.clip_id(self.clip).is_some())
            && !(has_left && self.flags.contains(PlayheadFlags::FRESH))
            && self.timeline(&entry.cache.timelines).mode == self.mode
            && is_placed
            && self.speed.is_finite()
            && self.speed * self.direction() as f32 >= 0.0
            && self.anchor_tick as f64 <= 2.0 * LAST_TICK
    }

    /// Whether it has passed all but its latest stops. Each that it has not would fire at once.
    #[inline]
    pub(super) fn is_caught_up(&self, timelines: &Timelines, stop_at_lap: bool, tick: u64) -> bool {
        let timeline = self.timeline(timelines);
        let has_stops = self.is_moving() && (stop_at_lap || timeline.has_events());
        !has_stops
            || self.position(timeline, tick).wrapping_sub(self.passed).unsigned_abs()
                <= 4 * LAP as u64
    }

    /// At least as many events as it fires in this many ticks.
    pub(super) fn most_events(&self, timelines: &Timelines, ticks: u64) -> f64 {
        self.timeline(timelines).most_events(if self.is_moving() { self.speed } else { 0.0 }, ticks)
    }

    pub(super) fn pass(&mut self, stop: &Stop) {
        self.passed = stop.position;
        self.flags.remove(PlayheadFlags::FRESH);
        if stop.is_end && self.mode == PlayMode::Once {
            (self.anchor, self.anchor_tick) = (stop.position, stop.tick);
            self.flags.insert(PlayheadFlags::FINISHED);
        }
    }

    #[inline]
    pub(super) fn is_moving(&self) -> bool {
        self.speed != 0.0 && !self.flags.intersects(PlayheadFlags::PAUSED | PlayheadFlags::FINISHED)
    }

    /// The tick at which the wait at the first key ends.
    pub(super) fn lead_in_end(&self) -> Option<u64> {
        self.flags.contains(PlayheadFlags::LEAD_IN).then_some(self.anchor_tick)
    }

    /// The next tick at which [`Self::formula`] changes by itself: where it starts or stops.
    #[inline]
    pub(super) fn formula_end(&self, timelines: &Timelines, now: u64) -> Option<u64> {
        if self.anchor_tick > now {
            return Some(self.anchor_tick);
        }
        let rate = (self.mode == PlayMode::Once).then(|| self.rate(self.timeline(timelines)));
        let rate = rate.filter(|&rate| rate != 0)?;
        let distance = if rate > 0 { LAP - 1 - self.anchor } else { self.anchor };
        let ticks = ((distance.max(0) as u64) << RATE_BITS).div_ceil(rate.unsigned_abs());
        self.anchor_tick.checked_add(ticks).filter(|&end| end > now)
    }

    /// The anchor and rate with which a clip came to its end between two ticks, if it did. The GPU
    /// holds a clip at its end for half a lap.
    fn arrival(&self, timeline: &Timeline, [since, now]: [u64; 2]) -> Option<(i64, i64)> {
        let rate = self.running_rate(timeline);
        let has_moved = match self.flags.contains(PlayheadFlags::FINISHED) {
            true => self.anchor_tick > since && !self.flags.contains(PlayheadFlags::PAUSED),
            false => self.position(timeline, since) != self.position(timeline, now),
        };
        let is_short = rate.unsigned_abs().saturating_mul(now - since) < HALF_A_LAP;
        (has_moved && is_short).then_some((self.anchor, rate))
    }

    /// It holds from `since` to `now`, and on until the playhead starts or stops.
    #[inline]
    pub fn formula(&self, timelines: &Timelines, [since, now]: [u64; 2]) -> PhaseFormula {
        let timeline = self.timeline(timelines);
        let end = if self.direction() > 0 { LAP - 1 } else { 0 };
        let (anchor, rate) = if self.anchor_tick > now {
            (self.anchor, 0)
        } else if self.mode == PlayMode::Once && self.position(timeline, now) == end {
            self.arrival(timeline, [since, now]).unwrap_or((end, 0))
        } else {
            (self.anchor, self.rate(timeline))
        };
        let at_zero = ((anchor as u64) << RATE_BITS)
            .wrapping_sub((rate as u64).wrapping_mul(self.anchor_tick));
        // The GPU drops the carry of the low words, which must not take it across a lap's edge.
        let rounds_up = match anchor & (LAP - 1) {
            0 => rate != 0,
            offset => rate > 0 && offset != LAP - 1,
        };
        let phase = ((at_zero >> 32) as u32).wrapping_add(rounds_up.into());
        PhaseFormula { clip: self.clip, mode: self.mode, phase, rate: rate as u64 }
    }
}
