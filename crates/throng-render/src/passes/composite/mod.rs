//! Brings the software rasteriser's pixels into the host's pass, through its depth test.

use throng_gpu::internal::{Binding, Bindings, Resources};

use crate::api::{Output, Result, Sampling, Target, is_blendable};
use crate::context::Context;
use crate::material::{EntryParts, Material, PassParts, Variant};
use crate::resident::Needs;
use crate::views::{Drawing, RasterTargets};

/// What becomes of a pixel's samples.
#[derive(Clone, Copy, PartialEq)]
enum Mode {
    /// The first stands for the pixel.
    Whole,
    /// Each goes to the same sample of the target.
    BySample,
    /// Their colour is blended by their coverage.
    Blended,
    /// The same, for targets that cannot be blended.
    Dithered,
}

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
                    bindings.bind(
                        device,
                        &Resources::default().with(Binding::ShadedPixels, &shaded.pixels),
                    );
                }
                None => bindings.release(),
            }
        }
    }

    /// Draws the tiles that hold a camera's shaded pixels, once for each material that may have some.
    pub fn draw(
        &self,
        pass: &mut wgpu::RenderPass<'_>,
        camera: usize,
        drawing: &Drawing<'_>,
        targets: &RasterTargets,
    ) -> Result<()> {
        let Some(shaded) = &targets.shaded[camera] else { return Ok(()) };
        let Drawing { context, resident, target, sampling, .. } = *drawing;
        pass.set_bind_group(2, self.bindings[camera].bound(), &[]);
        pass.set_index_buffer(shaded.tiles.slice(..), wgpu::IndexFormat::Uint32);
        let mut draw = |material: &Material| {
            let pipeline =
                self.pipeline(context, material, (target, sampling), resident.needs())?;
            material.set(pass, &pipeline);
            pass.draw_indexed_indirect(&shaded.tiles, 0);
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
        (target, sampling): (Target, Sampling),
        needs: Needs,
    ) -> Result<wgpu::RenderPipeline> {
        let id = (target.output == Output::Color).then_some(material.id());
        let can_blend = || {
            material.can_blend()
                && target.color_format.is_some_and(|it| is_blendable(context.device(), it))
        };
        let mode = match sampling {
            Sampling { resolves: true, .. } if id.is_some() && can_blend() => Mode::Blended,
            Sampling { resolves: true, .. } if id.is_some() => Mode::Dithered,
            Sampling { resolves: false, samples: 2.., .. }
                if target.sample_count == sampling.samples =>
            {
                Mode::BySample
            }
            _ => Mode::Whole,
        };
        let target = Target { is_mirrored: false, clamps_depth: false, ..target };
        let is_stored = sampling.stores_surfaces && target.output == Output::Surfaces;
        let case = ("composite", 2 * mode as u32 + u32::from(is_stored));
        material.pipeline(
            context,
            Variant { case, target, vertex_features: needs.vertex_features, mixes_poses: true },
            |_| PassParts {
                shader: &throng_shaders::COMPOSITE,
                layout: Some(self.layout.layout()),
                vertex_entry: "place_corner",
                vertex_layouts: &[],
                primitive: Default::default(),
                entry: entry_parts(mode, id, is_stored),
            },
        )
    }
}

fn entry_parts(mode: Mode, material_id: Option<u32>, is_stored: bool) -> EntryParts {
    let (arguments, sample) = match mode {
        Mode::BySample => ("in: $ViewportPoint, @builtin(sample_index) sample: u32", "sample"),
        _ => ("in: $ViewportPoint", "0u"),
    };
    let is_empty = match mode {
        Mode::Dithered => "$is_dithered_away(in, shaded)",
        _ => "shaded.coverage == 0u",
    };
    let is_other =
        material_id.map(|id| format!(" || shaded.material != {id}u")).unwrap_or_default();
    EntryParts {
        declarations: String::new(),
        arguments,
        start: format!(
            "let layer = {sample};\nlet shaded = $shaded_at(in, layer);\nif {is_empty}{is_other} {{ discard; }}\n"
        ),
        fragment: "$shaded_fragment(in, shaded)",
        // The built-in material's pixels have their colour already.
        color: (material_id == Some(0))
            .then_some("vec4(shaded.color, 1.0)")
            .or(is_stored.then_some("$split_surface($stored_at(in, layer))")),
        coverage: (mode == Mode::Blended).then_some("$covered_share(shaded)"),
        end: String::new(),
        builtins: vec![("@builtin(frag_depth) depth: f32", "$shaded_depth(shaded)")],
    }
}
