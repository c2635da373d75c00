//! The hardware rasteriser: indirect instanced draws.

mod varyings;

use throng_asset::data::Facing;

use crate::abi::{DRAW_ARGUMENTS, DRAW_WORDS, VERTEX_LAYOUTS};
use crate::api::{Output, Result, Target};
use crate::context::Context;
use crate::material::{EntryParts, Material, PassParts, SurfaceUse, Variant};
use crate::resident::Needs;
use crate::views::Drawing;
use varyings::{Thinning, Varyings};

/// Draws the units that culling left to the hardware.
pub(crate) fn draw(pass: &mut wgpu::RenderPass<'_>, drawing: &Drawing<'_>) -> Result<()> {
    let Drawing { context, resident, view, target, .. } = *drawing;
    let (pools, tables) = (resident.models.pools(), &resident.tables);
    drawing.bind(pass);
    pass.set_vertex_buffer(0, pools.vertices.slice(..));
    pass.set_vertex_buffer(1, pools.owners.slice(..));
    for run in &tables.runs {
        let material = &tables.materials[run.material];
        if !drawing.includes(material) {
            continue;
        }
        // Depth alone needs no seams, unless a host's material may use a vertex's normal or UV.
        let is_welded = target.output == Output::Depth && !material.needs_hardware();
        let indices = if is_welded { &pools.depth_indices } else { &pools.indices };
        pass.set_index_buffer(indices.slice(..), wgpu::IndexFormat::Uint32);
        let material = stand_in(material, resident.builtin_material(), target);
        let both = pipelines(context, material, target, run.facing, resident.needs())?;
        material.set(pass, &both[usize::from(resident.mixes_poses())]);
        pass.multi_draw_indexed_indirect(
            view.arguments,
            view.offset(DRAW_ARGUMENTS + DRAW_WORDS * run.draws.start),
            run.draws.len() as u32,
        );
    }
    Ok(())
}

/// The material that draws another in a pass where it would make no difference.
pub(crate) fn stand_in<'a>(
    own: &'a Material,
    builtin: &'a Material,
    target: Target,
) -> &'a Material {
    if target.output == Output::Color || own.needs_hardware() { own } else { builtin }
}

/// Without and with mixed poses. Both are compiled at once, so that a first fade has no hitch.
pub(crate) fn pipelines(
    context: &Context,
    material: &Material,
    target: Target,
    facing: Facing,
    needs: Needs,
) -> Result<[wgpu::RenderPipeline; 2]> {
    let is_thinned = needs.translucent || facing == Facing::Cutout;
    let case = ("hardware", 2 * facing as u32 + u32::from(is_thinned));
    let variant =
        |mixes_poses| Variant { case, target, vertex_features: needs.vertex_features, mixes_poses };
    let thinning = Thinning { is_thinned, is_cutout: facing == Facing::Cutout };
    let parts = |used: SurfaceUse| PassParts {
        shader: &throng_shaders::DRAW,
        layout: None,
        vertex_entry: varyings::VERTEX_ENTRY,
        vertex_layouts: &VERTEX_LAYOUTS,
        primitive: wgpu::PrimitiveState {
            cull_mode: (facing == Facing::Front).then_some(wgpu::Face::Back),
            front_face: if target.is_mirrored { wgpu::FrontFace::Cw } else { wgpu::FrontFace::Ccw },
            ..Default::default()
        },
        entry: entry_parts(target, used, thinning),
    };
    let compile = |mixes_poses| material.pipeline(context, variant(mixes_poses), parts);
    Ok([compile(false)?, compile(true)?])
}

fn entry_parts(target: Target, used: SurfaceUse, thinning: Thinning) -> EntryParts {
    let (Thinning { is_thinned, is_cutout }, samples) = (thinning, target.sample_count);
    let varyings = Varyings::new(target, used, thinning);
    let mut parts = EntryParts {
        declarations: varyings.declarations(),
        arguments: varyings::ARGUMENTS,
        start: varyings.unpacking(),
        fragment: "$drawn_fragment(in, front_facing)",
        ..Default::default()
    };
    if is_thinned {
        parts.end = format!(
            "let covered = $coverage(in, fragment, surface, {is_cutout}, {samples}u);\nif covered == 0u {{ discard; }}\n"
        );
        parts
            .builtins
            .extend((samples > 1).then_some(("@builtin(sample_mask) covered: u32", "covered")));
    }
    if target.clamps_depth {
        parts.start += "let depth = $unclamped_depth(in);\nif $is_past_far(depth) { discard; }\n";
        parts.builtins.push(("@builtin(frag_depth) depth: f32", "$clamped_depth(depth)"));
    }
    parts
}
