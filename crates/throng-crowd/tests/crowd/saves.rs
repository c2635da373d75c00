//! Saving, restoring, and what becomes of damaged saves.

use glam::{Quat, Vec3};
use throng_asset::{Model, test_models};
use throng_crowd::{
    Color, Crowd, Inherit, JointPose, Joints, LayerPlay, Play, Ray, Reach, RestoreError,
    RootMotion, Spawn, Transform, Turn, UnitId,
};

use crate::limbs::leg;
use crate::reference::Twins;
use crate::support::*;

fn restored(bytes: &[u8], into: &Crowd) -> Result<Crowd, RestoreError> {
    let mut crowd = into.clone();
    crowd.clear_units();
    crowd.restore(bytes).map(|()| crowd)
}

/// All that a game can see of the units, to the bit.
fn seen(crowd: &Crowd) -> [String; 2] {
    let unit = |id| format!("{id:?} {:?} {:?}", crowd.playback(id), crowd.posed_vertices(id, 0));
    [crowd.events().map(|event| format!("{event:?}")).collect(), crowd.units().map(unit).collect()]
}

#[test]
fn a_restored_crowd_agrees_with_the_original_in_every_event_and_pose() {
    for seed in 0..6 {
        let mut original = Twins::new(Crowd::new(), seed);
        original.crowd.set_interpolated(seed % 2 == 1);
        let mut random = fastrand::Rng::with_seed(seed);
        for round in 0..25 {
            let mut copy =
                original.beside(restored(&original.crowd.save(), &original.crowd).unwrap());
            for call in 0..random.u32(1..80) {
                assert_eq!(
                    copy.crowd.checksum(),
                    original.crowd.checksum(),
                    "{seed}, {round}, {call}"
                );
                let time = original.crowd.time();
                original.call();
                copy.call();
                // The events of a model that has been replaced since its step are not saved.
                let first = usize::from(original.crowd.time() == time);
                assert_eq!(seen(&copy.crowd)[first..], seen(&original.crowd)[first..]);
            }
        }
        assert!(original.event_count > 200);
    }
}

fn models() -> [Model; 3] {
    let mut varied = test_models::varied_post_data();
    varied.meta.name = "varied".into();
    [POST.clone(), Model::from_data(varied).unwrap(), leg()]
}

fn with_models(models: impl IntoIterator<Item = Model>) -> Crowd {
    let mut crowd = Crowd::new();
    models.into_iter().for_each(|model| _ = crowd.add_model(model));
    crowd
}

/// Some of everything that a save holds.
fn busy() -> (Crowd, Vec<UnitId>) {
    let mut crowd = with_models(models());
    let [post, varied, leg] = <[_; 3]>::try_from(Vec::from_iter(crowd.models())).unwrap();
    let spawn = |index: usize| Spawn::new(Transform::from_xyz(index as f32, 0.0, 0.0)).play("wave");
    let mut units = crowd.spawn_many(post, (0..6).map(spawn)).unwrap();
    units.extend([
        crowd.spawn_attached(varied, units[0], "tip").unwrap(),
        crowd.spawn(leg, Transform::IDENTITY).unwrap(),
    ]);
    let plane = [("wave", [0.0, 0.0]), ("march", [0.0, 2.0])]
        .map(|(name, at)| blend_clip(&crowd, name).at(at));
    let raised = [JointPose::new(1, Vec3::Y * 2.0, Quat::IDENTITY)];
    [
        crowd.crossfade(units[0], "bow", 2.0),
        crowd.queue(units[0], "late"),
        crowd.play_layer(units[1], 1, LayerPlay::new("bow").mask("upper").fade(1.0)),
        crowd.turn_joint(units[1], "arm", Turn::look_at(Vec3::ONE)),
        crowd.play(units[2], Play::blend_2d(&plane)),
        crowd.set_blend_point(units[2], [0.0, 1.5]),
        crowd.set_joints(units[3], Joints::local(&raised).fade(1.0)),
        crowd.freeze(units[4]),
        crowd.set_root_motion(units[5], RootMotion::Manual),
        crowd.play(units[5], "circle"),
        crowd.set_part_hidden(units[5], "arm", true),
        crowd.set_user_data(units[5], [1.0; 4]),
        crowd.set_skin(units[6], "night"),
        crowd.set_region_color(units[6], "trim", Color::from_srgb(1, 2, 3)),
        crowd.set_inherit(units[6], Inherit::ALL),
        crowd.reach(units[7], "foot", Reach::ground(Vec3::NEG_Y * 0.2, Vec3::Y)),
        crowd.unsubscribe(post, "end"),
        crowd.advance(0.3),
    ]
    .into_iter()
    .for_each(Result::unwrap);
    (crowd, units)
}

#[test]
fn models_are_found_by_name_in_any_order_and_handles_stay_valid() {
    let (mut original, units) = busy();
    let mut copy = restored(&original.save(), &with_models(models().into_iter().rev())).unwrap();
    assert!(copy.events().len() > 0 && copy.is_frozen(units[4]).unwrap());
    for _ in 0..3 {
        assert_eq!((seen(&copy), copy.save()), (seen(&original), original.save()));
        [&mut copy, &mut original].into_iter().for_each(|crowd| crowd.advance(0.9).unwrap());
    }
    copy.set_tint(units[0], Color::from_srgb(255, 255, 254)).unwrap();
    assert_ne!(copy.checksum(), original.checksum());
    let refusal = restored(&original.save(), &with_models([POST.clone()])).unwrap_err();
    assert!(refusal.to_string().contains("\"varied\""), "{refusal}");
}

#[test]
fn a_save_of_version_1_opens_and_is_what_this_release_writes() {
    let (saved, (crowd, _)) = (include_bytes!("../saves/v1.bin"), busy());

    let opened = restored(saved, &with_models(models())).unwrap();
    assert_eq!(seen(&opened), seen(&crowd));
    assert!(crowd.save() == saved);
}

#[test]
fn after_a_new_bake_it_is_as_if_the_model_had_been_replaced() {
    let (mut original, units) = busy();
    let mut data = test_models::post_data();
    data.meta.clips.reverse();
    data.meta.clips.retain(|clip| clip.name != "late");
    data.meta.parts.reverse();
    let ([_, varied, leg], rebaked) = (models(), Model::from_data(data).unwrap());
    let mut copy =
        restored(&original.save(), &with_models([rebaked.clone(), varied, leg])).unwrap();
    original.replace_model(original.model_of(units[0]).unwrap(), rebaked).unwrap();
    [&mut copy, &mut original].into_iter().for_each(|crowd| crowd.advance(0.9).unwrap());
    assert_eq!(seen(&copy), seen(&original));
    assert_eq!(
        (clip_name(&copy, units[0]), copy.is_part_hidden(units[5], "arm")),
        ("bow", Ok(true))
    );
    assert_eq!(copy.parent(units[6]), Ok(Some((units[0], "tip"))));
}

#[test]
fn damaged_bytes_are_an_error_and_change_nothing() {
    let (mut crowd, _) = busy();
    let bytes = crowd.save();
    for at in (0..bytes.len()).step_by(7) {
        let mut changed = bytes.clone();
        changed[at] ^= 0x10;
        assert!(crowd.restore(&changed).is_err() && crowd.restore(&bytes[..at]).is_err());
    }
    let newer = [&bytes[..8], &2_u32.to_le_bytes(), &bytes[12..]].concat();
    assert!(matches!(crowd.restore(&newer), Err(RestoreError::Newer { version: 2, .. })));
    assert_eq!(crowd.restore(&POST.to_bytes()), Err(RestoreError::NotASave));
    crowd.set_capacity_limit(300);
    assert!(matches!(crowd.restore(&bytes), Err(RestoreError::Full { .. })));
    assert!(crowd.save() == bytes);
}

#[test]
fn changed_bytes_with_a_right_checksum_are_refused_or_give_a_crowd_that_works() {
    let (crowd, mut random, mut opened) = (busy().0, fastrand::Rng::with_seed(1), 0);
    let bytes = crowd.save();
    let telling =
        Vec::from_iter((12..bytes.len() - 8).filter(|&at| bytes[at - 2..at + 2] != [0; 4]));
    for _ in 0..6000 {
        let mut changed = bytes[..bytes.len() - 8].to_vec();
        for _ in 0..random.u32(1..3) {
            let any = random.u8(..);
            changed[*random.choice(&telling).unwrap()] =
                random.choice([0, 1, 2, 0x7f, 0xff, any]).unwrap();
        }
        changed.extend(twox_hash::XxHash3_64::oneshot(&changed).to_le_bytes());
        let Ok(mut crowd) = restored(&changed, &crowd) else { continue };
        opened += 1;
        _ = crowd.advance(0.7);
        _ = (
            seen(&crowd),
            crowd.pick(Ray::new(Vec3::new(-9.0, 1.0, 0.0), Vec3::X), !0),
            crowd.save(),
        );
        for unit in Vec::from_iter(crowd.units()) {
            _ = (
                crowd.crossfade(unit, "wave", 0.2),
                crowd.skin(unit).is_ok(),
                crowd.freeze(unit),
                crowd.despawn(unit),
            );
        }
    }
    assert!((1000..5000).contains(&opened), "{opened}");
}

#[test]
fn a_unit_that_is_detached_from_a_place_past_any_float_can_be_restored() {
    let (mut crowd, unit) = playing("wave");
    let held = crowd.spawn_attached(crowd.model_of(unit).unwrap(), unit, "tip").unwrap();
    for unit in [unit, held] {
        crowd.set_transform(unit, Transform::IDENTITY.with_scale(1e30)).unwrap();
    }
    crowd.detach(held).unwrap();
    assert_eq!(restored(&crowd.save(), &crowd).unwrap().transform(held).unwrap().scale, 1e30);
}

#[test]
fn a_unit_that_is_saved_with_a_speed_past_the_limit_can_be_slowed() {
    let (mut crowd, unit) = playing("bow");
    crowd.advance(0.1).unwrap();
    crowd.set_speed(unit, 1.2345).unwrap();
    let mut bytes = crowd.save();
    let at = bytes.windows(4).position(|it| it == 1.2345_f32.to_le_bytes()).unwrap();
    bytes[at..at + 4].copy_from_slice(&f32::MAX.to_le_bytes());
    bytes.truncate(bytes.len() - 8);
    bytes.extend(twox_hash::XxHash3_64::oneshot(&bytes).to_le_bytes());
    crowd.restore(&bytes).unwrap();
    crowd.set_speed(unit, 1.0).unwrap();
    assert_near(crowd.playback(unit).unwrap().clip_time, 0.1);
}
