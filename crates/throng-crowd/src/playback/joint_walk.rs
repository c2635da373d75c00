//! Turns the joints that a game gives into local poses, by a walk down the skeleton.

use glam::{Affine3A, Mat3A, Quat, Vec3, Vec3A, Vec4};
use throng_asset::data::LocalPose;

use super::joints::{JointPose, Joints};
use crate::error::{CrowdError, Result};
use crate::models::ModelEntry;
use crate::pose::GivenJoint;
use crate::{ModelId, Transform};

/// Games give the same joints for unit after unit, so the route to them is kept between calls.
#[derive(Clone, Default)]
pub(crate) struct JointWalk {
    /// The model, its revision, and whether the joints are in the world.
    planned_for: Option<(ModelId, u64, bool)>,
    planned_joints: Vec<usize>,
    /// Parents first.
    route: Vec<Visit>,
    /// The world's, and then one for each visit.
    frames: Vec<Frame>,
    /// What the last walk found, in order of node.
    pub local: Vec<GivenJoint>,
}

/// A node that is given, or in the world is above one that is.
#[derive(Clone, Copy)]
struct Visit {
    node: u32,
    /// Its index among the poses.
    given: Option<u32>,
    parent_frame: u32,
    /// It is given, or lies between two that are.
    is_held: bool,
    has_children: bool,
}

/// A node's space. The world's origin is moved to the unit, which keeps far units precise.
#[derive(Clone, Copy, Default)]
struct Frame {
    node_from_world: Affine3A,
    rotation_from_world: Quat,
}

impl Frame {
    #[inline]
    fn child(&self, pose: &LocalPose) -> Self {
        let (inverse, scale) = (pose.rotation.conjugate(), Vec3A::from(pose.scale).recip());
        let axes = Mat3A::from_quat(inverse);
        let axes = Mat3A::from_cols(axes.x_axis * scale, axes.y_axis * scale, axes.z_axis * scale);
        let Affine3A { matrix3, translation } = self.node_from_world;
        Self {
            node_from_world: Affine3A {
                matrix3: axes * matrix3,
                translation: axes * (translation - Vec3A::from(pose.translation)),
            },
            rotation_from_world: inverse * self.rotation_from_world,
        }
    }
}

impl JointWalk {
    /// Fills [`Self::local`]. `before` has the joints that the unit was last given, and `played` the
    /// pose that its clips give a node.
    pub fn run(
        &mut self,
        (entry, place): (&ModelEntry, Transform),
        joints: Joints<'_>,
        mut before: &[GivenJoint],
        mut played: impl FnMut(usize) -> LocalPose,
    ) -> Result<()> {
        let is_planned = self.planned_for == Some((entry.id, entry.revision, joints.is_in_world))
            && joints.poses.iter().map(|pose| &pose.joint).eq(&self.planned_joints);
        if !is_planned {
            self.plan(entry, joints)?;
        }
        let scale = Vec3::splat(place.scale);
        self.frames[0] = Frame::default().child(&LocalPose {
            rotation: place.rotation,
            scale,
            ..LocalPose::IDENTITY
        });
        self.local.clear();
        for (index, visit) in self.route.iter().enumerate() {
            while before.first().is_some_and(|joint| joint.node < visit.node) {
                before = &before[1..];
            }
            let held = before.first().filter(|joint| visit.is_held && joint.node == visit.node);
            let mut pose = held.map_or_else(|| played(visit.node as usize), |joint| joint.pose);
            let parent = &self.frames[visit.parent_frame as usize];
            if let Some(given) = visit.given {
                let JointPose { position, rotation, .. } = joints.poses[given as usize];
                let Some(rotation) = Vec4::from(rotation).try_normalize() else {
                    return Err(CrowdError::InvalidPose);
                };
                (pose.translation, pose.rotation) = (position, Quat::from_vec4(rotation));
                if joints.is_in_world {
                    pose.translation =
                        parent.node_from_world.transform_point3(position - place.position);
                    pose.rotation = parent.rotation_from_world * pose.rotation;
                }
                if !pose.translation.is_finite() {
                    return Err(CrowdError::InvalidPose);
                }
            }
            if visit.has_children {
                self.frames[index + 1] = parent.child(&pose);
            }
            if visit.is_held {
                self.local.push(GivenJoint { node: visit.node, pose });
            }
        }
        Ok(())
    }

    fn plan(&mut self, entry: &ModelEntry, joints: Joints<'_>) -> Result<()> {
        let nodes = &entry.model.data().meta.nodes;
        let parent_of =
            |node: usize| nodes[node].parent.filter(|_| joints.is_in_world).map(|up| up as usize);
        let mut visits: Vec<Option<Visit>> = vec![None; nodes.len()];
        let new = |node: usize| Visit {
            node: node as u32,
            given: None,
            parent_frame: 0,
            is_held: false,
            has_children: false,
        };
        for (&JointPose { joint, .. }, index) in joints.poses.iter().zip(0..) {
            let Some(visit) = visits.get_mut(joint) else {
                return Err(CrowdError::NoSuchJoint { joint, count: nodes.len() });
            };
            visit.get_or_insert(new(joint)).given = Some(index);
            for above in std::iter::successors(parent_of(joint), |&node| parent_of(node)) {
                if std::mem::replace(
                    &mut visits[above].get_or_insert(new(above)).has_children,
                    true,
                ) {
                    break;
                }
            }
        }

        let mut frame_of = vec![0; nodes.len()];
        self.route.clear();
        for mut visit in visits.into_iter().flatten() {
            visit.parent_frame = parent_of(visit.node as usize).map_or(0, |up| frame_of[up]);
            let parent = visit.parent_frame.checked_sub(1).map(|at| self.route[at as usize]);
            visit.is_held = visit.given.is_some() || parent.is_some_and(|it| it.is_held);
            self.route.push(visit);
            frame_of[visit.node as usize] = self.route.len() as u32;
        }
        self.frames.resize(1 + self.route.len(), Frame::default());
        self.planned_joints = joints.poses.iter().map(|pose| pose.joint).collect();
        self.planned_for = Some((entry.id, entry.revision, joints.is_in_world));
        Ok(())
    }
}
