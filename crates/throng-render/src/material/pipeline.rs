//! A material's pipelines, one for each way that a pass draws it.

use throng_gpu::internal::{Program, RenderState};
use throng_gpu::lock;

use super::entry::{self, EntryParts};
use super::{GROUP, Material, Shader};
use crate::abi::VertexFeatures;
use crate::api::{Output, Result, Target};
use crate::context::Context;

/// What tells a material's pipelines apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Variant {
    /// The pass's name, and a number for each set of [`PassParts`] that it gives.
    pub case: (&'static str, u32),
    pub target: Target,
    pub vertex_features: VertexFeatures,
    /// Some unit is in a blend or attached.
    pub mixes_poses: bool,
}

/// What a material reads of a surface in one pipeline.
#[derive(Clone, Copy)]
pub(crate) struct SurfaceUse {
    /// All that colours it: to shade it, to store it, or to see whether a hook discards it.
    pub shades: bool,
    pub tracks_motion: bool,
    pub has_variety: bool,
    pub finds_model_position: bool,
}

/// A pass's part of a pipeline.
pub(crate) struct PassParts<'a> {
    pub shader: &'static throng_shaders::Shader,
    /// Of bind group 2.
    pub layout: Option<&'a wgpu::BindGroupLayout>,
    pub vertex_entry: &'static str,
    pub vertex_layouts: &'a [Option<wgpu::VertexBufferLayout<'a>>],
    pub primitive: wgpu::PrimitiveState,
    pub entry: EntryParts,
}

impl Material {
    /// Sets one of its pipelines, and its own bind group.
    pub(crate) fn set(&self, pass: &mut wgpu::RenderPass<'_>, pipeline: &wgpu::RenderPipeline) {
        pass.set_pipeline(pipeline);
        if let Some(group) = lock(&self.0.bind_group).as_ref().filter(|_| self.0.layout.is_some()) {
            pass.set_bind_group(GROUP, group, &[]);
        }
    }

    /// Compiles it, unless that is done.
    pub(crate) fn pipeline<'a>(
        &self,
        context: &Context,
        variant: Variant,
        parts: impl FnOnce(SurfaceUse) -> PassParts<'a>,
    ) -> Result<wgpu::RenderPipeline> {
        let tracks_motion = context.options.motion_vectors
            && (variant.target.output == Output::Motion || self.0.hooks.reads_motion);
        let has_lights =
            context.has_lights && (variant.target.output == Output::Color || self.needs_hardware());
        let used = SurfaceUse {
            shades: matches!(variant.target.output, Output::Color | Output::Surfaces)
                || self.0.hooks.discards,
            tracks_motion,
            has_variety: variant.vertex_features.variety,
            finds_model_position: self.0.hooks.reads_model_position,
        };
        let compile = || self.compile(context, variant, [tracks_motion, has_lights], parts(used));
        lock(&self.0.pipelines)
            .entry((variant, [tracks_motion, has_lights]))
            .or_insert_with(|| context.compiler.checked(compile).map_err(|it| self.refusal(it)))
            .clone()
    }

    fn compile(
        &self,
        context: &Context,
        Variant { target, vertex_features, mixes_poses, .. }: Variant,
        [tracks_motion, has_lights]: [bool; 2],
        parts: PassParts<'_>,
    ) -> wgpu::RenderPipeline {
        let Shader { label, hooks, layout, targets, .. } = &*self.0;
        let entry = entry::fragment_entry(hooks, target, targets.is_some(), &parts.entry);
        let generated = [&parts.entry.declarations, entry.as_deref().unwrap_or("")].concat();
        let [wide_weights, morphs, variety] = vertex_features.constants();
        let program = Program {
            shader: parts.shader,
            hooks: hooks.wgsl.as_ref(),
            generated: &generated.replace('$', throng_shaders::PRIVATE_PREFIX),
            constants: &[
                ("TRACKS_MOTION", tracks_motion.into()),
                ("HAS_LIGHTS", has_lights.into()),
                wide_weights,
                morphs,
                variety,
                ("FINDS_MODEL_POSITION", hooks.reads_model_position.into()),
                ("MIXES_POSES", mixes_poses.into()),
                ("MULTISAMPLED", (target.sample_count > 1).into()),
                ("CLAMPS_DEPTH", target.clamps_depth.into()),
            ],
            layouts: &[
                Some(context.view_bindings.layout()),
                Some(context.light_bindings.layout()),
                parts.layout,
                layout.as_ref(),
            ],
        };
        let blend = parts.entry.coverage.map(|_| wgpu::BlendState::PREMULTIPLIED_ALPHA_BLENDING);
        let renderers_target = target
            .color_format
            .map(|format| Some(wgpu::ColorTargetState { blend, ..format.into() }));
        let target_count = if target.output == Output::Surfaces { 2 } else { 1 };
        let renderers_targets =
            Vec::from_iter(renderers_target.iter().cycle().take(target_count).cloned());
        let own_targets = targets.as_deref().filter(|_| target.output == Output::Color);
        let state = RenderState {
            vertex_entry: parts.vertex_entry,
            vertex_layouts: parts.vertex_layouts,
            fragment_entry: entry.is_some().then_some(entry::NAME),
            primitive: parts.primitive,
            color_targets: own_targets.unwrap_or(&renderers_targets),
            ..target.render_state()
        };
        context.compiler.render_pipeline(label, program, state)
    }
}
