//! The software rasteriser: compute shaders that fill the visibility buffer, and shade it.

use throng_gpu::internal::{Binding, Bindings, Program, Recorder};
use throng_shaders::{RASTER, SHADE, Shader};

use crate::abi::{RASTER_ARGUMENTS, SHADE_ARGUMENTS};
use crate::context::Context;
use crate::resident::Needs;
use crate::views::{Drawing, RasterTargets};

pub(crate) struct Software {
    raster_bindings: Bindings,
    shade_layout: Bindings,
    /// By camera.
    shade_bindings: Vec<Bindings>,
}

impl Software {
    pub fn new(context: &Context) -> Self {
        let bindings = |shader: &Shader| {
            Bindings::new(context.device(), shader, 2, wgpu::ShaderStages::COMPUTE)
        };
        Self {
            raster_bindings: bindings(&RASTER),
            shade_layout: bindings(&SHADE),
            shade_bindings: Vec::new(),
        }
    }

    /// Lets go of the targets of cameras that no longer compute.
    pub fn begin(&mut self, targets: &RasterTargets) {
        self.shade_bindings.resize_with(targets.shaded.len(), || self.shade_layout.clone());
        let idle = self.shade_bindings.iter_mut().zip(&targets.shaded).filter(|it| it.1.is_none());
        idle.for_each(|(bindings, _)| bindings.release());
        if targets.shaded.iter().all(Option::is_none) {
            self.raster_bindings.release();
        }
    }

    /// Rasterises a view's jobs into the visibility buffer, which the caller then empties.
    pub fn rasterize(
        &mut self,
        recorder: &mut Recorder<'_>,
        label: &'static str,
        drawing: &Drawing<'_>,
        targets: &RasterTargets,
    ) {
        let Drawing { context, resident, view, .. } = *drawing;
        let mut pass = recorder.compute_pass(label);
        pass.set_pipeline(&self.raster_pipeline(context, resident.needs()));
        pass.set_bind_group(0, view.bind_group, &[]);
        let visibility = self.raster_bindings.bind(context.device(), &targets.resources());
        pass.set_bind_group(2, visibility, &[]);
        pass.dispatch_workgroups_indirect(view.arguments, view.offset(RASTER_ARGUMENTS));
    }

    /// Shades the visibility buffer into a camera's target, and empties it.
    pub fn shade(
        &mut self,
        recorder: &mut Recorder<'_>,
        camera: usize,
        drawing: &Drawing<'_>,
        targets: &RasterTargets,
    ) {
        let Some(shaded) = &targets.shaded[camera] else { return };
        let Drawing { context, resident, view, lighting, .. } = *drawing;
        let resources = targets.resources().with(Binding::ShadedPixels, shaded);
        let mut pass = recorder.compute_pass("shade");
        pass.set_pipeline(&self.shade_pipeline(context, resident.needs()));
        pass.set_bind_group(0, view.bind_group, &[]);
        pass.set_bind_group(1, lighting, &[]);
        pass.set_bind_group(2, self.shade_bindings[camera].bind(context.device(), &resources), &[]);
        pass.dispatch_workgroups_indirect(view.arguments, view.offset(SHADE_ARGUMENTS));
    }

    /// Compiles what it otherwise would when first needed.
    pub fn warm_up(&self, context: &Context, needs: Needs) {
        self.raster_pipeline(context, needs);
        self.shade_pipeline(context, needs);
    }

    fn raster_pipeline(&self, context: &Context, needs: Needs) -> wgpu::ComputePipeline {
        let layouts =
            [Some(context.view_bindings.layout()), None, Some(self.raster_bindings.layout())];
        let constants = &[
            ("CUTOUTS", needs.cutouts.into()),
            ("TRANSLUCENT", needs.translucent.into()),
            ("WIDE_WEIGHTS", needs.wide_weights.into()),
        ];
        let program = Program { constants, ..Program::new(&RASTER, &layouts) };
        context.compiler.shared_compute_pipeline(program)
    }

    fn shade_pipeline(&self, context: &Context, needs: Needs) -> wgpu::ComputePipeline {
        let groups = [&context.view_bindings, &context.light_bindings, &self.shade_layout];
        let layouts = groups.map(|group| Some(group.layout()));
        let constants = &[("WIDE_WEIGHTS", needs.wide_weights.into())];
        let program = Program { constants, ..Program::new(&SHADE, &layouts) };
        context.compiler.shared_compute_pipeline(program)
    }
}
