//! The crowd's clock. It counts whole ticks, so it is as fine after a month as at the start.

use serde::{Deserialize, Serialize};

use crate::error::{Result, check_number};

pub(super) const TICKS_PER_SECOND: f64 = 1e6;
/// About 285 years, and every tick below it is exact in an `f64`.
pub(super) const LAST_TICK: f64 = (1_u64 << 53) as f64;

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Clock {
    pub tick: u64,
    /// What rounding to whole ticks has left over, so that no time is lost.
    carry_ticks: f64,
    pub scale: f32,
    /// Where the last step began.
    pub previous_tick: u64,
    /// Renderers draw moments within the last step.
    pub is_interpolated: bool,
}

impl Default for Clock {
    fn default() -> Self {
        Self { tick: 0, carry_ticks: 0.0, scale: 1.0, previous_tick: 0, is_interpolated: false }
    }
}

impl Clock {
    pub fn seconds(&self) -> f64 {
        self.tick as f64 / TICKS_PER_SECOND
    }

    pub fn is_sound(&self) -> bool {
        self.previous_tick <= self.tick
            && self.tick as f64 <= LAST_TICK
            && self.carry_ticks.abs() <= 1.0
            && (0.0..=1e6).contains(&self.scale)
    }

    /// The earliest moment that may still be drawn. What has ended since is kept for one more step.
    #[inline]
    pub fn earliest_drawn(&self) -> u64 {
        if self.is_interpolated { self.previous_tick } else { self.tick }
    }

    pub fn earliest_drawn_seconds(&self) -> f64 {
        self.earliest_drawn() as f64 / TICKS_PER_SECOND
    }

    pub(super) fn advance(&mut self, seconds: f64) -> Result<()> {
        let most =
            (LAST_TICK - self.tick as f64) / TICKS_PER_SECOND / f64::from(self.scale).max(1.0);
        check_number(
            "a time step",
            seconds,
            0.0..=most,
            "0 or more seconds, within the clock's 285 years",
        )?;
        let ticks = seconds * f64::from(self.scale) * TICKS_PER_SECOND + self.carry_ticks;
        let whole = (ticks + 0.5).floor();
        self.carry_ticks = ticks - whole;
        self.previous_tick = self.tick;
        self.tick += whole as u64;
        Ok(())
    }
}

pub(super) fn ticks_from_seconds(seconds: f64) -> u64 {
    (seconds * TICKS_PER_SECOND + 0.5).min(LAST_TICK) as u64
}
