//! A weight that moves evenly to a goal.

use serde::{Deserialize, Serialize};

use super::clock::LAST_TICK;

/// A weight for the GPU: it goes evenly from `from` to `goal` over `ticks`, and stays there.
#[derive(Clone, Copy, Debug)]
pub struct WeightFormula {
    /// At `start_tick`.
    pub from: f32,
    /// At the end.
    pub goal: f32,
    /// Never in the future.
    pub start_tick: u64,
    /// At least 1.
    pub ticks: u64,
}

impl WeightFormula {
    pub(super) const ONE: Self = Self { from: 1.0, goal: 1.0, start_tick: 0, ticks: 1 };

    /// Through a linear function.
    pub(super) fn map(self, function: impl Fn(f32) -> f32) -> Self {
        Self { from: function(self.from), goal: function(self.goal), ..self }
    }
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub(super) struct Ramp {
    from: f32,
    goal: f32,
    start_tick: u64,
    /// 0 once it has arrived.
    ticks: u64,
    paused_at_tick: Option<u64>,
}

impl Ramp {
    pub const ZERO: Self =
        Self { from: 0.0, goal: 0.0, start_tick: 0, ticks: 0, paused_at_tick: None };

    /// Sets out from where it is at `tick`. A paused one stays paused.
    #[must_use]
    pub fn towards(self, goal: f32, ticks: u64, tick: u64) -> Self {
        let paused_at_tick = self.paused_at_tick.map(|_| tick);
        Self { from: self.value(tick), goal, start_tick: tick, ticks, paused_at_tick }
    }

    /// Sets out for `goal`, unless it is on its way there and will arrive within `ticks`. So a
    /// game can ask for the same fade every frame.
    pub fn aim_at(&mut self, goal: f32, ticks: u64, tick: u64) {
        if !self.reaches(goal, ticks, tick) {
            *self = self.towards(goal, ticks, tick);
        }
    }

    /// Whether it will be at `goal` within `ticks`.
    pub fn reaches(&self, goal: f32, ticks: u64, tick: u64) -> bool {
        goal == self.goal && self.ticks_left(tick) <= ticks
    }

    #[inline]
    pub fn value(&self, tick: u64) -> f32 {
        let elapsed = self.paused_at_tick.unwrap_or(tick) - self.start_tick;
        if elapsed >= self.ticks {
            return self.goal;
        }
        self.from + (self.goal - self.from) * (elapsed as f32 / self.ticks as f32)
    }

    pub fn formula(&self) -> WeightFormula {
        let Self { from, goal, start_tick, ticks, .. } = *self;
        match self.end_tick() {
            Some(_) => WeightFormula { from, goal, start_tick, ticks },
            None => WeightFormula::ONE.map(|_| self.value(start_tick)),
        }
    }

    fn ticks_left(&self, tick: u64) -> u64 {
        (self.start_tick + self.ticks).saturating_sub(self.paused_at_tick.unwrap_or(tick))
    }

    /// When it will arrive, if it is on its way.
    #[inline]
    pub fn end_tick(&self) -> Option<u64> {
        (self.ticks > 0 && self.paused_at_tick.is_none()).then_some(self.start_tick + self.ticks)
    }

    /// Whether it has arrived by `tick`. After that it has no end tick.
    #[inline]
    pub fn settle(&mut self, tick: u64) -> bool {
        if self.end_tick().is_some_and(|end| end <= tick) {
            self.cut();
        }
        self.ticks == 0
    }

    pub fn is_sound(&self, tick: u64) -> bool {
        [self.from, self.goal].iter().all(|weight| (-0.01..=1.01).contains(weight))
            && (self.start_tick..=tick).contains(&self.paused_at_tick.unwrap_or(tick))
            && self.ticks as f64 <= LAST_TICK
    }

    /// Arrives at once.
    pub fn cut(&mut self) {
        self.ticks = 0;
    }

    pub fn set_paused(&mut self, paused: bool, tick: u64) {
        if paused != self.paused_at_tick.is_some() {
            self.start_tick += tick - self.paused_at_tick.unwrap_or(tick);
            self.paused_at_tick = paused.then_some(tick);
        }
    }
}
