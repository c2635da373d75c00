//! What layers and turns need to know of a model's skeleton.

use glam::{Affine3A, Mat3A, Quat, Vec3};
use throng_asset::data::Metadata;

use super::evaluate::direction_under;

#[derive(Clone)]
pub(crate) struct Rig {
    /// The lowest node that carries every bone. A layer that acts on it moves the whole body.
    pub body_node: usize,
    /// One for each node.
    pub joints: Vec<Joint>,
}

#[derive(Clone, Copy)]
pub(crate) struct Joint {
    /// The axes that the node's rotation sets up, in model space, at rest.
    rest_axes: Mat3A,
    pub rest_position: Vec3,
    /// The baker fuses a node that nothing may move with its parent, and then it cannot turn.
    pub is_movable: bool,
    /// Some clip has a track for it.
    pub is_animated: bool,
}

impl Joint {
    /// A direction in the model's rest pose, in the joint's own axes.
    pub fn local_direction(&self, direction: Vec3) -> Vec3 {
        direction_under(self.rest_axes, direction)
    }

    /// A rotation about the model's axes in the rest pose, about the joint's own.
    pub fn local_rotation(&self, rotation: Quat) -> Quat {
        rotation_under(self.rest_axes, rotation)
    }
}

/// A rotation about the axes that `matrix` leads to, about those that it leads from.
pub(super) fn rotation_under(matrix: Mat3A, rotation: Quat) -> Quat {
    // A mirror reverses the sense of a turn.
    let sine = rotation.xyz().length().copysign(matrix.determinant());
    let turned = (direction_under(matrix, rotation.xyz()) * sine).extend(rotation.w);
    Quat::from_vec4(turned.normalize_or(glam::Vec4::W))
}

impl Rig {
    pub fn new(meta: &Metadata) -> Self {
        let mut model_from_node: Vec<Affine3A> = Vec::with_capacity(meta.nodes.len());
        let mut joints = Vec::with_capacity(meta.nodes.len());
        for node in &meta.nodes {
            let above = node.parent.map_or(Affine3A::IDENTITY, |up| model_from_node[up as usize]);
            model_from_node.push(above * node.rest.to_affine());
            let rest_axes = above.matrix3 * Mat3A::from_quat(node.rest.rotation);
            joints.push(Joint {
                rest_axes,
                rest_position: above.transform_point3(node.rest.translation),
                is_movable: false,
                is_animated: false,
            });
        }
        let mut bones_below = vec![0; meta.nodes.len()];
        meta.bones.iter().for_each(|bone| bones_below[bone.node as usize] += 1);
        for (index, node) in meta.nodes.iter().enumerate().rev() {
            joints[index].is_movable = bones_below[index] > 0;
            if let Some(up) = node.parent {
                bones_below[up as usize] += bones_below[index];
            }
        }
        for track in meta.clips.iter().flat_map(|clip| &clip.tracks) {
            let joint = &mut joints[track.node as usize];
            (joint.is_movable, joint.is_animated) = (true, true);
        }
        let body_node = bones_below.iter().rposition(|&count| count == meta.bones.len());
        Self { body_node: body_node.unwrap_or(0), joints }
    }
}
