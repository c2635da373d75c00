//! Brings every skin and rigid part into one bind space, where the character looks assembled.

use std::collections::HashMap;

use glam::{DAffine3, DVec3};
use throng_asset::data::{Channel, MorphData};

use crate::error::{Checked, ensure};
use crate::parts::Layout;
use crate::source::{Joint, Mesh, Node, Offset, Primitive, Source};
use crate::transform::{Trs, bounds_of, largest_scale, try_inverse};

/// A node that a clip enlarges by more than this is hidden at rest, and is bound at its full size.
const HIDDEN_SCALE_RATIO: f64 = 8.0;

/// The space that vertices are stored in. All of its matrices have inverses.
pub(crate) struct BindSpace {
    pub bind_from_node: Vec<DAffine3>,
    bind_from_skin: Vec<DAffine3>,
    /// Model units in one unit of bind space.
    pub scale: f64,
    /// The box of the bound meshes, in model space.
    pub model_bounds: [DVec3; 2],
}

impl BindSpace {
    pub fn new(source: &Source, layout: &Layout, morphs: &[MorphData]) -> Checked<Self> {
        let mut builder = BindPoseBuilder {
            source,
            parent_from_node: visible_rest_poses(source),
            placed: vec![None; source.nodes.len()],
            listed: vec![None; source.nodes.len()],
        };
        let loads = joint_loads(source, layout);
        let total = |skin: usize| loads[skin].iter().sum::<f64>();
        let mut skins = Vec::from_iter(0..source.skins.len());
        skins.sort_by(|&a, &b| total(b).total_cmp(&total(a)));
        let mut bind_from_skin = vec![DAffine3::IDENTITY; skins.len()];
        for skin in skins {
            bind_from_skin[skin] = builder.place_skin(&source.skins[skin], &loads[skin]);
        }
        for node in 0..source.nodes.len() {
            builder.placed[node] = Some(builder.pose(node));
        }
        let bind_from_node = builder.placed.into_iter().flatten().collect();

        let mut space =
            Self { bind_from_node, bind_from_skin, scale: 1.0, model_bounds: [DVec3::ZERO; 2] };
        let [low, high] = bounds_of(layout.primitives(source).flat_map(|(mesh, primitive)| {
            let bind_from_mesh = space.bind_from_mesh(mesh, primitive);
            // Levels are made from a morphed shape, which must fit too.
            primitive.used_vertices().flat_map(move |vertex| {
                let position =
                    bind_from_mesh.transform_point3(primitive.positions[vertex].as_dvec3());
                let reach = |offset: &Offset| {
                    bind_from_mesh.transform_vector3(offset.position.as_dvec3()).abs()
                        * f64::from(morphs[offset.morph as usize].strongest())
                };
                let reach: DVec3 = primitive.offsets_of(vertex).iter().map(reach).sum();
                [position - reach, position + reach]
            })
        }));
        let scale = (high - low).max_element() / 2.0;
        ensure!(scale > 0.0, Invalid, "all of its vertices are at one point");
        ensure!(
            scale > 1e-12 && low.abs().max(high.abs()).max_element() < 1e12,
            TooLarge,
            "its size of {:.3e} units or its place is out of range; check the export scale",
            2.0 * scale
        );
        let into_cube = DAffine3::from_scale(DVec3::splat(1.0 / scale))
            * DAffine3::from_translation(-low.midpoint(high));
        for matrix in space.bind_from_node.iter_mut().chain(&mut space.bind_from_skin) {
            *matrix = into_cube * *matrix;
        }
        Ok(Self { scale, model_bounds: [low, high], ..space })
    }

    pub fn bind_from_mesh(&self, mesh: &Mesh, primitive: &Primitive) -> DAffine3 {
        match &primitive.skinning {
            Some(skinning) => self.bind_from_skin[skinning.skin],
            None => self.bind_from_node[mesh.node],
        }
    }

    /// Model units in one unit of a node's space.
    pub fn node_scale(&self, node: usize) -> f64 {
        largest_scale(self.bind_from_node[node].matrix3) * self.scale
    }
}

/// Places nodes in model units: joints where their skins bind them, and the rest relative to those.
struct BindPoseBuilder<'a> {
    source: &'a Source,
    parent_from_node: Vec<DAffine3>,
    placed: Vec<Option<DAffine3>>,
    /// Where placed skins put the joints that they list but give no weight.
    listed: Vec<Option<DAffine3>>,
}

impl BindPoseBuilder<'_> {
    /// Fits a skin to those already placed, or else to the rest pose, and places its joints.
    fn place_skin(&mut self, joints: &[Joint], loads: &[f64]) -> DAffine3 {
        let mut weighted: Vec<_> =
            joints.iter().zip(loads).filter(|&(_, &load)| load > 0.0).collect();
        weighted.sort_by(|a, b| b.1.total_cmp(a.1));
        let fit = |pose: DAffine3, joint: &Joint| invertible(pose * joint.node_from_mesh);
        let fit_to = |poses: &[Option<DAffine3>]| {
            weighted.iter().find_map(|(joint, _)| fit(poses[joint.node]?, joint))
        };
        let fit_to_rest = || {
            let (highest, _) = weighted.iter().min_by_key(|(joint, _)| joint.node)?;
            fit(self.pose(highest.node), highest)
        };
        let fitted = fit_to(&self.placed).or_else(|| fit_to(&self.listed)).or_else(fit_to_rest);
        let bind_from_skin = fitted.unwrap_or(DAffine3::IDENTITY);

        // Exporters often give the joints that have no weight one meaningless matrix.
        let bits = |joint: &Joint| joint.node_from_mesh.to_cols_array().map(f64::to_bits);
        let mut uses: HashMap<_, usize> = HashMap::new();
        joints.iter().for_each(|joint| *uses.entry(bits(joint)).or_default() += 1);
        for (joint, &load) in joints.iter().zip(loads) {
            let is_meant = uses[&bits(joint)] == 1 && joint.node_from_mesh != DAffine3::IDENTITY;
            let known = match load > 0.0 {
                true => &mut self.placed[joint.node],
                false if is_meant && fitted.is_some() => &mut self.listed[joint.node],
                false => continue,
            };
            *known =
                known.or_else(|| invertible(bind_from_skin * try_inverse(joint.node_from_mesh)?));
        }
        bind_from_skin
    }

    /// Where a node stands, going by the nearest placed node at or above it.
    fn pose(&self, node: usize) -> DAffine3 {
        let (mut above, mut above_from_node) = (Some(node), DAffine3::IDENTITY);
        while let Some(unplaced) = above.filter(|&node| self.placed[node].is_none()) {
            above_from_node = self.parent_from_node[unplaced] * above_from_node;
            above = self.source.nodes[unplaced].parent;
        }
        let anchor = above.and_then(|node| self.placed[node]).unwrap_or(DAffine3::IDENTITY);
        invertible(anchor * above_from_node).unwrap_or(anchor)
    }
}

fn invertible(matrix: DAffine3) -> Option<DAffine3> {
    try_inverse(matrix).map(|_| matrix)
}

/// Each node's rest pose, with any scale that hides it replaced by one that shows it.
fn visible_rest_poses(source: &Source) -> Vec<DAffine3> {
    let mut largest = vec![DVec3::ZERO; source.nodes.len()];
    let tracks = source.clips.iter().flat_map(|clip| &clip.tracks);
    for track in tracks.filter(|track| track.curve.channel() == Channel::Scale) {
        for scale in track.curve.keys().iter().map(|key| key.value.truncate()) {
            let kept = &mut largest[track.node];
            *kept = DVec3::select(scale.abs().cmpgt(kept.abs()), scale, *kept);
        }
    }
    let visible = |(node, largest): (&Node, DVec3)| {
        let rest = node.rest.scale;
        // A clip that blows a part up does not make it hidden at its ordinary size.
        let is_hidden = largest.abs().cmpgt(rest.abs() * HIDDEN_SCALE_RATIO)
            & rest.abs().cmplt(DVec3::splat(0.5));
        let scale = DVec3::select(is_hidden, largest, rest);
        let scale = DVec3::select(scale.cmpeq(DVec3::ZERO), DVec3::ONE, scale);
        Trs { scale, ..node.rest }.to_affine()
    };
    source.nodes.iter().zip(largest).map(visible).collect()
}

/// The sum of the weights on each joint of each skin.
fn joint_loads(source: &Source, layout: &Layout) -> Vec<Vec<f64>> {
    let mut loads: Vec<_> = source.skins.iter().map(|joints| vec![0.0; joints.len()]).collect();
    for (_, primitive) in layout.primitives(source) {
        let Some(skinning) = &primitive.skinning else { continue };
        for (joint, weight) in
            primitive.used_vertices().flat_map(|vertex| skinning.influences(vertex))
        {
            loads[skinning.skin][joint] += f64::from(weight);
        }
    }
    loads
}
