//! Removing and replacing a model under its units.

use glam::Quat;
use throng_asset::data::ModelData;
use throng_asset::{Model, test_models::post_data};
use throng_crowd::{CrowdError, LayerPlay, Play, Spawn, Transform, Turn};

use crate::support::*;

fn post_with(edit: impl FnOnce(&mut ModelData)) -> Model {
    let mut data = post_data();
    edit(&mut data);
    Model::from_data(data).unwrap()
}

#[test]
fn removing_a_model_takes_its_units_and_what_they_carry() {
    let (mut crowd, carrier) = playing("wave");
    let (gone, kept) = (crowd.model_of(carrier).unwrap(), crowd.add_model(POST.clone()));
    crowd.spawn_attached(kept, carrier, "tip").unwrap();
    let survivor = crowd.spawn(kept, Transform::IDENTITY).unwrap();
    crowd.spawn_attached(gone, survivor, "tip").unwrap();
    crowd.remove_model(gone).unwrap();
    assert_eq!(Vec::from_iter(crowd.units()), [survivor]);
    assert_eq!(crowd.attachments(survivor).unwrap().len(), 0);
    assert_eq!(fired(&mut crowd, 2.0), "");
}

#[test]
fn a_replacement_is_matched_by_name() {
    let (mut crowd, unit) = playing("bow");
    let model = crowd.model_of(unit).unwrap();
    let bow = crowd.clip(model, "bow").unwrap();
    crowd.set_part_hidden(unit, "arm", true).unwrap();
    crowd.unsubscribe(model, "end").unwrap();
    crowd.queue(unit, "march").unwrap();
    crowd.advance(1.0).unwrap();
    let shuffled = post_with(|data| {
        data.meta.clips.reverse();
        data.meta.parts.reverse();
    });
    crowd.replace_model(model, shuffled).unwrap();
    assert_eq!(crowd.playback(unit).unwrap().clip, Some(bow));
    assert_eq!(
        ["post", "arm"].map(|part| crowd.is_part_hidden(unit, part).unwrap()),
        [false, true]
    );
    assert_eq!(fired(&mut crowd, 1.5), "finished@2");
    assert_eq!(clip_name(&crowd, unit), "march");
}

#[test]
fn whatever_a_replacement_lacks_ends() {
    let (mut crowd, unit) = playing("bow");
    let model = crowd.model_of(unit).unwrap();
    let bow = crowd.clip(model, "bow").unwrap();
    let gaits = [blend_clip(&crowd, "wave").weight(2.0), blend_clip(&crowd, "bow")];
    let walker =
        crowd.spawn(model, Spawn::new(Transform::IDENTITY).play(Play::blend(&gaits))).unwrap();
    crowd.play_layer(walker, 0, LayerPlay::new("still").mask("upper")).unwrap();
    crowd.turn_joint(walker, "arm", Turn::rotate(Quat::from_rotation_x(1.0))).unwrap();
    let sword = crowd.spawn_attached(model, unit, "tip").unwrap();
    crowd.advance(1.0).unwrap();
    let held_at = tip(&crowd, unit);

    let bare = post_with(|data| {
        data.meta.clips.retain(|clip| clip.name != "bow");
        data.meta.sockets.clear();
        data.meta.masks.clear();
        data.meta.nodes[1].name = "beam".into();
    });
    crowd.replace_model(model, bare).unwrap();
    assert_eq!([unit, walker].map(|unit| clip_name(&crowd, unit)), ["rest", "wave"]);
    assert_eq!((crowd.blended_count(), crowd.playback(walker).unwrap().speed), (0, 1.0));
    assert_eq!(crowd.play(unit, bow), Err(CrowdError::StaleClip(bow)));
    assert_eq!(crowd.parent(sword), Ok(None));
    assert_at(crowd.transform(sword).unwrap().position, held_at);
    crowd.replace_model(model, POST.clone()).unwrap();
    assert_eq!(crowd.play(unit, bow), Ok(()));
}
