//! The arithmetic of two-bone inverse kinematics.

use glam::{Affine3A, Quat, Vec3};

use super::rig::rotation_under;

/// What multiplies the rotation of each of a limb's three joints on the right, so that its end comes
/// to `target` and is turned by `tilt` from how it was. All is in model space. None if a bone has no length.
pub(crate) fn two_bone(
    frames: [Affine3A; 3],
    target: Vec3,
    pole: Option<Vec3>,
    tilt: Quat,
) -> Option<[Quat; 3]> {
    let [upper, middle, end] = frames.map(|frame| Vec3::from(frame.translation));
    let (thigh, shin, wanted) = (middle - upper, end - middle, target - upper);
    let (down, along) = (thigh.try_normalize()?, wanted.try_normalize()?);

    // A straight limb has no plane of its own, and bends towards its pole or else forwards.
    let hint = pole.map_or(Vec3::Z, |pole| pole - upper);
    let own_hinge = Some(down.cross(shin.try_normalize()?)).filter(|it| it.length() > 1e-3);
    let hinge = own_hinge
        .unwrap_or(hint.cross(down))
        .try_normalize()
        .unwrap_or(down.any_orthonormal_vector());
    let lengths = 2.0 * thigh.length() * shin.length();
    let cosine =
        (wanted.length_squared() - thigh.length_squared() - shin.length_squared()) / lengths;
    let bend = Quat::from_axis_angle(
        hinge,
        cosine.clamp(-1.0, 1.0).acos() - down.cross(shin).dot(hinge).atan2(down.dot(shin)),
    );

    let mut swing = Quat::from_rotation_arc((thigh + bend * shin).try_normalize()?, along);
    if pole.is_some() {
        let [knee, goal] = [swing * thigh, hint].map(|it| it.reject_from_normalized(along));
        swing =
            Quat::from_axis_angle(along, knee.cross(goal).dot(along).atan2(knee.dot(goal))) * swing;
    }
    let turns = [swing, bend, (swing * bend).conjugate() * tilt];
    Some(std::array::from_fn(|joint| rotation_under(frames[joint].matrix3, turns[joint])))
}
