//! The compute rasteriser: rasterise into a visibility buffer, shade it, and join the host's pass.

use std::sync::OnceLock;

use throng_gpu::DepthMode;
use throng_gpu::internal::Kind::{Read, Store, Write};
use throng_gpu::internal::{
    Bindings, GrowingBuffer, Recorder, Resource, compute_pipeline, shader_module,
};

use super::{Drawing, PipelineParts, create_target, render_pipeline, size_of_target};
use crate::culling::{CulledView, GpuCrowd};
use crate::error::Result;
use crate::material::Origin;
use crate::pass::{Output, Target};
use crate::programs::Programs;
use crate::records::{self, JOIN_ARGUMENTS, RASTER_ARGUMENTS, SHADE_ARGUMENTS};

const SHADED_FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Rgba32Uint;
const SHADED_BYTES_PER_PX: u64 = 16;

/// Each pipeline is compiled when it is first needed.
pub(crate) struct ComputePrograms {
    /// By whether there are alpha masks, units that are not opaque, and wide weights.
    raster: [[[OnceLock<wgpu::ComputePipeline>; 2]; 2]; 2],
    /// By whether there are wide weights.
    shade: [OnceLock<wgpu::ComputePipeline>; 2],
    join_shadow: OnceLock<wgpu::RenderPipeline>,
    raster_bindings: Bindings,
    shade_bindings: Bindings,
    join_shadow_bindings: Bindings,
}

impl ComputePrograms {
    pub fn new(device: &wgpu::Device) -> Self {
        use wgpu::ShaderStages as Stages;
        Self {
            raster: Default::default(),
            shade: Default::default(),
            join_shadow: OnceLock::new(),
            raster_bindings: Bindings::new(device, "raster", Stages::COMPUTE, &[(0, Write)]),
            shade_bindings: Bindings::new(
                device,
                "shade",
                Stages::COMPUTE,
                &[(0, Write), (1, Store(SHADED_FORMAT))],
            ),
            join_shadow_bindings: Bindings::new(
                device,
                "join_shadow",
                Stages::FRAGMENT,
                &[(0, Read)],
            ),
        }
    }

    fn raster(&self, programs: &Programs, crowd: &GpuCrowd) -> &wgpu::ComputePipeline {
        let (cutouts, ghosts) = (crowd.store.has_cutouts, crowd.units.has_ghosts);
        let wide = crowd.store.has_wide_weights;
        self.raster[usize::from(cutouts)][usize::from(ghosts)][usize::from(wide)].get_or_init(
            || {
                compute_pipeline(
                    &programs.device,
                    &shader_module(&programs.device, "raster", throng_shaders::RASTER),
                    "raster",
                    &[&programs.view_bindings, &self.raster_bindings],
                    &[
                        ("CUTOUTS", cutouts.into()),
                        ("GHOSTS", ghosts.into()),
                        ("WIDE_WEIGHTS", wide.into()),
                    ],
                )
            },
        )
    }

    fn shade(&self, programs: &Programs, crowd: &GpuCrowd) -> &wgpu::ComputePipeline {
        let wide = crowd.store.has_wide_weights;
        self.shade[usize::from(wide)].get_or_init(|| {
            let module = shader_module(&programs.device, "shade", throng_shaders::SHADE);
            let groups =
                [&programs.view_bindings, &programs.lighting_bindings, &self.shade_bindings];
            compute_pipeline(
                &programs.device,
                &module,
                "shade",
                &groups,
                &[("WIDE_WEIGHTS", wide.into())],
            )
        })
    }

    fn join_shadow(&self, programs: &Programs) -> &wgpu::RenderPipeline {
        self.join_shadow.get_or_init(|| {
            let parts = PipelineParts {
                label: "join_shadow",
                module: &shader_module(
                    &programs.device,
                    "join_shadow",
                    throng_shaders::JOIN_SHADOW,
                ),
                layouts: &[
                    Some(programs.view_bindings.layout()),
                    Some(self.join_shadow_bindings.layout()),
                ],
                vertex_entry: "cover_viewport",
                vertex_layouts: &[],
                fragment_entry: Some("join_shadow"),
                constants: &[],
                primitive: Default::default(),
                color_targets: &[],
            };
            render_pipeline(&programs.device, &Target::own_depth(DepthMode::Standard), parts)
        })
    }
}

/// A view's shaded pixels, waiting for the host's passes.
struct Shaded {
    pixels: wgpu::TextureView,
    shade_bindings: Bindings,
    join_bindings: Bindings,
}

pub(crate) struct ComputeRaster {
    /// Empty between views, so they all share it.
    pub visibility: GrowingBuffer,
    raster_bindings: Bindings,
    join_shadow_bindings: Bindings,
    /// By camera; none where this frame left it to the hardware.
    shaded: Vec<Option<Shaded>>,
}

fn compute_programs(programs: &Programs) -> &ComputePrograms {
    programs.compute.as_ref().expect("a compute rasteriser is made only where it can run")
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
            join_shadow_bindings: programs.join_shadow_bindings.clone(),
            shaded: Vec::new(),
        }
    }

    pub fn gpu_bytes(&self) -> u64 {
        let pixels =
            self.shaded.iter().flatten().map(|shaded| pixel_count(size_of_target(&shaded.pixels)));
        self.visibility.buffer().size() + SHADED_BYTES_PER_PX * pixels.sum::<u64>()
    }

    /// Makes room for the views that compute. The cameras come first among them.
    pub fn begin(
        &mut self,
        programs: &Programs,
        views: &[records::View],
        camera_count: usize,
    ) -> Result<()> {
        let device = &programs.device;
        let size_of = |view: &records::View| view.computes().then_some(view.size_px);
        let most_pixels = views.iter().filter_map(size_of).map(pixel_count).max().unwrap_or(0);
        if self.visibility.reserve(device, Self::VISIBILITY_BYTES_PER_PX * most_pixels)?.is_some() {
            self.join_shadow_bindings.release();
        }
        self.shaded.resize_with(camera_count, || None);
        for (shaded, size_px) in self.shaded.iter_mut().zip(views.iter().map(size_of)) {
            shaded.take_if(|shaded| Some(size_of_target(&shaded.pixels)) != size_px);
            if let (None, Some(size_px)) = (&shaded, size_px) {
                let usage =
                    wgpu::TextureUsages::STORAGE_BINDING | wgpu::TextureUsages::TEXTURE_BINDING;
                let pixels = create_target(device, "Shaded::pixels", size_px, SHADED_FORMAT, usage);
                let mut join_bindings = programs.join_bindings.clone();
                join_bindings.bind(device, &[Resource::Texture(&pixels)]);
                let shade_bindings = compute_programs(programs).shade_bindings.clone();
                *shaded = Some(Shaded { pixels, shade_bindings, join_bindings });
            }
        }
        Ok(())
    }

    /// Rasterises a view's jobs into the visibility buffer, which the caller then empties.
    pub fn rasterize(
        &mut self,
        recorder: &mut Recorder<'_>,
        label: &'static str,
        drawing: &Drawing<'_>,
    ) {
        let Drawing { programs, crowd, view, .. } = *drawing;
        let mut pass = recorder.compute_pass(label);
        pass.set_pipeline(compute_programs(programs).raster(programs, crowd));
        pass.set_bind_group(0, view.bind_group, &[]);
        pass.set_bind_group(
            1,
            self.raster_bindings.bind(&programs.device, &[(&self.visibility).into()]),
            &[],
        );
        pass.dispatch_workgroups_indirect(view.arguments, view.offset(RASTER_ARGUMENTS));
    }

    /// Empties what [`Self::rasterize`] may have written of a view of this size.
    pub fn clear(&self, recorder: &mut Recorder<'_>, size_px: [u32; 2]) {
        let bytes = Self::VISIBILITY_BYTES_PER_PX * pixel_count(size_px);
        recorder.encoder.clear_buffer(self.visibility.buffer(), 0, Some(bytes));
    }

    /// Rasterises and shades the camera with this index, if it computes.
    pub fn render(&mut self, recorder: &mut Recorder<'_>, camera: usize, drawing: &Drawing<'_>) {
        if self.shaded[camera].is_some() {
            self.rasterize(recorder, "raster", drawing);
        }
        let Some(shaded) = &mut self.shaded[camera] else { return };
        let Drawing { programs, crowd, view, lighting, .. } = *drawing;
        let resources = [(&self.visibility).into(), Resource::Texture(&shaded.pixels)];
        let mut pass = recorder.compute_pass("shade");
        pass.set_pipeline(compute_programs(programs).shade(programs, crowd));
        pass.set_bind_group(0, view.bind_group, &[]);
        pass.set_bind_group(1, lighting, &[]);
        pass.set_bind_group(2, shaded.shade_bindings.bind(&programs.device, &resources), &[]);
        pass.dispatch_workgroups_indirect(view.arguments, view.offset(SHADE_ARGUMENTS));
    }

    /// Draws a camera's shaded pixels, after [`Drawing::draw_triangles`].
    pub fn join(&self, pass: &mut wgpu::RenderPass<'_>, camera: usize, drawing: &Drawing<'_>) {
        let Some(shaded) = &self.shaded[camera] else { return };
        let Drawing { programs, crowd, view, target, .. } = *drawing;
        pass.set_bind_group(2, shaded.join_bindings.bound(), &[]);
        if target.output != Output::Color {
            programs.builtin.set(pass, drawing, Origin::Shaded(None));
            return cover(pass, view);
        }
        let directory = &crowd.directory;
        for (index, material) in directory.materials.iter().enumerate() {
            let is_used = directory.runs.iter().any(|run| run.material == index);
            if is_used && drawing.includes(material) && !material.needs_hardware() {
                material.set(pass, drawing, Origin::Shaded(Some(index as u32)));
                cover(pass, view);
            }
        }
    }

    /// Draws the visibility buffer's depth into a shadow map, after [`Drawing::draw_triangles`].
    pub fn join_shadow(&mut self, pass: &mut wgpu::RenderPass<'_>, drawing: &Drawing<'_>) {
        let programs = drawing.programs;
        pass.set_pipeline(compute_programs(programs).join_shadow(programs));
        pass.set_bind_group(
            1,
            self.join_shadow_bindings.bind(&programs.device, &[(&self.visibility).into()]),
            &[],
        );
        cover(pass, drawing.view);
    }
}

/// Draws over the viewport, unless the view has no jobs.
fn cover(pass: &mut wgpu::RenderPass<'_>, view: CulledView<'_>) {
    pass.draw_indirect(view.arguments, view.offset(JOIN_ARGUMENTS));
}

pub(crate) fn pixel_count([width, height]: [u32; 2]) -> u64 {
    u64::from(width) * u64::from(height)
}
