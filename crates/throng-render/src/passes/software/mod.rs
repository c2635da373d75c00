//! The software rasteriser: compute shaders that fill the visibility buffer, and shade it.

use throng_gpu::internal::{Binding, Bindings, Program, Recorder};
use throng_shaders::{RASTER_32, RASTER_64, RASTER_DEPTH, SHADE, Shader};

use crate::abi::{RASTER_ARGUMENTS, SHADE_ARGUMENTS};
use crate::api::Sampling;
use crate::context::Context;
use crate::resident::Needs;
use crate::views::{Drawing, RasterTargets, bands};

throng_gpu::shader_records! {
    Band { first_row: u32, end_row: u32, writes_ids: u32, unused: u32 }
}

/// One form of the rasteriser.
struct Form {
    shader: &'static Shader,
    bindings: Bindings,
}

pub(crate) struct Software {
    with_ids: Form,
    depth_only: Form,
    band: wgpu::Buffer,
    shade_layout: Bindings,
    /// By camera.
    shade_bindings: Vec<Bindings>,
}

fn own_bindings(context: &Context, shader: &Shader) -> Bindings {
    Bindings::new(context.device(), shader, 2, wgpu::ShaderStages::COMPUTE)
}

impl Form {
    fn new(context: &Context, shader: &'static Shader) -> Self {
        Self { shader, bindings: own_bindings(context, shader) }
    }

    fn pipeline(&self, context: &Context, needs: Needs, samples: u32) -> wgpu::ComputePipeline {
        let layouts = [Some(context.view_bindings.layout()), None, Some(self.bindings.layout())];
        let [wide_weights, morphs, variety] = needs.vertex_features.constants();
        let constants = &[
            ("CUTOUTS", needs.cutouts.into()),
            ("TRANSLUCENT", needs.translucent.into()),
            wide_weights,
            morphs,
            variety,
            ("SAMPLES", samples.into()),
        ];
        let program = Program { constants, ..Program::new(self.shader, &layouts) };
        context.compiler.shared_compute_pipeline(program)
    }

    fn run(
        &mut self,
        recorder: &mut Recorder<'_>,
        label: &'static str,
        drawing: &Drawing<'_>,
        (targets, band): (&RasterTargets, &wgpu::Buffer),
    ) {
        let Drawing { context, resident, view, sampling, .. } = *drawing;
        let resources = targets.resources().with(Binding::Band, band);
        let mut pass = recorder.compute_pass(label);
        pass.set_pipeline(&self.pipeline(context, resident.needs(), sampling.samples));
        pass.set_bind_group(0, view.bind_group, &[]);
        pass.set_bind_group(2, self.bindings.bind(context.device(), &resources), &[]);
        pass.dispatch_workgroups_indirect(view.arguments, view.offset(RASTER_ARGUMENTS));
    }
}

impl Software {
    pub fn new(context: &Context) -> Self {
        let band = context.device().create_buffer(&wgpu::BufferDescriptor {
            label: Some("Software::band"),
            size: size_of::<Band>() as u64,
            usage: wgpu::BufferUsages::UNIFORM | wgpu::BufferUsages::COPY_DST,
            mapped_at_creation: false,
        });
        Self {
            with_ids: Form::new(
                context,
                if context.has_atomics_64() { &RASTER_64 } else { &RASTER_32 },
            ),
            depth_only: Form::new(context, &RASTER_DEPTH),
            band,
            shade_layout: own_bindings(context, &SHADE),
            shade_bindings: Vec::new(),
        }
    }

    /// Lets go of the targets that this frame does not use.
    pub fn begin(&mut self, targets: &RasterTargets, draws_depth: bool) {
        self.shade_bindings.resize_with(targets.shaded.len(), || self.shade_layout.clone());
        let idle = self.shade_bindings.iter_mut().zip(&targets.shaded).filter(|it| it.1.is_none());
        idle.for_each(|(bindings, _)| bindings.release());
        if targets.shaded.iter().all(Option::is_none) {
            self.with_ids.bindings.release();
        }
        if !draws_depth {
            self.depth_only.bindings.release();
        }
    }

    /// Rasterises a view's depth into the visibility buffer, which the caller then empties.
    pub fn draw_depth(
        &mut self,
        recorder: &mut Recorder<'_>,
        label: &'static str,
        drawing: &Drawing<'_>,
        targets: &RasterTargets,
    ) {
        self.depth_only.run(recorder, label, drawing, (targets, &self.band));
    }

    /// Rasterises and shades a camera's pixels, a band at a time.
    pub fn draw(
        &mut self,
        recorder: &mut Recorder<'_>,
        camera: usize,
        drawing: &Drawing<'_>,
        targets: &RasterTargets,
    ) {
        let Some(shaded) = &targets.shaded[camera] else { return };
        let Drawing { context, resident, view, lighting, record, sampling, .. } = *drawing;
        let resources = (targets.resources())
            .with(Binding::Band, &self.band)
            .with(Binding::ShadedPixels, &shaded.pixels)
            .with(Binding::Tiles, &shaded.tiles);
        let pipeline = self.shade_pipeline(context, resident.needs(), sampling);
        for rows in bands(context.device(), record) {
            for writes_ids in 0..if context.has_atomics_64() { 1 } else { 2 } {
                let band = Band { first_row: rows.start, end_row: rows.end, writes_ids, unused: 0 };
                recorder.upload(&self.band, 0, bytemuck::bytes_of(&band));
                self.with_ids.run(recorder, "raster", drawing, (targets, &self.band));
            }
            let mut pass = recorder.compute_pass("shade");
            pass.set_pipeline(&pipeline);
            pass.set_bind_group(0, view.bind_group, &[]);
            pass.set_bind_group(1, lighting, &[]);
            pass.set_bind_group(
                2,
                self.shade_bindings[camera].bind(context.device(), &resources),
                &[],
            );
            pass.dispatch_workgroups_indirect(view.arguments, view.offset(SHADE_ARGUMENTS));
        }
    }

    /// Compiles what it otherwise would when first needed.
    pub fn warm_up(&self, context: &Context, needs: Needs, sampling: Sampling) {
        self.with_ids.pipeline(context, needs, sampling.samples);
        self.depth_only.pipeline(context, needs, sampling.samples);
        self.shade_pipeline(context, needs, sampling);
    }

    fn shade_pipeline(
        &self,
        context: &Context,
        needs: Needs,
        sampling: Sampling,
    ) -> wgpu::ComputePipeline {
        let groups = [&context.view_bindings, &context.light_bindings, &self.shade_layout];
        let layouts = groups.map(|group| Some(group.layout()));
        let [wide_weights, morphs, variety] = needs.vertex_features.constants();
        let constants = &[
            wide_weights,
            morphs,
            variety,
            ("SAMPLES", sampling.samples.into()),
            ("RESOLVES", sampling.resolves.into()),
            ("STORES_SURFACES", sampling.stores_surfaces.into()),
            ("HAS_LIGHTS", context.has_lights.into()),
        ];
        let program = Program { constants, ..Program::new(&SHADE, &layouts) };
        context.compiler.shared_compute_pipeline(program)
    }
}

#[test]
fn records_match_the_shaders() {
    throng_gpu::internal::assert_twins(&[&RASTER_32], LAYOUTS, &[]);
}
