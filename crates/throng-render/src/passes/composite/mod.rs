//! Brings the software rasteriser's pixels into the host's pass, through its depth test.

use throng_gpu::internal::{Binding, Bindings, Resources};

use crate::abi::COMPOSITE_ARGUMENTS;
use crate::api::{Output, Result, Target};
use crate::context::Context;
use crate::material::{EntryParts, Material, PassParts, Variant};
use crate::resident::Needs;
use crate::views::{Drawing, RasterTargets};

pub(crate) struct Composite {
    layout: Bindings,
    /// By camera; unbound where this frame leaves it to the hardware.
    bindings: Vec<Bindings>,
}

impl Composite {
    pub fn new(context: &Context) -> Self {
        let (shader, stages) = (&throng_shaders::COMPOSITE, wgpu::ShaderStages::FRAGMENT);
        Self { layout: Bindings::new(context.device(), shader, 2, stages), bindings: Vec::new() }
    }

    pub fn begin(&mut self, device: &wgpu::Device, targets: &RasterTargets) {
        self.bindings.resize_with(targets.shaded.len(), || self.layout.clone());
        for (bindings, shaded) in self.bindings.iter_mut().zip(&targets.shaded) {
            match shaded {
                Some(shaded) => {
                    bindings
                        .bind(device, &Resources::default().with(Binding::ShadedPixels, shaded));
                }
                None => bindings.release(),
            }
        }
    }

    /// Draws a camera's shaded pixels, with one triangle for each material that may have some.
    pub fn draw(
        &self,
        pass: &mut wgpu::RenderPass<'_>,
        camera: usize,
        drawing: &Drawing<'_>,
    ) -> Result<()> {
        let Some(shaded) = self.bindings[camera].bound() else { return Ok(()) };
        let Drawing { context, resident, view, target, .. } = *drawing;
        pass.set_bind_group(2, shaded, &[]);
        let mut draw = |material: &Material| {
            material.set(pass, &self.pipeline(context, material, target, resident.needs())?);
            pass.draw_indirect(view.arguments, view.offset(COMPOSITE_ARGUMENTS));
            Ok(())
        };
        if target.output != Output::Color {
            return draw(resident.builtin_material());
        }
        let tables = &resident.tables;
        let is_drawn = |&(index, material): &(usize, &Material)| {
            let is_used = tables.runs.iter().any(|run| run.material == index);
            is_used && drawing.includes(material) && !material.needs_hardware()
        };
        tables.materials.iter().enumerate().filter(is_drawn).try_for_each(|(_, it)| draw(it))
    }

    /// In a colour pass, for that material's pixels. In any other, for all.
    pub fn pipeline(
        &self,
        context: &Context,
        material: &Material,
        target: Target,
        needs: Needs,
    ) -> Result<wgpu::RenderPipeline> {
        let index = (target.output == Output::Color).then_some(material.id());
        let target = Target { is_mirrored: false, clamps_depth: false, ..target };
        let variant = Variant { case: ("composite", 0), target, wide_weights: needs.wide_weights };
        material.pipeline(context, variant, || {
            let skips = index
                .map_or("!$has_material(shaded)".into(), |it| format!("shaded.material != {it}u"));
            PassParts {
                shader: &throng_shaders::COMPOSITE,
                layout: Some(self.layout.layout()),
                vertex_entry: "fill_viewport",
                vertex_layouts: &[],
                primitive: Default::default(),
                entry: EntryParts {
                    arguments: "in: $ViewportPoint",
                    start: format!("let shaded = $shaded_at(in);\nif {skips} {{ discard; }}\n"),
                    fragment: "$shaded_fragment(in, shaded)",
                    // The built-in material's pixels have their colour already.
                    color: (index == Some(0)).then_some("shaded.color"),
                    end: String::new(),
                    builtins: vec![("@builtin(frag_depth) depth: f32", "$shaded_depth(shaded)")],
                },
            }
        })
    }
}
