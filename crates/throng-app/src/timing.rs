//! Times frames.

use std::time::Duration;

use anyhow::Result;
use throng::wgpu;
use web_time::Instant;

use crate::{Gpu, InFlight};

/// Time advances by this much each frame or tick.
pub const STEP_SECONDS: f64 = 1.0 / 60.0;

/// Times in milliseconds.
#[derive(Default)]
pub struct Samples(Vec<f64>);

impl Samples {
    pub fn push_ms(&mut self, ms: f64) {
        self.0.insert(self.0.partition_point(|&other| other < ms), ms);
    }

    pub fn push(&mut self, time: Duration) {
        self.push_ms(time.as_secs_f64() * 1e3);
    }

    pub fn median(&self) -> f64 {
        f64::midpoint(self.0[(self.0.len() - 1) / 2], self.0[self.0.len() / 2])
    }

    pub fn worst(&self) -> f64 {
        self.0[self.0.len() - 1]
    }

    pub fn p99(&self) -> f64 {
        self.0[(self.0.len() * 99).div_ceil(100) - 1]
    }
}

/// Keeps at most two frames in flight, and times them.
pub struct Pacer {
    /// From one frame's completion on the GPU to the next one's.
    frame: Samples,
    /// From a frame's start until it is submitted.
    cpu: Samples,
    in_flight: InFlight,
    last_finished: Instant,
}

impl Pacer {
    pub fn new(submitted: wgpu::SubmissionIndex, gpu: &Gpu) -> Self {
        let ((frame, cpu), in_flight) = (Default::default(), InFlight::new(submitted, gpu));
        Self { frame, cpu, in_flight, last_finished: Instant::now() }
    }

    /// Takes a frame that has just been submitted, and waits for the one before it.
    pub async fn follow(
        &mut self,
        gpu: &Gpu,
        started: Instant,
        submitted: wgpu::SubmissionIndex,
    ) -> Result<()> {
        self.cpu.push(started.elapsed());
        std::mem::replace(&mut self.in_flight, InFlight::new(submitted, gpu)).finish(gpu).await?;
        let finished = Instant::now();
        self.frame.push(finished - std::mem::replace(&mut self.last_finished, finished));
        Ok(())
    }

    pub fn end_warm_up(&mut self) {
        (self.frame, self.cpu) = Default::default();
    }

    /// Waits for the last frame, and gives the frames' and the CPU's times.
    pub async fn finish(self, gpu: &Gpu) -> Result<(Samples, Samples)> {
        self.in_flight.finish(gpu).await?;
        Ok((self.frame, self.cpu))
    }
}
