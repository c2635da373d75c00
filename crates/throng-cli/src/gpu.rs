//! The device.

use std::sync::{Arc, OnceLock};

use anyhow::{Context, Result, anyhow};
use throng::wgpu;

pub struct Gpu {
    pub device: wgpu::Device,
    pub queue: wgpu::Queue,
    pub adapter: wgpu::Adapter,
    pub adapter_name: String,
    /// The first thing that the device complained of. Left to itself, wgpu would panic.
    fault: Arc<OnceLock<String>>,
}

impl Gpu {
    /// With `baseline`, it has WebGPU's default limits and no optional feature.
    pub fn new(baseline: bool) -> Result<Self> {
        Self::open(&Self::instance(), None, baseline)
    }

    pub fn instance() -> wgpu::Instance {
        wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle().with_env())
    }

    /// The same, on an adapter that can draw to a window's surface.
    pub fn open(
        instance: &wgpu::Instance,
        compatible_surface: Option<&wgpu::Surface<'_>>,
        baseline: bool,
    ) -> Result<Self> {
        let power_preference =
            wgpu::PowerPreference::from_env().unwrap_or(wgpu::PowerPreference::HighPerformance);
        let adapter = pollster::block_on(instance.request_adapter(&wgpu::RequestAdapterOptions {
            power_preference,
            compatible_surface,
            ..Default::default()
        }))
        .map_err(|_| {
            anyhow!(
                "found no GPU adapter. Install your card's Vulkan driver, or Mesa's software one \
                 (on Debian and Ubuntu: sudo apt-get install mesa-vulkan-drivers libvulkan1)"
            )
        })?;
        let adapter_name = adapter.get_info().name;
        let descriptor = if baseline {
            wgpu::DeviceDescriptor::default()
        } else {
            throng::device_descriptor(&adapter)
        };
        let (device, queue) = pollster::block_on(adapter.request_device(&descriptor))
            .with_context(|| format!("cannot open {adapter_name}"))?;
        let fault: Arc<OnceLock<String>> = Arc::default();
        let noted = Arc::clone(&fault);
        device.on_uncaptured_error(Arc::new(move |error: wgpu::Error| {
            _ = noted.get_or_init(|| error.to_string())
        }));
        Ok(Self { device, queue, adapter, adapter_name, fault })
    }

    pub fn encoder(&self) -> wgpu::CommandEncoder {
        self.device.create_command_encoder(&Default::default())
    }

    pub fn submit(&self, encoder: wgpu::CommandEncoder) -> Result<wgpu::SubmissionIndex> {
        let commands = encoder.finish();
        self.check()?;
        Ok(self.queue.submit([commands]))
    }

    /// Waits until the GPU has finished a submission.
    pub fn wait(&self, submission: wgpu::SubmissionIndex) -> Result<()> {
        self.device
            .poll(wgpu::PollType::Wait { submission_index: Some(submission), timeout: None })?;
        self.check()
    }

    /// Fails once the device has complained.
    pub fn check(&self) -> Result<()> {
        self.fault
            .get()
            .map_or(Ok(()), |fault| Err(anyhow!("{} failed: {fault}", self.adapter_name)))
    }
}
