//! Waiting for the device, which a program may do and a web page may not.

use anyhow::Result;
use throng::wgpu;
use throng_app::{Gpu, InFlight};

/// A device with no window. With `baseline`, it has WebGPU's default limits and no optional feature.
pub fn open(baseline: bool) -> Result<Gpu> {
    pollster::block_on(Gpu::open(&Gpu::instance(), None, baseline))
}

/// Waits until the GPU has finished a submission.
pub fn wait(gpu: &Gpu, submission: wgpu::SubmissionIndex) -> Result<()> {
    pollster::block_on(InFlight::new(submission, gpu).finish(gpu))
}
