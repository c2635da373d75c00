//! The compute rasteriser: rasterise into a visibility buffer, shade it, and join the host's pass.

use std::sync::OnceLock;

use throng_gpu::internal::Kind::{Read, Store, Texels, Write};
use throng_gpu::internal::{
    Bindings, GrowingBuffer, Recorder, Resource, compute_pipeline, shader_module,
};

use super::{PipelineParts, create_target, render_pipeline, size_of_target};
use crate::RendererOptions;
use crate::culling::{CulledView, GpuCrowd};
use crate::error::Result;
use crate::records::{JOIN_ARGUMENTS, RASTER_ARGUMENTS, SHADE_ARGUMENTS};

const DEPTH_FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::R32Float;
const COLOR_FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Rgba16Float;
const SHADED_BYTES_PER_PX: u64 = 4 + 8;

pub(crate) struct ComputePrograms {
    raster_module: wgpu::ShaderModule,
    /// Without and with the alpha test, each compiled when it is first needed.
    raster: [OnceLock<wgpu::ComputePipeline>; 2],
    shade: wgpu::ComputePipeline,
    join: wgpu::RenderPipeline,
    view_bindings: Bindings,
    raster_bindings: Bindings,
    shade_bindings: Bindings,
    join_bindings: Bindings,
}

impl ComputePrograms {
    pub fn new(device: &wgpu::Device, options: &RendererOptions, view_bindings: &Bindings) -> Self {
        let shade_entries =
            [(0, Write), (1, Read), (2, Store(DEPTH_FORMAT)), (3, Store(COLOR_FORMAT))];
        let shade_bindings =
            Bindings::new(device, "shade", wgpu::ShaderStages::COMPUTE, &shade_entries);
        let join_bindings = Bindings::new(
            device,
            "join",
            wgpu::ShaderStages::VERTEX_FRAGMENT,
            &[(0, Texels), (1, Texels)],
        );
        let join = PipelineParts {
            module: &shader_module(device, "join", throng_shaders::JOIN),
            bindings: &join_bindings,
            vertex_entry: "cover_viewport",
            vertex_layouts: &[],
            fragment_entry: Some("join"),
            constants: &[],
            cull_mode: None,
            writes_color: true,
        };
        let shade_module = shader_module(device, "shade", throng_shaders::SHADE);
        Self {
            raster_module: shader_module(device, "raster", throng_shaders::RASTER),
            raster: Default::default(),
            shade: compute_pipeline(
                device,
                &shade_module,
                "shade",
                &[view_bindings, &shade_bindings],
                &options.constants(),
            ),
            join: render_pipeline(device, options, join),
            view_bindings: view_bindings.clone(),
            raster_bindings: Bindings::new(
                device,
                "raster",
                wgpu::ShaderStages::COMPUTE,
                &[(0, Write)],
            ),
            shade_bindings,
            join_bindings,
        }
    }

    fn raster(&self, device: &wgpu::Device, cutouts: bool) -> &wgpu::ComputePipeline {
        self.raster[usize::from(cutouts)].get_or_init(|| {
            compute_pipeline(
                device,
                &self.raster_module,
                "raster",
                &[&self.view_bindings, &self.raster_bindings],
                &[("CUTOUTS", cutouts.into())],
            )
        })
    }
}

/// A view's shaded pixels, waiting for the host's pass.
struct Shaded {
    depth: wgpu::TextureView,
    color: wgpu::TextureView,
    shade_bindings: Bindings,
    join_bindings: Bindings,
}

pub(crate) struct ComputeRaster {
    /// Empty between views, so they all share it.
    pub visibility: GrowingBuffer,
    raster_bindings: Bindings,
    /// By view; none where this frame left the view to the hardware.
    shaded: Vec<Option<Shaded>>,
}

impl ComputeRaster {
    pub const VISIBILITY_BYTES_PER_PX: u64 = 8;

    pub fn new(device: &wgpu::Device, programs: &ComputePrograms) -> Self {
        Self {
            visibility: GrowingBuffer::new(
                device,
                "ComputeRaster::visibility",
                wgpu::BufferUsages::empty(),
            ),
            raster_bindings: programs.raster_bindings.clone(),
            shaded: Vec::new(),
        }
    }

    pub fn gpu_bytes(&self) -> u64 {
        let pixels =
            self.shaded.iter().flatten().map(|shaded| pixel_count(size_of_target(&shaded.depth)));
        self.visibility.buffer().size() + SHADED_BYTES_PER_PX * pixels.sum::<u64>()
    }

    /// Makes room for the views that have a size here.
    pub fn begin(
        &mut self,
        device: &wgpu::Device,
        programs: &ComputePrograms,
        sizes_px: impl ExactSizeIterator<Item = Option<[u32; 2]>>,
    ) -> Result<()> {
        self.shaded.resize_with(sizes_px.len(), || None);
        for (shaded, size_px) in self.shaded.iter_mut().zip(sizes_px) {
            shaded.take_if(|shaded| Some(size_of_target(&shaded.depth)) != size_px);
            if let (None, Some(size_px)) = (&shaded, size_px) {
                self.visibility
                    .reserve(device, Self::VISIBILITY_BYTES_PER_PX * pixel_count(size_px))?;
                let usage =
                    wgpu::TextureUsages::STORAGE_BINDING | wgpu::TextureUsages::TEXTURE_BINDING;
                let depth = create_target(device, "Shaded::depth", size_px, DEPTH_FORMAT, usage);
                let color = create_target(device, "Shaded::color", size_px, COLOR_FORMAT, usage);
                let mut join_bindings = programs.join_bindings.clone();
                join_bindings.bind(device, &[Resource::Texture(&depth), Resource::Texture(&color)]);
                *shaded = Some(Shaded {
                    depth,
                    color,
                    shade_bindings: programs.shade_bindings.clone(),
                    join_bindings,
                });
            }
        }
        Ok(())
    }

    /// Rasterises a view's jobs into the visibility buffer.
    pub fn rasterize(
        &mut self,
        recorder: &mut Recorder<'_>,
        label: &'static str,
        programs: &ComputePrograms,
        crowd: &GpuCrowd,
        view: CulledView<'_>,
    ) {
        let device = recorder.device;
        let mut pass = recorder.compute_pass(label);
        pass.set_pipeline(programs.raster(device, crowd.store.has_cutouts));
        pass.set_bind_group(0, view.bind_group, &[]);
        pass.set_bind_group(
            1,
            self.raster_bindings.bind(device, &[(&self.visibility).into()]),
            &[],
        );
        pass.dispatch_workgroups_indirect(view.arguments, view.offset(RASTER_ARGUMENTS));
    }

    /// Rasterises and shades the view with this index, if it has a size.
    pub fn render(
        &mut self,
        recorder: &mut Recorder<'_>,
        programs: &ComputePrograms,
        crowd: &GpuCrowd,
        index: usize,
        view: CulledView<'_>,
    ) {
        if self.shaded[index].is_some() {
            self.rasterize(recorder, "raster", programs, crowd, view);
        }
        let Some(shaded) = &mut self.shaded[index] else { return };
        let device = recorder.device;
        let resources = [
            (&self.visibility).into(),
            Resource::Buffer(&crowd.store.pools.vertices),
            Resource::Texture(&shaded.depth),
            Resource::Texture(&shaded.color),
        ];
        let mut pass = recorder.compute_pass("shade");
        pass.set_pipeline(&programs.shade);
        pass.set_bind_group(0, view.bind_group, &[]);
        pass.set_bind_group(1, shaded.shade_bindings.bind(device, &resources), &[]);
        pass.dispatch_workgroups_indirect(view.arguments, view.offset(SHADE_ARGUMENTS));
    }

    pub fn join(
        &self,
        pass: &mut wgpu::RenderPass<'_>,
        programs: &ComputePrograms,
        index: usize,
        view: CulledView<'_>,
    ) {
        if let Some(shaded) = &self.shaded[index] {
            pass.set_pipeline(&programs.join);
            pass.set_bind_group(0, shaded.join_bindings.bound(), &[]);
            pass.draw_indirect(view.arguments, view.offset(JOIN_ARGUMENTS));
        }
    }
}

pub(crate) fn pixel_count([width, height]: [u32; 2]) -> u64 {
    u64::from(width) * u64::from(height)
}
