//! How a renderer records into the host's encoders.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use crate::compiler::Compiler;
use crate::faults::{Faults, is_lost};
use crate::recorder::Recorder;
use crate::timer::Timer;
use crate::upload::Uploader;

/// The host's device, queue and encoder.
pub type HostGpu<'a> = (&'a wgpu::Device, &'a wgpu::Queue, &'a mut wgpu::CommandEncoder);

/// What lasts from one [`Recorder`] to the next.
pub struct Recording {
    /// Carries the uploads.
    pub uploader: Uploader,
    /// Times the passes.
    pub timer: Timer,
    faults: Faults,
    was_dropped: Arc<AtomicBool>,
}

/// Rides in an encoder, and raises its flag unless that is run.
struct Receipt(Option<Arc<AtomicBool>>);

impl Receipt {
    fn sign(mut self) {
        self.0 = None;
    }
}

impl Drop for Receipt {
    fn drop(&mut self) {
        self.0.iter().for_each(|was_dropped| was_dropped.store(true, Relaxed));
    }
}

impl Recording {
    /// It shares the compiler's faults.
    pub fn new(compiler: &Compiler) -> Self {
        let faults = compiler.faults().clone();
        let timer = faults.defer(|| Timer::new(compiler.device()));
        Self { uploader: Uploader::default(), timer, faults, was_dropped: Arc::default() }
    }

    /// Whether an encoder has been dropped unsubmitted since this was last asked.
    pub fn take_dropped(&mut self) -> bool {
        self.was_dropped.swap(false, Relaxed)
    }

    /// Runs `work`, and closes its uploads. The error is the device's complaint.
    pub fn record<T>(
        &mut self,
        (device, queue, encoder): HostGpu<'_>,
        work: impl FnOnce(&mut Recorder<'_>) -> T,
    ) -> Result<T, String> {
        if let Some(fault) = self.faults.take_late() {
            return Err(fault);
        }
        let Self { uploader, timer, faults, was_dropped } = self;
        let (result, fault) = faults.catch(|| {
            // What a lost device creates is invalid, and would make the host's submit panic.
            let mut discarded =
                is_lost(device).then(|| device.create_command_encoder(&Default::default()));
            if discarded.is_none() {
                let receipt = Receipt(Some(Arc::clone(was_dropped)));
                encoder.on_submitted_work_done(move || receipt.sign());
            } else {
                *timer = Timer::default();
            }
            let encoder = discarded.as_mut().unwrap_or(encoder);
            let result = work(&mut Recorder { device, queue, encoder, uploader, timer });
            uploader.finish(encoder);
            result
        });
        fault.map_or(Ok(result), Err)
    }
}
