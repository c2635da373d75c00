//! Stands in for a physics engine: it gives every joint of every unit a place in the world.

use anyhow::Result;
use throng::glam::{Quat, Vec3};
use throng::{Crowd, JointPose, Joints, Model, Spawn, Transform, UnitId};

pub struct Ragdolls {
    /// Each joint of the skin, as it rests in model space.
    rest: Vec<(usize, Vec3, Quat)>,
}

impl Ragdolls {
    pub fn new(model: &Model) -> Result<Self> {
        let mut crowd = Crowd::new();
        let id = crowd.add_model(model.clone());
        let unit = crowd.spawn(id, Spawn::new(Transform::IDENTITY))?;
        let model_from_joints = crowd.joint_transforms(unit)?;
        let mut joints = Vec::from_iter(model.skinning_joints());
        joints.sort_unstable();
        joints.dedup();
        let rest = joints.into_iter().map(|joint| {
            let (_, rotation, position) = model_from_joints[joint].to_scale_rotation_translation();
            (joint, position, rotation)
        });
        Ok(Self { rest: rest.collect() })
    }

    /// Rocks each unit about its feet.
    pub fn pose(&self, crowd: &mut Crowd, units: &[UnitId]) -> Result<()> {
        let places = units.iter().map(|&unit| crowd.transform(unit));
        let (places, seconds) = (places.collect::<Result<Vec<_>, _>>()?, crowd.time());
        crowd.set_joints_many(units, |index, poses| {
            let lean = Quat::from_rotation_x(0.6 * (2.0 * seconds + index as f64).sin() as f32);
            let place = places[index] * Transform::IDENTITY.with_rotation(lean);
            poses.extend(self.rest.iter().map(|&(joint, position, rotation)| {
                JointPose::new(joint, place.transform_point(position), place.rotation * rotation)
            }));
            Joints::world(poses)
        })?;
        Ok(())
    }
}
