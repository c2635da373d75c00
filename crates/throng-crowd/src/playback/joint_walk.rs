//! Turns the joints that a game gives into local poses, by a walk down the skeleton.

use glam::{Mat3A, Quat, Vec3A, Vec4};
use throng_asset::data::LocalPose;

use super::joints::{JointPose, Joints};
use crate::error::{CrowdError, Result};
use crate::models::ModelEntry;
use crate::pose::GivenJoint;
use crate::{ModelId, Transform};

/// Exporters leave an even scale uneven by less than this share.
const SCALE_ROUNDING: f32 = 4e-6;

/// Games give the same joints for unit after unit, so the route to them is kept between calls.
#[derive(Default)]
pub(super) struct JointWalk {
    /// The model, its revision, and whether the joints are in the world.
    planned_for: Option<(ModelId, u64, bool)>,
    planned_joints: Vec<usize>,
    /// Parents first.
    route: Vec<Visit>,
    /// The world's, and then one for each visit.
    frames: Vec<Frame>,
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
#[derive(Clone, Copy)]
struct Frame {
    origin: Vec3A,
    rotation_from_world: Quat,
    /// What follows that rotation on the way from the world. Uneven scales above the node skew it.
    stretch: Stretch,
}

#[derive(Clone, Copy)]
enum Stretch {
    Even(f32),
    Uneven(Mat3A),
}

impl Frame {
    fn new(place: Transform) -> Self {
        Self {
            origin: Vec3A::ZERO,
            rotation_from_world: place.rotation.conjugate(),
            stretch: Stretch::Even(place.scale.recip()),
        }
    }

    #[inline]
    fn local_point(&self, point: Vec3A) -> Vec3A {
        let turned = self.rotation_from_world * (point - self.origin);
        match self.stretch {
            Stretch::Even(factor) => turned * factor,
            Stretch::Uneven(matrix) => matrix * turned,
        }
    }

    /// Where a child with this pose is in the world, and how it is turned.
    fn place(&self, pose: &LocalPose) -> (Vec3A, Quat) {
        let offset = match self.stretch {
            Stretch::Even(factor) => Vec3A::from(pose.translation) / factor,
            Stretch::Uneven(matrix) => matrix.inverse() * Vec3A::from(pose.translation),
        };
        let rotation = self.rotation_from_world.conjugate();
        (self.origin + rotation * offset, rotation * pose.rotation)
    }

    #[inline]
    fn child(&self, pose: &LocalPose, (origin, rotation): (Vec3A, Quat)) -> Self {
        let scale = pose.scale;
        let is_even = (scale.y - scale.x).abs().max((scale.z - scale.x).abs())
            <= SCALE_ROUNDING * scale.x.abs();
        let stretch = match self.stretch {
            Stretch::Even(factor) if is_even => Stretch::Even(factor / scale.x),
            Stretch::Even(factor) => Stretch::Uneven(Mat3A::from_diagonal(factor / scale)),
            Stretch::Uneven(matrix) => {
                let axes = Mat3A::from_quat(pose.rotation);
                Stretch::Uneven(
                    Mat3A::from_diagonal(scale.recip()) * axes.transpose() * matrix * axes,
                )
            }
        };
        Self { origin, rotation_from_world: rotation.conjugate(), stretch }
    }
}

impl JointWalk {
    /// Fills `local`, in order of node. `before` has the joints that the unit was last given, and `played` the
    /// pose that its clips give a node.
    pub fn run(
        &mut self,
        (entry, place): (&ModelEntry, Transform),
        joints: Joints<'_>,
        mut before: &[GivenJoint],
        mut played: impl FnMut(usize) -> LocalPose,
        local: &mut Vec<GivenJoint>,
    ) -> Result<()> {
        let is_planned = self.planned_for == Some((entry.id, entry.revision, joints.is_in_world))
            && joints.poses.iter().map(|pose| &pose.joint).eq(&self.planned_joints);
        if !is_planned {
            self.plan(entry, joints)?;
        }
        self.frames.resize(1 + self.route.len(), Frame::new(place));
        self.frames[0] = Frame::new(place);
        local.clear();
        local.reserve_exact(self.route.len());
        for (index, visit) in self.route.iter().enumerate() {
            while before.first().is_some_and(|joint| joint.node < visit.node) {
                before = &before[1..];
            }
            let held = before.first().filter(|joint| visit.is_held && joint.node == visit.node);
            let mut pose = held.map_or_else(|| played(visit.node as usize), GivenJoint::pose);
            let parent = &self.frames[visit.parent_frame as usize];
            let mut in_world = None;
            if let Some(given) = visit.given {
                let JointPose { position, rotation, .. } = joints.poses[given as usize];
                let Some(rotation) = Vec4::from(rotation).try_normalize().map(Quat::from_vec4)
                else {
                    return Err(CrowdError::InvalidPose);
                };
                let mut translation = Vec3A::from(position);
                pose.rotation = rotation;
                if joints.is_in_world {
                    let origin = translation - Vec3A::from(place.position);
                    in_world = Some((origin, rotation));
                    translation = parent.local_point(origin);
                    pose.rotation = parent.rotation_from_world * rotation;
                }
                if !translation.is_finite() {
                    return Err(CrowdError::InvalidPose);
                }
                pose.translation = translation.into();
            }
            if visit.has_children {
                let in_world = in_world.unwrap_or_else(|| parent.place(&pose));
                self.frames[index + 1] = parent.child(&pose, in_world);
            }
            if visit.is_held {
                local.push((visit.node, pose).into());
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
        self.planned_joints = joints.poses.iter().map(|pose| pose.joint).collect();
        self.planned_for = Some((entry.id, entry.revision, joints.is_in_world));
        Ok(())
    }
}
