//! The device.

use std::sync::{Arc, OnceLock};

use anyhow::{Context, Result, anyhow};
use futures_channel::oneshot;
use throng::wgpu;

const NO_ADAPTER: &str = if cfg!(target_family = "wasm") {
    "this browser has no WebGPU, or has turned it off"
} else {
    "found no GPU adapter. Install your card's Vulkan driver, or Mesa's software one \
     (on Debian and Ubuntu: sudo apt-get install mesa-vulkan-drivers libvulkan1)"
};

pub struct Gpu {
    pub device: wgpu::Device,
    pub queue: wgpu::Queue,
    pub adapter: wgpu::Adapter,
    pub adapter_name: String,
    /// The first thing that the device complained of. Left to itself, wgpu would panic.
    fault: Arc<OnceLock<String>>,
}

impl Gpu {
    pub fn instance() -> wgpu::Instance {
        wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle().with_env())
    }

    /// With `baseline`, it has WebGPU's default limits and no optional feature.
    pub async fn open(
        instance: &wgpu::Instance,
        compatible_surface: Option<&wgpu::Surface<'_>>,
        baseline: bool,
    ) -> Result<Self> {
        let power_preference =
            wgpu::PowerPreference::from_env().unwrap_or(wgpu::PowerPreference::HighPerformance);
        let options = wgpu::RequestAdapterOptions {
            power_preference,
            compatible_surface,
            ..Default::default()
        };
        let adapter = instance.request_adapter(&options).await.map_err(|_| anyhow!(NO_ADAPTER))?;
        // Browsers keep it to themselves.
        let adapter_name = Some(adapter.get_info().name).filter(|name| !name.is_empty());
        let adapter_name = adapter_name.unwrap_or_else(|| "the GPU".into());
        let descriptor = if baseline {
            wgpu::DeviceDescriptor::default()
        } else {
            throng::device_descriptor(&adapter)
        };
        let (device, queue) = (adapter.request_device(&descriptor).await)
            .with_context(|| format!("cannot open {adapter_name}"))?;
        let fault: Arc<OnceLock<String>> = Arc::default();
        let noted = Arc::clone(&fault);
        device.on_uncaptured_error(Arc::new(move |error: wgpu::Error| {
            _ = noted.get_or_init(|| error.to_string())
        }));
        let noted = Arc::clone(&fault);
        device.set_device_lost_callback(move |_, cause: String| {
            _ = noted.get_or_init(|| format!("the device was lost. {cause}"))
        });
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

    /// Fails once the device has complained.
    pub fn check(&self) -> Result<()> {
        self.fault
            .get()
            .map_or(Ok(()), |fault| Err(anyhow!("{} failed: {fault}", self.adapter_name)))
    }
}

/// A submission that the GPU may still be working on.
pub struct InFlight {
    index: wgpu::SubmissionIndex,
    /// A page cannot wait for the GPU, and is told instead.
    signal: Option<oneshot::Receiver<()>>,
}

impl InFlight {
    /// `index` must be that of the latest submission.
    pub fn new(index: wgpu::SubmissionIndex, gpu: &Gpu) -> Self {
        let signal = cfg!(target_family = "wasm").then(|| {
            let (sender, signal) = oneshot::channel();
            gpu.queue.on_submitted_work_done(move || _ = sender.send(()));
            signal
        });
        Self { index, signal }
    }

    /// Whether a page has yet to hear of its end.
    pub fn is_awaited(&mut self) -> bool {
        self.signal.as_mut().is_some_and(|signal| signal.try_recv() == Ok(None))
    }

    /// Outside a browser, it blocks.
    pub async fn finish(self, gpu: &Gpu) -> Result<()> {
        let submission_index = Some(self.index);
        gpu.device.poll(wgpu::PollType::Wait { submission_index, timeout: None })?;
        if let Some(signal) = self.signal {
            _ = signal.await;
        }
        gpu.check()
    }
}

pub fn shader_module(device: &wgpu::Device, label: &str, wgsl: &str) -> wgpu::ShaderModule {
    // For tools/check-shaders.sh, as the library does with its own.
    #[cfg(all(debug_assertions, not(target_family = "wasm")))]
    if let Some(folder) = std::env::var_os("THRONG_DUMP_SHADERS") {
        let file = std::path::Path::new(&folder).join(format!("app-{label}.wgsl"));
        std::fs::write(file, wgsl).expect("THRONG_DUMP_SHADERS names a folder");
    }
    let source = wgpu::ShaderSource::Wgsl(wgsl.into());
    device.create_shader_module(wgpu::ShaderModuleDescriptor { label: Some(label), source })
}
