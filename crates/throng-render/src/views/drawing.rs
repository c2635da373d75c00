//! What a pass that draws is given.

use super::lists::CulledView;
use crate::abi;
use crate::api::{Output, Sampling, Target};
use crate::context::Context;
use crate::material::Material;
use crate::resident::Resident;

/// One view in one kind of pass.
#[derive(Clone, Copy)]
pub(crate) struct Drawing<'a> {
    pub context: &'a Context,
    pub resident: &'a Resident,
    pub view: CulledView<'a>,
    pub lighting: &'a wgpu::BindGroup,
    pub target: Target,
    pub record: &'a abi::View,
    pub sampling: Sampling,
    /// In a colour pass: this material alone, or else all that have no targets of their own.
    pub only: Option<&'a Material>,
}

impl Drawing<'_> {
    pub fn includes(&self, material: &Material) -> bool {
        self.target.output != Output::Color
            || self.only.map_or(!material.has_own_targets(), |only| only == material)
    }

    /// Sets bind groups 0 and 1, which every draw reads.
    pub fn bind(&self, pass: &mut wgpu::RenderPass<'_>) {
        pass.set_bind_group(0, self.view.bind_group, &[]);
        pass.set_bind_group(1, self.lighting, &[]);
    }
}
