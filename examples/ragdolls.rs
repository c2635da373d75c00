//! Soldiers fall as rapier3d ragdolls, and are frozen where they lie. The last gets up again.
//!
//! Run it with `cargo run --example ragdolls --features rapier3d`.

mod common;

use rapier3d::prelude::{
    ColliderBuilder, JointAxis, PhysicsWorld, Pose, RigidBodyBuilder, RigidBodyHandle, Rotation,
    SphericalJointBuilder, Vector,
};
use throng::glam::{Mat4, Quat, Vec3};
use throng::scatter::{Ground, Scatter};
use throng::{Crowd, JointPose, Joints, Lighting, Shadows, Spawn, Transform, UnitId};

/// Each body's joint, the joint that its capsule reaches to, its radius, and the body that holds it.
const BODIES: [(&str, &str, f32, Option<usize>); 11] = [
    ("pelvis", "chest", 0.14, None),
    ("chest", "neck", 0.15, Some(0)),
    ("head", "head", 0.15, Some(1)),
    ("upper_arm_l", "forearm_l", 0.05, Some(1)),
    ("forearm_l", "hand_l", 0.05, Some(3)),
    ("upper_arm_r", "forearm_r", 0.05, Some(1)),
    ("forearm_r", "hand_r", 0.05, Some(5)),
    ("thigh_l", "shin_l", 0.08, Some(0)),
    ("shin_l", "foot_l", 0.07, Some(7)),
    ("thigh_r", "shin_r", 0.08, Some(0)),
    ("shin_r", "foot_r", 0.07, Some(9)),
];
/// How far a joint turns from the pose that he fell in.
const MAX_RADIANS: f32 = 0.8;

struct Ragdoll {
    unit: UnitId,
    /// Each with the index of its joint.
    bodies: Vec<(usize, RigidBodyHandle)>,
}

impl Ragdoll {
    fn new(
        crowd: &Crowd,
        unit: UnitId,
        world: &mut PhysicsWorld,
        blow: Vector,
    ) -> common::Result<Self> {
        let model = crowd.model(crowd.model_of(unit)?)?;
        let poses = Vec::from_iter(crowd.joint_transforms(unit)?.into_iter().map(to_rapier));
        let mut bodies: Vec<(usize, RigidBodyHandle)> = Vec::new();
        for (name, end, radius, holder) in BODIES {
            let joint = model.joint_index(name)?;
            let (pose, end) = (poses[joint], poses[model.joint_index(end)?]);
            let capsule = ColliderBuilder::capsule_from_endpoints(
                Vector::ZERO,
                (pose.inverse() * end).translation,
                radius,
            );
            let body = RigidBodyBuilder::dynamic().pose(pose).linvel(blow * pose.translation.y);
            let (body, _) = world.insert(body.angular_damping(2.0), capsule);
            if let Some((above, holder)) = holder.map(|index| bodies[index]) {
                let socket =
                    SphericalJointBuilder::new().local_frame1(poses[above].inverse() * pose);
                let socket = [JointAxis::AngX, JointAxis::AngY, JointAxis::AngZ]
                    .into_iter()
                    .fold(socket, |socket, axis| socket.limits(axis, [-MAX_RADIANS, MAX_RADIANS]));
                world.insert_impulse_joint(holder, body, socket.contacts_enabled(false));
            }
            bodies.push((joint, body));
        }
        Ok(Self { unit, bodies })
    }

    fn show(&self, crowd: &mut Crowd, world: &PhysicsWorld) -> common::Result {
        let pose = |body: RigidBodyHandle| from_rapier(world.bodies[body].position());
        // The unit stays under its pelvis, so that it gets up where it lies.
        let position = pose(self.bodies[0].1).0.with_y(0.0);
        crowd.set_transform(self.unit, Transform { position, ..crowd.transform(self.unit)? })?;
        let joints = Vec::from_iter(self.bodies.iter().map(|&(joint, body)| {
            let (position, rotation) = pose(body);
            JointPose::new(joint, position, rotation)
        }));
        Ok(crowd.set_joints(self.unit, Joints::world(&joints).fade(0.1))?)
    }
}

// Rapier has another version of glam.
fn to_rapier(world_from_joint: Mat4) -> Pose {
    let (_, rotation, position) = world_from_joint.to_scale_rotation_translation();
    Pose::from_parts(position.to_array().into(), Rotation::from_array(rotation.to_array()))
}

fn from_rapier(pose: &Pose) -> (Vec3, Quat) {
    (pose.translation.to_array().into(), Quat::from_array(pose.rotation.to_array()))
}

fn main() -> common::Result {
    let mut crowd = Crowd::new();
    let soldier = crowd.add_model(common::soldier()?);
    let place = |index: usize| Transform::from_xyz(1.7 * index as f32 - 3.4, 0.0, 0.0);
    let units = crowd.spawn_many(soldier, (0..5).map(|i| Spawn::new(place(i)).play("run")))?;

    let mut world = PhysicsWorld::new();
    let floor = ColliderBuilder::cuboid(20.0, 1.0, 20.0).translation(Vector::NEG_Y);
    world.insert_collider(floor, None);
    let step_seconds = world.integration_parameters.dt;
    let mut ragdolls: Vec<Ragdoll> = Vec::new();
    for step in 0..300 {
        if let Some(&unit) = units.get(step / 10).filter(|_| step % 10 == 0) {
            let blow = Vector::new(0.0, 0.0, if step % 20 == 0 { -2.0 } else { 1.5 });
            ragdolls.push(Ragdoll::new(&crowd, unit, &mut world, blow)?);
        }
        world.step();
        ragdolls.iter().try_for_each(|ragdoll| ragdoll.show(&mut crowd, &world))?;
        crowd.advance(step_seconds)?;
    }
    // A corpse needs no physics, and no more posing.
    for Ragdoll { unit, bodies } in ragdolls {
        crowd.freeze(unit)?;
        bodies.into_iter().for_each(|(_, body)| drop(world.remove_body(body)));
    }
    crowd.play(units[4], "idle")?;
    crowd.release_joints(units[4], 1.0)?;
    crowd.advance(0.75)?;

    let canvas = common::Canvas::new()?;
    let (mut scatter, mut renderer) = (Scatter::new(&canvas.device), canvas.renderer()?);
    scatter.set_ground(Ground::new(30.0))?;
    renderer.set_lighting(Lighting::default().shadows(Shadows::default().distance(20.0)))?;
    let view = common::camera([2.0, 5.0, 8.0], [0.0, 0.2, 0.0]);
    common::photograph_scatter(&canvas, (&mut scatter, &mut renderer), &crowd, view)
}
