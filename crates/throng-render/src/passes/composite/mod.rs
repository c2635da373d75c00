//! Brings the software rasteriser's pixels into the host's pass, through its depth test.

use throng_gpu::internal::{Binding, Bindings, Resources};

use crate::abi::COMPOSITE_ARGUMENTS;
use crate::api::{Output, Target};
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
    pub fn draw(&self, pass: &mut wgpu::RenderPass<'_>, camera: usize, drawing: &Drawing<'_>) {
        let Some(shaded) = self.bindings[camera].bound() else { return };
        let Drawing { context, resident, view, target, .. } = *drawing;
        pass.set_bind_group(2, shaded, &[]);
        let mut draw = |material: &Material, index: Option<u32>| {
            material.set(pass, &self.pipeline(context, material, index, target, resident.needs()));
            pass.draw_indirect(view.arguments, view.offset(COMPOSITE_ARGUMENTS));
        };
        if target.output != Output::Color {
            return draw(resident.builtin_material(), None);
        }
        let tables = &resident.tables;
        for (index, material) in tables.materials.iter().enumerate() {
            let is_used = tables.runs.iter().any(|run| run.material == index);
            if is_used && drawing.includes(material) && !material.needs_hardware() {
                draw(material, Some(index as u32));
            }
        }
    }

    /// For the pixels of the material with this index, or else for all.
    fn pipeline(
        &self,
        context: &Context,
        material: &Material,
        index: Option<u32>,
        target: Target,
        needs: Needs,
    ) -> wgpu::RenderPipeline {
        let case = ("composite", index.unwrap_or(u32::MAX));
        let variant = Variant { case, target, wide_weights: needs.wide_weights };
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
                    builtins: vec![("@builtin(frag_depth) depth: f32", "shaded.depth")],
                },
            }
        })
    }
}
