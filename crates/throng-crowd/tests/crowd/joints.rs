//! Joints that the game gives, and frozen poses.

use glam::{Quat, Vec3, vec3};
use throng_asset::{Model, test_models};
use throng_crowd::{Crowd, CrowdError, JointPose, Joints, Play, Ray, Transform, UnitId};

use crate::limbs::one_leg;
use crate::support::*;

fn bent(angle: f32) -> [JointPose; 1] {
    [JointPose::new(1, Vec3::Y, Quat::from_rotation_z(angle))]
}

#[test]
fn given_joints_fade_in_over_the_clips_and_out_again() {
    let (mut crowd, unit) = playing(Play::new("bow").start(0.2).speed(0.0));
    for _ in 0..2 {
        crowd.set_joints(unit, Joints::local(&bent(-0.7)).fade(1.0)).unwrap();
        crowd.advance(0.25).unwrap();
    }
    assert_near(angle(&crowd, unit), -0.2);
    crowd.advance(1.0).unwrap();
    assert_near(angle(&crowd, unit), -0.7);
    crowd.release_joints(unit, 2.0).unwrap();
    crowd.advance(0.5).unwrap();
    assert_near(angle(&crowd, unit), -0.45);
    crowd.advance(2.0).unwrap();
    assert_eq!(crowd.blended_count(), 0);
}

#[test]
fn joints_in_the_world_land_there_under_any_transform_and_hold_those_between() {
    let (mut crowd, unit) = one_leg();
    let place = Transform::from_xyz(30.0, 2.0, -7.0).with_yaw(1.0).with_scale(2.5);
    crowd.set_transform(unit, place).unwrap();
    let poses = [
        (4, vec3(31.0, 0.5, -4.0), Quat::from_rotation_x(2.0)),
        (2, vec3(28.0, 1.0, -6.0), Quat::from_rotation_z(0.4)),
    ];
    crowd
        .set_joints(
            unit,
            Joints::world(&poses.map(|(joint, at, turn)| JointPose::new(joint, at, turn))),
        )
        .unwrap();
    let joints = crowd.joint_transforms(unit).unwrap();
    for (joint, position, rotation) in poses {
        let (scale, found, at) = joints[joint].to_scale_rotation_translation();
        assert_at(at, position);
        assert_at(scale, Vec3::splat(2.5 * 0.5));
        assert!(found.angle_between(rotation) < 2e-3);
    }
}

#[test]
fn a_joint_lands_in_its_place_when_the_one_above_it_is_no_longer_given() {
    let (mut crowd, unit) = one_leg();
    for (joint, position) in [(2, vec3(3.0, 1.0, 0.0)), (4, vec3(-1.0, 0.5, 2.0))] {
        let pose = JointPose::new(joint, position, Quat::from_rotation_z(0.4));
        crowd.set_joints(unit, Joints::world(&[pose])).unwrap();
        assert_at(crowd.joint_transforms(unit).unwrap()[joint].w_axis.truncate(), position);
    }
}

#[test]
fn joints_in_the_world_land_there_below_uneven_and_mirrored_scales() {
    for scale in [vec3(0.5, 2.0, 1.2), vec3(-1.0, 1.0, 1.0), Vec3::splat(-2.0)] {
        for given in [&[1, 2, 3, 4][..], &[2, 4], &[4]] {
            let mut data = test_models::leg_data();
            for node in &mut data.meta.nodes[1..4] {
                (node.rest.scale, node.rest.rotation) = (scale, Quat::from_rotation_y(0.7));
            }
            let mut crowd = Crowd::new();
            let model = crowd.add_model(Model::from_data(data).unwrap());
            let unit =
                crowd.spawn(model, Transform::from_xyz(3.0, 0.0, 1.0).with_yaw(2.0)).unwrap();
            let place = |joint| vec3(joint as f32, 1.5, -0.3 * joint as f32);
            let pose =
                |&joint| JointPose::new(joint, place(joint), Quat::from_rotation_x(joint as f32));
            crowd.set_joints(unit, Joints::world(&Vec::from_iter(given.iter().map(pose)))).unwrap();
            let joints = crowd.joint_transforms(unit).unwrap();
            given
                .iter()
                .for_each(|&joint| assert_at(joints[joint].w_axis.truncate(), place(joint)));
        }
    }
}

/// Posts and legs by turns, enough to be shared among threads.
fn posts_and_legs() -> (Crowd, Vec<UnitId>) {
    let (mut crowd, post) = playing("wave");
    let leg = Model::from_data(test_models::leg_data()).unwrap();
    let models = [crowd.model_of(post).unwrap(), crowd.add_model(leg)];
    let spawn = |at: usize| crowd.spawn(models[at % 2], Transform::from_xyz(at as f32, 0.0, 0.0));
    let units = (0..700).map(spawn).collect::<Result<_, _>>().unwrap();
    (crowd, units)
}

#[test]
fn many_units_joints_at_once_are_as_if_set_one_by_one_and_leave_a_clone_alone() {
    let (mut together, units) = posts_and_legs();
    let mut apart = together.clone();
    let pose = |step: usize, index: usize| {
        let position = vec3(index as f32, step as f32, 1.0);
        JointPose::new((step + index) % 2, position, Quat::from_rotation_x(0.01 * index as f32))
    };
    for (step, count) in [700, 700, 33, 0, 700].into_iter().enumerate() {
        let (clone, before) = (together.clone(), together.save());
        together
            .set_joints_many(&units[..count], |index, poses| {
                poses.push(pose(step, index));
                Joints::world(poses).fade(0.25)
            })
            .unwrap();
        for (index, &unit) in units[..count].iter().enumerate() {
            apart.set_joints(unit, Joints::world(&[pose(step, index)]).fade(0.25)).unwrap();
        }
        [&mut together, &mut apart].into_iter().for_each(|crowd| crowd.advance(0.1).unwrap());
        assert!(together.save() == apart.save() && clone.save() == before, "step {step}");
    }
    assert_at(
        together.joint_transforms(units[699]).unwrap()[1].w_axis.truncate(),
        vec3(699.0, 4.0, 1.0),
    );
}

#[test]
fn one_units_bad_joints_keep_all_from_being_set_and_the_first_fault_is_told() {
    let (mut crowd, units) = posts_and_legs();
    let before = crowd.save();
    let result = crowd.set_joints_many(&units, |index, poses| {
        let position = if index == 400 { Vec3::NAN } else { Vec3::Y };
        poses.push(JointPose::new(if index == 650 { 99 } else { 1 }, position, Quat::IDENTITY));
        Joints::local(poses)
    });
    assert!(result == Err(CrowdError::InvalidPose) && crowd.save() == before);
}

#[test]
fn picks_follow_joints_from_one_step_to_the_next() {
    let (mut crowd, unit) = playing(Play::new("bow").speed(0.0));
    for x in [0.0, 40.0, -70.0] {
        let pose = JointPose::new(0, Vec3::X * x, Quat::IDENTITY);
        crowd.set_joints(unit, Joints::world(&[pose])).unwrap();
        let hit = crowd.pick(Ray::new(vec3(x, 0.5, 9.0), Vec3::NEG_Z), 1);
        assert_eq!(hit.map(|hit| hit.unit), Some(unit), "{x}");
    }
}

#[test]
fn sockets_bounds_and_picks_follow_joints_that_are_far_away() {
    let (mut crowd, unit) = playing("wave");
    let held = crowd.spawn_attached(crowd.model_of(unit).unwrap(), unit, "tip").unwrap();
    let pick = |crowd: &Crowd, y| {
        crowd.pick(Ray::new(vec3(40.0, y, 9.0), Vec3::NEG_Z), 1).map(|hit| hit.unit)
    };
    assert_eq!(pick(&crowd, 0.5), None);
    crowd
        .set_joints(unit, Joints::world(&[JointPose::new(1, Vec3::X * 40.0, Quat::IDENTITY)]))
        .unwrap();
    for _ in 0..2 {
        assert_at(tip(&crowd, unit), [40.0, 1.0, 0.0]);
        assert_eq!([0.5, 2.5].map(|y| pick(&crowd, y)), [Some(unit), Some(held)]);
        assert_near(crowd.posed_bounds(unit).unwrap().max.x, 40.2);
        crowd.freeze(unit).unwrap();
    }
}

#[test]
fn a_frozen_unit_keeps_its_pose_with_no_blend_or_event_until_it_is_raised() {
    let (mut crowd, unit) = playing("wave");
    crowd.advance(0.1).unwrap();
    crowd.crossfade(unit, "bow", 1.0).unwrap();
    crowd.advance(0.4).unwrap();
    let (fallen, model) = (angle(&crowd, unit), crowd.model_of(unit).unwrap());
    crowd.freeze(unit).unwrap();
    crowd.replace_model(model, Model::from_data(test_models::post_data()).unwrap()).unwrap();
    assert_eq!(
        (fired(&mut crowd, 5.0), crowd.blended_count(), crowd.is_frozen(unit)),
        (String::new(), 0, Ok(true))
    );
    assert_near(angle(&crowd, unit), fallen);

    crowd.crossfade(unit, "still", 0.1).unwrap();
    crowd.advance(1.0).unwrap();
    assert_near(angle(&crowd, unit), fallen);
    crowd.release_joints(unit, 1.0).unwrap();
    crowd.advance(0.5).unwrap();
    assert_near(angle(&crowd, unit), fallen.midpoint(1.0));

    crowd.freeze(unit).unwrap();
    crowd.despawn(unit).unwrap();
    let next = crowd.spawn(model, Transform::IDENTITY).unwrap();
    assert_eq!((crowd.is_frozen(next), angle(&crowd, next)), (Ok(false), 0.0));
}

#[test]
fn bad_joints_are_refused_and_change_nothing() {
    let (mut crowd, unit) = playing("wave");
    let mut set = |joint, position, rotation| {
        crowd.set_joints(unit, Joints::world(&[JointPose::new(joint, position, rotation)]))
    };
    assert!(matches!(set(2, Vec3::ZERO, Quat::IDENTITY), Err(CrowdError::NoSuchJoint { .. })));
    assert_eq!(set(1, Vec3::NAN, Quat::IDENTITY), Err(CrowdError::InvalidPose));
    assert_eq!(set(1, Vec3::MAX, Quat::IDENTITY), Err(CrowdError::InvalidPose));
    assert_eq!(set(1, Vec3::ZERO, Quat::from_array([0.0; 4])), Err(CrowdError::InvalidPose));
    assert_eq!(crowd.blended_count(), 0);
}
