//! Cuts the frames' time into ticks of one length.

#[derive(Clone, Copy, Debug)]
pub struct Ticker {
    pub tick_seconds: f64,
    /// What has passed since the last tick, in ticks.
    left_over: f64,
}

impl Ticker {
    pub fn new(ticks_per_second: f64) -> Self {
        Self { tick_seconds: ticks_per_second.recip(), left_over: 0.0 }
    }

    /// Lets time pass, and gives the number of ticks that have come due.
    pub fn advance(&mut self, seconds: f64) -> u64 {
        // Three sixtieths are a twentieth, however they were rounded.
        let ticks = self.left_over + seconds / self.tick_seconds + 1e-9;
        self.left_over = ticks.fract();
        ticks as u64
    }

    /// For [`throng::Renderer::set_tick_share`].
    pub fn share(&self) -> f32 {
        self.left_over as f32
    }
}
