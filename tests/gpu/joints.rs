//! Joints that the game gives, limbs that reach and frozen poses, against the CPU.

use throng::glam::{Quat, Vec3};
use throng::{Crowd, JointPose, Joints, Model, Play, Reach, Transform, View};
use throng_asset::test_models::{leg_data, morphing_post_data};

use crate::cameras::{Camera, pixel_of};
use crate::models::{alone, post_data};
use crate::support::{Gpu, Host, furthest};

const SIZE: [u32; 2] = [64, 64];

fn view() -> View {
    Camera::new([0.0, 1.0, 9.0], Vec3::Y, SIZE).perspective().culling(false).max_error(0.0)
}

#[test]
fn given_joints_limbs_and_frozen_poses_match_the_cpu() {
    let mut host = Host::new(Gpu::baseline(), SIZE);
    host.renderer.set_options(host.renderer.options().motion_vectors(true)).unwrap();
    let (mut crowd, post) = alone(morphing_post_data());
    let (model, leg) =
        (crowd.model_of(post).unwrap(), crowd.add_model(Model::from_data(leg_data()).unwrap()));
    let [held, other] = [(); 2].map(|()| crowd.spawn_attached(model, post, "tip").unwrap());
    let leg = crowd.spawn(leg, Transform::from_xyz(1.0, 0.0, 0.0).with_yaw(0.5)).unwrap();
    let arm = [JointPose::new(1, Vec3::new(-1.0, 0.4, 0.5), Quat::from_rotation_x(1.0))];
    let steps: [&dyn Fn(&mut Crowd) -> _; 11] = [
        &|crowd| crowd.play(post, Play::new("bow").start(0.5)),
        &|crowd| crowd.set_joints(post, Joints::world(&arm).fade(0.3)),
        &|crowd| crowd.set_joints(held, Joints::world(&arm)),
        &|crowd| crowd.reach(leg, "foot", Reach::point(Vec3::new(1.0, 0.6, 0.4)).fade(0.3)),
        &|crowd| crowd.freeze(post),
        &|crowd| crowd.reach(leg, "foot", Reach::ground(Vec3::X, Vec3::new(0.8, 1.0, 0.0))),
        &|crowd| {
            crowd
                .freeze(held)
                .and(crowd.freeze(other))
                .and(crowd.set_transform(leg, Transform::from_xyz(1.3, 0.0, 0.0)))
        },
        &|crowd| crowd.set_transform(post, Transform::from_xyz(0.0, 1.0, 2.0).with_scale(0.7)),
        &|crowd| {
            crowd.freeze(leg).and(crowd.spawn_many(model, [Transform::IDENTITY; 900]).map(drop))
        },
        &|crowd| crowd.release_joints(post, 0.5),
        &|crowd| {
            crowd.restore(&crowd.save()).unwrap();
            Ok(())
        },
    ];
    for (index, step) in steps.iter().enumerate() {
        step(&mut crowd).unwrap();
        crowd.advance(0.2).unwrap();
        host.prepare(&crowd, &[view()]);
        for unit in [post, held, other, leg] {
            let error =
                furthest(&host.capture(&crowd, unit, 0), &crowd.posed_vertices(unit, 0).unwrap());
            assert!(error < 4e-3, "step {index}, {unit:?}: {error}");
        }
    }
}

#[test]
fn joints_far_from_their_unit_are_drawn_there_and_a_frozen_unit_needs_no_posing() {
    let mut host = Host::new(Gpu::baseline(), SIZE);
    let (mut crowd, unit) = alone(post_data());
    crowd.set_transform(unit, Transform::from_xyz(6.0, 0.0, 0.0)).unwrap();
    let view = view().culling(true).max_error(1.0);
    host.prepare(&crowd, &[view]);
    assert_eq!(host.renderer.stats().units.culled, 1);
    crowd
        .set_joints(unit, Joints::world(&[JointPose::new(0, Vec3::ZERO, Quat::IDENTITY)]))
        .unwrap();
    let given = host.render(&crowd, &[view]);
    assert!(
        given.at(pixel_of(&view, [0.0, 0.5, 0.2]))[3] > 0 && host.renderer.stats().posed_units == 1
    );

    crowd.freeze(unit).unwrap();
    host.renderer.set_pose_budget(0);
    let [hardware, compute] = host.on_both_paths(|host| host.render(&crowd, &[view]));
    assert!(hardware == given && compute.differing(&given, 2) == 0.0);
    let stats = host.renderer.stats();
    assert_eq!((stats.posed_units, stats.pose_overflow), (0, 0));
    host.prepare(&Crowd::new(), &[view]);
    host.prepare(&Crowd::new(), &[view]);
    assert!(stats.upload_bytes < host.renderer.stats().upload_bytes + 1024);
}

#[test]
fn ragdolls_match_the_cpu_as_their_joints_change_in_number_and_a_steady_one_sends_no_steps() {
    let mut host = Host::new(Gpu::baseline(), SIZE);
    let (mut crowd, first) = alone(leg_data());
    let units =
        crowd.spawn_many(crowd.model_of(first).unwrap(), [Transform::IDENTITY; 400]).unwrap();
    let mut upload_bytes = Vec::new();
    // The first joint that is given, and every how many units it is given to.
    for (step, (first_joint, stride)) in
        [(1, 1), (1, 1), (1, 3), (4, 2), (5, 7), (0, 1), (0, 5)].into_iter().enumerate()
    {
        let some = Vec::from_iter(units.iter().copied().step_by(stride));
        crowd
            .set_joints_many(&some, |index, poses| {
                let turn = Quat::from_rotation_z(0.01 * index as f32 + step as f32);
                let pose = |joint| JointPose::new(joint, turn * Vec3::X * joint as f32, turn);
                poses.extend((first_joint..5).map(pose));
                Joints::world(poses)
            })
            .unwrap();
        host.prepare(&crowd, &[view()]);
        upload_bytes.push(host.renderer.stats().upload_bytes);
        for &unit in units.iter().step_by(19) {
            let on_cpu = crowd.posed_vertices(unit, 0).unwrap();
            let error = furthest(&host.capture(&crowd, unit, 0), &on_cpu);
            assert!(error < 4e-3, "step {step}, {unit:?}: {error}");
        }
    }
    assert!(upload_bytes[1] < 400 * (4 * 48 + 20) + 2048, "{upload_bytes:?}");
}
