//! What the benchmarks share.

use std::time::{Duration, Instant};

use anyhow::Result;
use throng::wgpu;
use throng_app::Gpu;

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
    in_flight: wgpu::SubmissionIndex,
    last_finished: Instant,
}

impl Pacer {
    pub fn new(in_flight: wgpu::SubmissionIndex) -> Self {
        let (frame, cpu) = Default::default();
        Self { frame, cpu, in_flight, last_finished: Instant::now() }
    }

    /// Takes a frame that has just been submitted, and waits for the one before it.
    pub fn follow(
        &mut self,
        gpu: &Gpu,
        started: Instant,
        submitted: wgpu::SubmissionIndex,
    ) -> Result<()> {
        self.cpu.push(started.elapsed());
        crate::gpu::wait(gpu, std::mem::replace(&mut self.in_flight, submitted))?;
        let finished = Instant::now();
        self.frame.push(finished - std::mem::replace(&mut self.last_finished, finished));
        Ok(())
    }

    pub fn end_warm_up(&mut self) {
        (self.frame, self.cpu) = Default::default();
    }

    /// Waits for the last frame, and gives the frames' and the CPU's times.
    pub fn finish(self, gpu: &Gpu) -> Result<(Samples, Samples)> {
        crate::gpu::wait(gpu, self.in_flight)?;
        Ok((self.frame, self.cpu))
    }
}

/// The most memory that the process has held, in MiB, where the system says.
pub fn peak_rss_mb() -> Option<u64> {
    let status = std::fs::read_to_string("/proc/self/status").ok()?;
    let kib: u64 = status.split_once("VmHWM:")?.1.split_whitespace().next()?.parse().ok()?;
    Some(kib / 1024)
}

/// A number from 0 to just under 1 that looks random, and is the same in `tools/peer-bevy`.
pub fn random_share(index: u32, salt: u32) -> f32 {
    let stir = |bits: u64, _| (bits ^ bits >> 29).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    let bits = (0..3).fold(u64::from(index) << 32 | u64::from(salt + 1), stir);
    (bits >> 48) as f32 / 65536.0
}
