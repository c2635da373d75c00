//! Joints that the game turns.

use glam::{Quat, Vec3, vec3};
use throng_asset::data::{Span, Track};
use throng_asset::{Model, test_models::post_data};
use throng_crowd::{Crowd, CrowdError, MAX_TURNS, Transform, Turn};

use crate::support::*;

#[test]
fn a_turn_fades_in_over_the_clip_and_out_again() {
    let (mut crowd, unit) = playing("still");
    let turn = Turn::rotate(Quat::from_rotation_z(0.8)).weight(0.5).fade(1.0);
    for _ in 0..5 {
        crowd.turn_joint(unit, "arm", turn).unwrap();
        crowd.advance(0.1).unwrap();
    }
    assert_near(angle(&crowd, unit), 1.2);
    crowd.release_joint(unit, "arm", 1.0).unwrap();
    crowd.advance(0.5).unwrap();
    assert_near(angle(&crowd, unit), 1.1);
    crowd.advance(0.5).unwrap();
    assert_eq!(crowd.blended_count(), 0);
}

#[test]
fn an_aim_holds_its_target_as_the_unit_its_carrier_and_its_other_joints_move() {
    let (mut crowd, carrier) = playing("wave");
    let unit = crowd.spawn_attached(crowd.model_of(carrier).unwrap(), carrier, "tip").unwrap();
    crowd.play(unit, "bow").unwrap();
    let target = vec3(1.0, 12.0, 2.0);
    crowd.turn_joint(unit, "arm", Turn::aim(Vec3::Y, target).max_angle(3.0)).unwrap();
    crowd.turn_joint(unit, "post", Turn::rotate(Quat::from_rotation_x(0.3))).unwrap();
    for step in 0..8 {
        let place = Transform::from_xyz(step as f32 / 3.0, 0.0, 0.0).with_yaw(step as f32);
        crowd.set_transform(carrier, place.with_scale(1.5)).unwrap();
        crowd.advance(0.13).unwrap();
        let along = crowd.socket_transform(unit, "tip").unwrap().y_axis.truncate();
        assert_at(along.normalize(), (target - tip(&crowd, unit)).normalize());
    }
}

#[test]
fn an_aim_stops_at_its_limit_and_never_snaps_as_the_target_circles() {
    let (mut crowd, unit) = playing("march");
    let (mut last, mut most) = (0.0_f32, 0.0_f32);
    for degrees in 0..=360 {
        let target = Vec3::Y + Quat::from_rotation_z((degrees as f32).to_radians()) * Vec3::Y * 9.0;
        crowd.turn_joint(unit, "arm", Turn::aim(Vec3::Y, target).max_angle(1.0)).unwrap();
        let now = angle(&crowd, unit);
        assert!((now - last).abs() < 0.02, "at {degrees} degrees");
        (last, most) = (now, most.max(now.abs()));
    }
    assert_near(most, 1.0);
}

#[test]
fn axes_are_the_models_however_the_rig_lies() {
    let mut data = post_data();
    let askew = Quat::from_rotation_y(1.0);
    data.meta.nodes[0].rest.rotation = askew;
    data.meta.nodes[1].rest.rotation = askew;
    let mut crowd = Crowd::new();
    let model = crowd.add_model(Model::from_data(data).unwrap());
    let unit = crowd.spawn(model, Transform::IDENTITY).unwrap();
    let nod = Quat::from_rotation_x(0.7);
    crowd.turn_joint(unit, "arm", Turn::rotate(nod)).unwrap();
    assert_at(tip(&crowd, unit), Vec3::Y + nod * Vec3::Y);
}

#[test]
fn turns_are_few_and_need_a_joint_that_moves_something() {
    let mut data = post_data();
    for index in 0..=MAX_TURNS {
        let mut node = data.meta.nodes[1].clone();
        (node.name, node.parent) = (index.to_string(), Some(0));
        data.meta.nodes.push(node);
        data.meta.masks[0].weights.push(0.0);
        if index > 0 {
            let (tracks, first_key) = (&mut data.meta.clips[0].tracks, data.rotation_keys.len());
            data.rotation_keys.extend_from_within(tracks[0].keys.range());
            let keys = Span::new(first_key..data.rotation_keys.len());
            tracks.push(Track { node: data.meta.nodes.len() as u32 - 1, keys, ..tracks[0] });
        }
    }
    let mut crowd = Crowd::new();
    let model = crowd.add_model(Model::from_data(data).unwrap());
    let unit = crowd.spawn(model, Transform::IDENTITY).unwrap();
    let turn = Turn::look_at(Vec3::X);
    assert!(matches!(crowd.turn_joint(unit, "0", turn), Err(CrowdError::FixedJoint { .. })));
    (1..=MAX_TURNS).for_each(|index| crowd.turn_joint(unit, &index.to_string(), turn).unwrap());
    assert_eq!(crowd.turn_joint(unit, "arm", turn), Err(CrowdError::TooManyTurns));
    crowd.release_joint(unit, "1", 5.0).unwrap();
    assert_eq!(crowd.turn_joint(unit, "arm", turn), Ok(()));
}
