//! The hardware rasteriser: indirect instanced draws.

use crate::Material;
use crate::culling::{CulledView, GpuCrowd};
use crate::material::Origin;
use crate::pass::{Output, Target};
use crate::programs::Programs;
use crate::records::{DRAW_ARGUMENTS, DRAW_WORDS};

/// One view in one kind of pass.
#[derive(Clone, Copy)]
pub(crate) struct Drawing<'a> {
    pub programs: &'a Programs,
    pub crowd: &'a GpuCrowd,
    pub view: CulledView<'a>,
    pub lighting: &'a wgpu::BindGroup,
    pub target: Target,
    /// In a colour pass: this material alone, or else all that have no targets of their own.
    pub only: Option<&'a Material>,
}

impl Drawing<'_> {
    pub fn includes(&self, material: &Material) -> bool {
        self.target.output != Output::Color
            || self.only.map_or(!material.has_own_targets(), |only| only == material)
    }

    /// Binds what both rasterisers' draws read, and draws the hardware's units.
    pub fn draw_triangles(&self, pass: &mut wgpu::RenderPass<'_>) {
        let Self { programs, crowd, view, target, .. } = *self;
        let pools = &crowd.store.pools;
        pass.set_bind_group(0, view.bind_group, &[]);
        pass.set_bind_group(1, self.lighting, &[]);
        pass.set_vertex_buffer(0, pools.vertices.slice(..));
        pass.set_vertex_buffer(1, pools.owners.slice(..));
        pass.set_index_buffer(pools.indices.slice(..), wgpu::IndexFormat::Uint32);
        for run in &crowd.directory.runs {
            let material = &crowd.directory.materials[run.material];
            if !self.includes(material) {
                continue;
            }
            let matters = target.output == Output::Color || material.needs_hardware();
            let origin = Origin::Triangles { facing: run.facing, ghosts: crowd.units.has_ghosts };
            if matters { material } else { &programs.builtin }.set(pass, self, origin);
            pass.multi_draw_indexed_indirect(
                view.arguments,
                view.offset(DRAW_ARGUMENTS + DRAW_WORDS * run.draws.start),
                run.draws.len() as u32,
            );
        }
    }
}
