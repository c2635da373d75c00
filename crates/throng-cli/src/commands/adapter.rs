//! `throng adapter`.

use anyhow::Result;
use serde_json::json;
use throng::{Renderer, RendererOptions, wgpu};

use crate::output::Report;

pub fn run() -> Result<Report> {
    let gpu = crate::gpu::open(false)?;
    let options =
        RendererOptions::new(wgpu::TextureFormat::Rgba8Unorm, wgpu::TextureFormat::Depth32Float);
    let renderer = Renderer::new(&gpu.device, options)?;
    let (compute_raster, max_units) = (renderer.has_compute_raster(), renderer.max_units());
    let timers = gpu.device.features().contains(wgpu::Features::TIMESTAMP_QUERY);
    let word = |has: bool| if has { "yes" } else { "no" };
    Ok(Report {
        text: format!(
            "{}\ncompute rasteriser: {}; pass timers: {}; at most {max_units} units\n",
            gpu.adapter_name,
            word(compute_raster),
            word(timers)
        ),
        json: json!({
            "adapter": gpu.adapter_name,
            "compute_raster": compute_raster,
            "timers": timers,
            "max_units": max_units,
        }),
    })
}
