//! Compiling ahead of time what a game will draw with.

use throng_asset::data::Facing;
use throng_crowd::Crowd;
use throng_gpu::{DepthMode, View};

use super::{Renderer, State};
use crate::abi::VertexFeatures;
use crate::api::{Output, Pass, RenderError, Result, Sampling, Target};
use crate::context::Context;
use crate::passes::cull::Budgets;
use crate::passes::environment::EnvironmentFilter;
use crate::passes::hardware;
use crate::passes::lights::LightClusters;
use crate::readback::Picker;
use crate::resident::Needs;
use crate::views::{Camera, check_views};

impl Renderer {
    /// Compiles now, as on a loading screen, what a frame would otherwise stop to compile.
    ///
    /// That is all that views like these need for their colour pass and for `passes`: with every
    /// material created so far, either rasteriser, translucent units, alpha masks, shadows and
    /// occlusion. [`Pass::unit_ids`] covers picks too. Of the crowd it reads only whether a model
    /// has morph targets, or more than four weights a vertex. It covers lights and an environment
    /// only if the renderer has either, and then their absence too.
    pub fn warm_up(&self, crowd: &Crowd, views: &[View], passes: &[Pass]) -> Result<()> {
        let (state, context) = (&self.state, &self.state.context);
        let cameras = check_views(context, &state.lightings, &[], views)?;
        let models = crowd.models().filter_map(|model| crowd.model(model).ok());
        let all_needs = Needs::all(VertexFeatures::of(models));
        let compile = || {
            state.scene.animate.warm_up();
            state.scene.occlusion.warm_up();
            Budgets::new(&context.compiler);
            Picker::new(&context.compiler);
            if state.scene.has_lights() {
                LightClusters::new(&context.compiler);
                EnvironmentFilter::warm_up(&context.compiler);
            }
            [false, state.scene.has_lights()].into_iter().try_for_each(|has_lights| {
                let context = &Context { has_lights, ..context.clone() };
                all_needs
                    .iter()
                    .try_for_each(|&needs| state.warm_up(context, &cameras, passes, needs))
            })
        };
        context.compiler.checked(compile).map_err(RenderError::Device)?
    }
}

impl State {
    fn warm_up(
        &self,
        context: &Context,
        cameras: &[Camera],
        passes: &[Pass],
        needs: Needs,
    ) -> Result<()> {
        let scene = &self.scene;
        scene.shadow.warm_up(context);
        self.warm_up_target(context, Target::own_depth(DepthMode::Standard), needs, None)?;
        // Calibration draws so.
        for samples in [1, 4]
            .into_iter()
            .filter(|&it| it == 1 || cameras.iter().any(|camera| camera.target.sample_count > 1))
        {
            let sampling = Sampling { samples, ..Sampling::SINGLE };
            scene.software.warm_up(context, needs, sampling);
            let target = Target { sample_count: samples, ..context.options.target() };
            self.warm_up_target(context, target, needs, Some(sampling))?;
        }
        let picks = passes.iter().any(Pass::is_unit_ids).then(Picker::pass);
        for camera in cameras {
            let sampling = Some(camera.sampling);
            scene.software.warm_up(context, needs, camera.sampling);
            if !camera.view.settings().depth_only && !camera.sampling.stores_surfaces {
                self.warm_up_target(context, camera.target, needs, sampling)?;
            }
            if camera.occluders.any() {
                self.warm_up_target(context, camera.target.own_depth_of_view(), needs, None)?;
            }
            for kind in passes.iter().chain(&picks) {
                let target = kind.target(context.device(), &context.options, camera.target)?;
                self.warm_up_target(context, target, needs, sampling)?;
            }
        }
        Ok(())
    }

    /// With a sampling, for the composite too.
    fn warm_up_target(
        &self,
        context: &Context,
        target: Target,
        needs: Needs,
        sampling: Option<Sampling>,
    ) -> Result<()> {
        let builtin = self.scene.resident.builtin_material();
        for material in builtin.with_others() {
            let material = hardware::stand_in(&material, builtin, target);
            for facing in Facing::ALL {
                hardware::pipelines(context, material, target, facing, needs)?;
            }
            let has_pixels = material == builtin
                || (target.output == Output::Color && !material.needs_hardware());
            if let Some(sampling) = sampling.filter(|_| has_pixels) {
                self.scene.composite.pipeline(context, material, (target, sampling), needs)?;
            }
        }
        Ok(())
    }
}
