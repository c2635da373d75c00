//! Limbs that reach, and feet on the ground.

use glam::{Quat, Vec3, vec3};
use throng_asset::{Model, test_models};
use throng_crowd::{Crowd, CrowdError, Limb, Reach, Transform, UnitId};

use crate::support::*;

pub fn leg() -> Model {
    Model::from_data(test_models::leg_data()).unwrap()
}

pub fn one_leg() -> (Crowd, UnitId) {
    let mut crowd = Crowd::new();
    let model = crowd.add_model(leg());
    let unit = crowd.spawn(model, Transform::IDENTITY).unwrap();
    (crowd, unit)
}

/// The thigh, the knee and the foot, and the foot's own up.
fn stance(crowd: &Crowd, unit: UnitId) -> [Vec3; 4] {
    let joints = crowd.joint_transforms(unit).unwrap();
    let [thigh, knee, foot] = [2, 3, 4].map(|joint| joints[joint].w_axis.truncate());
    [thigh, knee, foot, joints[4].y_axis.truncate().normalize()]
}

#[test]
fn a_limb_reaches_its_point_as_the_unit_moves_and_keeps_its_bones() {
    let (mut crowd, unit) = one_leg();
    let (target, bone) = (vec3(0.5, 0.5, 0.3), Vec3::new(0.0, 0.45, 0.1).length());
    crowd.reach(unit, "foot", Reach::point(target)).unwrap();
    for place in
        [Transform::IDENTITY, Transform::from_xyz(0.3, -0.2, 0.1).with_yaw(2.0).with_scale(1.3)]
    {
        crowd.set_transform(unit, place).unwrap();
        let [thigh, knee, foot, up] = stance(&crowd, unit);
        assert_at(foot, target);
        assert_at(up, Vec3::Y);
        assert_near(thigh.distance(knee), bone * place.scale);
        assert_near(foot.distance(knee), bone * place.scale);
    }

    crowd.set_transform(unit, Transform::IDENTITY).unwrap();
    crowd
        .reach(
            unit,
            Limb::new("thigh", "knee", "foot"),
            Reach::point(vec3(0.2, 0.5, 0.0)).pole(Vec3::X * 9.0),
        )
        .unwrap();
    assert_at(stance(&crowd, unit)[1], [0.2 + (bone * bone - 0.0625).sqrt(), 0.75, 0.0]);
    crowd.reach(unit, "foot", Reach::point(vec3(9.2, 1.0, 0.0))).unwrap();
    assert_at(stance(&crowd, unit)[2], [0.2 + 2.0 * bone, 1.0, 0.0]);
    crowd.release_limb(unit, "foot", 0.5).unwrap();
    crowd.advance(0.6).unwrap();
    assert_at(stance(&crowd, unit)[2], [0.2, 0.1, 0.0]);
    assert_eq!(crowd.blended_count(), 0);
}

#[test]
fn a_planted_foot_stands_on_a_slope_and_the_body_sinks_to_let_it() {
    let (mut crowd, unit) = one_leg();
    crowd
        .set_transform(
            unit,
            Transform::from_xyz(5.0, 3.0, 0.0).with_rotation(Quat::from_rotation_y(0.0)),
        )
        .unwrap();
    for (rise, thigh_height) in [(0.5, 4.0), (-0.5, 3.9)] {
        let normal = vec3(-rise, 1.0, 0.0);
        crowd.reach(unit, "foot", Reach::ground(vec3(5.0, 3.0, 0.0), normal)).unwrap();
        let [thigh, _, foot, up] = stance(&crowd, unit);
        assert_at(foot, [5.2, 3.1 + 0.2 * rise, 0.0]);
        assert_at(up, normal.normalize());
        assert_near(thigh.y, thigh_height);
    }
}

#[test]
fn what_is_no_limb_or_no_goal_is_refused() {
    let (mut crowd, unit) = one_leg();
    for limb in ["hips".into(), Limb::new("knee", "thigh", "foot")] {
        assert!(matches!(
            crowd.reach(unit, limb, Reach::point(Vec3::ONE)),
            Err(CrowdError::NotALimb { .. })
        ));
    }
    for reach in [
        Reach::point(Vec3::NAN),
        Reach::ground(Vec3::ONE, Vec3::ZERO),
        Reach::point(Vec3::ONE).pole(Vec3::INFINITY),
    ] {
        assert_eq!(crowd.reach(unit, "foot", reach), Err(CrowdError::InvalidPose));
    }
    assert_eq!(crowd.blended_count(), 0);
}
