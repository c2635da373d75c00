//! Sockets, and units on them.

use glam::{Quat, Vec3};
use throng_crowd::{CrowdError, MAX_ATTACHMENT_DEPTH, Play, Transform};

use crate::support::*;

fn arm(radians: f32) -> Vec3 {
    Quat::from_rotation_z(radians) * Vec3::Y
}

#[test]
fn a_nested_attachment_follows_each_carriers_clip_fade_and_offset() {
    let (mut crowd, horse) = playing("bow");
    let model = crowd.model_of(horse).unwrap();
    let place = Transform::from_xyz(5.0, 0.0, 1.0).with_yaw(2.0).with_scale(2.0);
    crowd.set_transform(horse, place).unwrap();
    let rider = crowd.spawn_attached(model, horse, "tip").unwrap();
    crowd.set_transform(rider, Transform::from_xyz(0.0, 0.0, 0.3).with_scale(0.5)).unwrap();
    crowd.crossfade(rider, "still", 2.0).unwrap();
    let sword = crowd.spawn_attached(model, rider, "tip").unwrap();
    crowd.advance(1.0).unwrap();

    let saddle = Vec3::Y + arm(0.75) + Vec3::Z * 0.3;
    let hand = saddle + 0.5 * (arm(0.75) + arm(0.75 + 0.5));
    let held = crowd.world_transform(sword).unwrap();
    assert_at(held.position, place.transform_point(hand));
    assert_near(held.scale, 1.0);
    assert_at(tip(&crowd, sword), place.transform_point(hand + arm(1.25)));
}

#[test]
fn attachments_swap_and_detach_where_they_stand() {
    let (mut crowd, first) = playing("still");
    let model = crowd.model_of(first).unwrap();
    let second = crowd.spawn(model, Transform::from_xyz(9.0, 0.0, 0.0)).unwrap();
    let sword = crowd.spawn_attached(model, second, "tip").unwrap();
    assert_at(tip(&crowd, sword), [9.0, 4.0, 0.0]);
    crowd.attach(sword, first, "tip").unwrap();
    assert_eq!(crowd.parent(sword), Ok(Some((first, "tip"))));
    assert_eq!([first, second].map(|unit| crowd.attachments(unit).unwrap().len()), [1, 0]);

    crowd.detach(sword).unwrap();
    crowd.play(first, "wave").unwrap();
    assert_eq!(crowd.parent(sword), Ok(None));
    assert_at(tip(&crowd, sword), Vec3::Y + 3.0 * arm(1.0));
}

#[test]
fn a_chain_has_a_greatest_depth_and_goes_with_its_carrier() {
    let (mut crowd, bottom) = playing(Play::new("wave"));
    let model = crowd.model_of(bottom).unwrap();
    let top = (0..MAX_ATTACHMENT_DEPTH)
        .fold(bottom, |below, _| crowd.spawn_attached(model, below, "tip").unwrap());
    let other = crowd.spawn(model, Transform::IDENTITY).unwrap();
    assert_eq!(crowd.spawn_attached(model, top, "tip"), Err(CrowdError::AttachmentTooDeep));
    assert_eq!(crowd.attach(bottom, other, "tip"), Err(CrowdError::AttachmentTooDeep));
    crowd.despawn(bottom).unwrap();
    assert_eq!(Vec::from_iter(crowd.units()), [other]);
}

#[test]
fn joints_are_where_the_socket_on_them_says_even_in_a_fade() {
    let (mut crowd, unit) = playing("bow");
    let place = Transform::from_xyz(5.0, 0.0, 1.0).with_yaw(2.0).with_scale(2.0);
    crowd.set_transform(unit, place).unwrap();
    crowd.crossfade(unit, "still", 2.0).unwrap();
    crowd.advance(1.0).unwrap();

    let joints = crowd.joint_transforms(unit).unwrap();
    let model = crowd.model(crowd.model_of(unit).unwrap()).unwrap();
    assert_eq!([0, 1, 2].map(|joint| model.joint_parent(joint)), [None, Some(0), None]);
    assert_eq!(joints.len(), 2);
    assert_at(joints[0].w_axis.truncate(), place.position);
    assert_at(joints[1].transform_point3(Vec3::Y), tip(&crowd, unit));
}
