//! A rig in its reference pose: the one that it was bound in, or else the one that it rests in.

use glam::{DAffine3, DMat3, DQuat, DVec3};

use super::Pairs;
use super::scale_helpers::skins_without_scale_helpers;
use crate::curve::Moment;
use crate::source::{Clip, Joint, Node, ROOT_NODE, Source, model_from_nodes, self_and_ancestors};
use crate::transform::{Trs, bounds_of, try_inverse};

/// Shares of a rig's size: how far a joint may rest from where it is bound for the two poses to be one,
/// and how near the origin a root is.
const SAME_PLACE: f64 = 0.02;
/// A bind pose is taken to stand in its own space if that puts its top joint within this share of its rest.
const SAME_SPACE: f64 = 0.3;

pub(crate) struct Skeleton {
    pub nodes: Vec<Node>,
    /// Each node's `model_from_node`.
    pub(super) reference: Vec<DAffine3>,
    pub(super) has_bind_pose: bool,
    /// Whether it is in a skin. Without skins, every node may be a joint.
    pub(super) is_joint: Vec<bool>,
    pub(super) has_mesh: Vec<bool>,
    /// The middle of the vertices that each node moves directly, in its own space.
    pub(super) flesh: Vec<Option<DVec3>>,
}

impl Skeleton {
    pub fn of(source: &Source) -> Self {
        let count = source.nodes.len();
        let (mut is_joint, mut has_mesh) =
            (vec![source.skins.is_empty(); count], vec![false; count]);
        let skins = skins_without_scale_helpers(source);
        skins.iter().flatten().for_each(|joint| is_joint[joint.node] = true);
        let mut sums = vec![(DVec3::ZERO, 0.0); count];
        for mesh in &source.meshes {
            has_mesh[mesh.node] = true;
            for (primitive, vertex) in mesh
                .primitives
                .iter()
                .flat_map(|it| it.used_vertices().map(move |vertex| (it, vertex)))
            {
                let position = primitive.positions[vertex].as_dvec3();
                let mut add = |Joint { node, node_from_mesh }: Joint, weight: f64| {
                    sums[node] = (
                        sums[node].0 + node_from_mesh.transform_point3(position) * weight,
                        sums[node].1 + weight,
                    );
                };
                match &primitive.skinning {
                    Some(own) => own
                        .influences(vertex)
                        .for_each(|(joint, weight)| add(skins[own.skin][joint], weight.into())),
                    None => add(Joint { node: mesh.node, node_from_mesh: DAffine3::IDENTITY }, 1.0),
                }
            }
        }
        let mut skeleton = Self {
            reference: model_from_nodes(&source.nodes, |node| source.nodes[node].rest.to_affine()),
            nodes: source.nodes.clone(),
            has_bind_pose: false,
            flesh: sums
                .into_iter()
                .map(|(sum, weight)| (weight > 0.0).then(|| sum / weight))
                .collect(),
            is_joint,
            has_mesh,
        };
        if let Some(skin) = skins.iter().max_by_key(|skin| skin.len()) {
            skeleton.take_bind_pose(skin);
        }
        skeleton
    }

    pub(super) fn position(&self, node: usize) -> DVec3 {
        self.reference[node].translation
    }

    pub(super) fn is_weighted(&self, node: usize) -> bool {
        self.flesh[node].is_some()
    }

    /// The node and those above it, nearest first.
    pub(super) fn lineage(&self, node: usize) -> impl Iterator<Item = usize> {
        self_and_ancestors(&self.nodes, node)
    }

    pub(super) fn carries(&self, upper: usize, node: usize) -> bool {
        self.lineage(node).take_while(|&it| it >= upper).any(|it| it == upper)
    }

    pub(super) fn common_ancestor(&self, mut a: usize, mut b: usize) -> usize {
        while a != b {
            (a, b) = (a.min(b), self.nodes[a.max(b)].parent.unwrap_or(ROOT_NODE));
        }
        a
    }

    /// The diagonal of the box round its nodes.
    pub(super) fn size(&self) -> f64 {
        let [low, high] = bounds_of(self.reference.iter().map(|it| it.translation));
        low.distance(high)
    }

    /// For each node, whether all above it stand at the origin. Clips move such a node freely, so its
    /// offset is no bone's length.
    pub(super) fn hubs(&self) -> Vec<bool> {
        let (mut hubs, near) = (Vec::with_capacity(self.nodes.len()), SAME_PLACE * self.size());
        for node in &self.nodes {
            hubs.push(
                node.parent
                    .is_none_or(|parent| hubs[parent] && self.position(parent).length() <= near),
            );
        }
        hubs
    }

    /// A node's transform from its parent in the reference pose.
    pub(super) fn local(&self, node: usize) -> Trs {
        let Node { parent, rest, .. } = self.nodes[node];
        let from_parent = parent.and_then(|parent| try_inverse(self.reference[parent]));
        from_parent.map_or(rest, |inverse| decompose(inverse * self.reference[node], rest.scale))
    }

    /// Stands as the model does, joint for joint, with its own bone lengths.
    pub(super) fn take_pose_of(&mut self, model: &Self, pairs: &Pairs) {
        let (lent, hubs): (Pairs, _) =
            (pairs.iter().map(|(&own, &other)| (other, own)).collect(), model.hubs());
        let scale = length_ratio(model, self, pairs);
        for node in 0..self.nodes.len() {
            let above = self.nodes[node].parent.map_or(DAffine3::IDENTITY, |it| self.reference[it]);
            let mut pose = Trs::from_affine(above * self.nodes[node].rest.to_affine());
            if let Some(&own) = lent.get(&node) {
                let wanted = Trs::from_affine(model.reference[own]);
                pose.rotation = wanted.rotation;
                pose.translation =
                    if hubs[own] { wanted.translation / scale } else { pose.translation };
            }
            self.reference[node] = pose.to_affine();
        }
    }

    fn take_bind_pose(&mut self, skin: &[Joint]) {
        // Exporters give joints with no weight, and files with no bind pose, matrices that mean nothing.
        let has_weights = self.flesh.iter().any(Option::is_some);
        let meant = skin.iter().filter(|it| {
            it.node_from_mesh != DAffine3::IDENTITY && (self.is_weighted(it.node) || !has_weights)
        });
        let bound: Vec<_> =
            meant.filter_map(|it| Some((it.node, try_inverse(it.node_from_mesh)?))).collect();
        let mut order = Vec::from_iter(&bound);
        order.sort_by_key(|(node, _)| *node);
        let [(top, mesh_from_top), _, ..] = order[..] else { return };
        let (fitted, size) = (self.reference[*top] * mesh_from_top.inverse(), self.size());
        self.has_bind_pose = true;
        let is_at_rest = |(node, matrix): &(usize, DAffine3)| {
            (fitted * matrix).translation.distance(self.position(*node)) <= SAME_PLACE * size
        };
        if bound.iter().all(is_at_rest) {
            return;
        }
        // The top joint is posed too, but a mesh is modelled along the axes.
        let fitted = Trs::from_affine(fitted);
        let mut squared =
            Trs { rotation: along_axes(fitted.rotation), translation: DVec3::ZERO, ..fitted };
        let miss = self.position(*top) - (squared.to_affine() * mesh_from_top).translation;
        if miss.length() > SAME_SPACE * size {
            squared.translation = miss;
        }
        let mut placed = vec![None; self.nodes.len()];
        bound.iter().for_each(|(node, matrix)| placed[*node] = Some(squared.to_affine() * matrix));
        for (node, own) in self.nodes.iter().enumerate() {
            let above = own.parent.map_or(DAffine3::IDENTITY, |it| self.reference[it]);
            self.reference[node] = placed[node].unwrap_or(above * own.rest.to_affine());
        }
    }
}

/// Each node's `model_from_node` at a moment of a clip.
pub(super) fn pose(nodes: &[Node], clip: &Clip, moment: Moment) -> Vec<DAffine3> {
    model_from_nodes(nodes, |node| nodes[node].posed(clip.tracks_of(node), moment).to_affine())
}

/// How many times longer the model's bones are than those that they are paired with.
pub(super) fn length_ratio(model: &Skeleton, lender: &Skeleton, pairs: &Pairs) -> f64 {
    let (mut own, mut other, hubs) = (0.0, 0.0, model.hubs());
    for (&node, &lent) in pairs.iter().filter(|(node, _)| !hubs[**node]) {
        if let Some((above, &lent_above)) =
            model.lineage(node).skip(1).find_map(|it| Some((it, pairs.get(&it)?)))
        {
            own += model.position(node).distance(model.position(above));
            other += lender.position(lent).distance(lender.position(lent_above));
        }
    }
    [own / other, model.size() / lender.size()]
        .into_iter()
        .find(|ratio| ratio.is_normal())
        .unwrap_or(1.0)
}

/// A matrix as a transform whose scale has these signs.
pub(super) fn decompose(matrix: DAffine3, signs: DVec3) -> Trs {
    let unmirrored = Trs::from_affine(matrix * DAffine3::from_scale(signs.signum()));
    Trs { scale: unmirrored.scale * signs.signum(), ..unmirrored }
}

/// The turn that carries one matrix to another.
pub(super) fn turn_between(from: &DAffine3, to: &DAffine3) -> DQuat {
    Trs::from_affine(*to).rotation * Trs::from_affine(*from).rotation.inverse()
}

/// The axis that a direction is nearest to.
pub(super) fn nearest_axis(direction: DVec3) -> DVec3 {
    let axis = direction.abs().max_position();
    DVec3::AXES[axis] * direction[axis].signum()
}

/// The nearest rotation by quarter turns.
fn along_axes(rotation: DQuat) -> DQuat {
    let y = nearest_axis(rotation * DVec3::Y);
    let x = nearest_axis(
        (rotation * DVec3::X).reject_from_normalized(y) + 1e-9 * y.any_orthonormal_vector(),
    );
    DQuat::from_mat3(&DMat3::from_cols(x, y, x.cross(y)))
}
