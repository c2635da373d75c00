//! Blending two poses joint by joint on the CPU.

use std::borrow::Cow;

use glam::{Affine3A, Mat4, Vec3};

use crate::Pose;
use crate::data::{LocalPose, RootKey};

/// One pose over another, blended in each joint's translation, rotation and scale.
///
/// It is in model space, with any root motion included.
#[derive(Clone)]
pub struct BlendedPose<'a> {
    base: Pose<'a>,
    over: Pose<'a>,
    weight: f32,
    mask: Option<Cow<'a, [f32]>>,
}

impl<'a> Pose<'a> {
    /// This pose moved `weight` of the way to `other`, if both are of one model.
    pub fn blend(self, other: Self, weight: f32) -> Option<BlendedPose<'a>> {
        let blended = BlendedPose { base: self, over: other, weight, mask: None };
        std::ptr::eq(self.model, other.model).then_some(blended)
    }
}

impl BlendedPose<'_> {
    /// Limits the second pose to the mask with this index, if there is one.
    pub fn with_mask(self, index: usize) -> Option<Self> {
        let mask = self.base.model.meta.masks.get(index)?;
        Some(Self { mask: Some(mask.weights[..].into()), ..self })
    }

    /// Limits the second pose to the joint with this index, if there is one, and all below it.
    pub fn below_joint(self, index: usize) -> Option<Self> {
        let model = self.base.model;
        (index < model.meta.nodes.len())
            .then(|| Self { mask: Some(model.weights_below(index).into()), ..self })
    }

    /// The vertices of one level, if there is such a level.
    pub fn positions(&self, level: usize) -> Option<Vec<Vec3>> {
        let model = self.base.model;
        let model_from_bind = model.model_from_bind_by_nodes(|node| self.local(node));
        let ends = std::iter::zip(self.base.morph_weights(), self.over.morph_weights());
        let weights = ends
            .zip(&model.meta.morphs)
            .map(|((base, over), morph)| base + (over - base) * self.share(morph.node as usize));
        let positions = model.skin_level(level, &model_from_bind, &Vec::from_iter(weights))?;
        let root = self.root_affine();
        Some(positions.into_iter().map(|position| root.transform_point3(position)).collect())
    }

    /// The matrix `model_from_socket`, if there is a socket with this index.
    pub fn socket(&self, index: usize) -> Option<Mat4> {
        let model = self.base.model;
        let socket = model.meta.sockets.get(index)?;
        let model_from_node = model.model_from_node(socket.node as usize, |node| self.local(node));
        Some((self.root_affine() * model_from_node * socket.node_from_socket).into())
    }

    /// The blend of the two poses' root motion. Under a mask, only the first pose's counts.
    pub fn root(&self) -> Mat4 {
        self.root_affine().into()
    }

    fn share(&self, node: usize) -> f32 {
        self.weight * self.mask.as_ref().map_or(1.0, |mask| mask[node])
    }

    fn local(&self, node: usize) -> LocalPose {
        self.base.local(node).blend(&self.over.local(node), self.share(node))
    }

    fn root_affine(&self) -> Affine3A {
        let share = if self.mask.is_some() { 0.0 } else { self.weight };
        RootKey::lerp(self.base.root_key(), self.over.root_key(), share).to_affine()
    }
}

#[cfg(test)]
mod tests {
    use glam::{Quat, Vec3};

    use crate::test_models::post;

    #[test]
    fn a_blend_turns_a_limb_without_shrinking_it() {
        let model = post();
        let bowed = model.clip("bow").unwrap().pose(2.0);
        let half = model.rest_pose().blend(bowed, 0.5).unwrap();
        let tip = Vec3::Y + Quat::from_rotation_z(0.75) * Vec3::Y;
        let upper = half.clone().with_mask(model.mask_index("upper").unwrap()).unwrap();
        let below = half.clone().below_joint(model.joint_index("post").unwrap()).unwrap();
        let expected = model.clip("bow").unwrap().pose(1.0).positions(0).unwrap();
        for pose in [&half, &upper, &below] {
            assert!(pose.socket(0).unwrap().w_axis.truncate().distance(tip) < 1e-4);
            let positions = pose.positions(0).unwrap();
            assert!(positions.iter().zip(&expected).all(|(a, b)| a.distance(*b) < 2e-3));
        }
        assert!(half.clone().with_mask(1).is_none() && half.below_joint(2).is_none());
        assert!(post().rest_pose().blend(bowed, 0.5).is_none());
    }
}
