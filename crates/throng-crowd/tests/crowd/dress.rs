//! Skins, outfits and regions, and what attachments inherit.

use std::collections::HashSet;

use glam::{Mat4, Vec2, Vec3, vec3};
use throng_asset::{Model, test_models};
use throng_crowd::sync::{Cursor, Dress};
use throng_crowd::{Color, Crowd, Inherit, ModelId, Ray, Screen, Transform, UnitId};

const RED: Color = Color::from_srgb(255, 0, 0);
const GREY: Color = Color::from_srgb(188, 188, 188);

fn varied() -> (Crowd, ModelId, UnitId) {
    let mut crowd = Crowd::new();
    let model = crowd.add_model(Model::from_data(test_models::varied_post_data()).unwrap());
    let unit = crowd.spawn(model, Transform::IDENTITY).unwrap();
    (crowd, model, unit)
}

fn worn(crowd: &Crowd, unit: UnitId) -> (String, String, Option<Color>) {
    let (skin, top) = (crowd.skin(unit).unwrap(), crowd.outfit(unit, "top").unwrap());
    (skin.into(), top.into(), crowd.region_color(unit, "trim").unwrap())
}

fn wear_the_rest(crowd: &mut Crowd, unit: UnitId) {
    crowd.set_skin(unit, "night").unwrap();
    crowd.set_outfit(unit, "top", "none").unwrap();
    crowd.set_region_color(unit, "trim", RED).unwrap();
}

#[test]
fn a_unit_starts_in_the_first_of_everything_and_takes_its_dress_to_the_grave() {
    let (mut crowd, model, unit) = varied();
    let first = ("default".into(), "arm".into(), None);
    assert_eq!(worn(&crowd, unit), first);
    wear_the_rest(&mut crowd, unit);
    assert_eq!(worn(&crowd, unit), ("night".into(), "none".into(), Some(RED)));
    crowd.set_region_color(unit, "team", GREY).unwrap();
    assert_eq!(
        [crowd.team_color(unit), crowd.region_color(unit, "team")],
        [Ok(Some(GREY)), Ok(Some(GREY))]
    );

    for (refusal, hint) in [
        (crowd.set_skin(unit, "nite"), "\"night\""),
        (crowd.set_outfit(unit, "tops", "arm"), "\"top\""),
        (crowd.set_outfit(unit, "top", "arms"), "\"arm\""),
        (crowd.set_region_color(unit, "rim", RED), "\"trim\""),
    ] {
        assert!(refusal.unwrap_err().to_string().contains(hint));
    }
    crowd.despawn(unit).unwrap();
    let next = crowd.spawn(model, Transform::IDENTITY).unwrap();
    assert_eq!((worn(&crowd, next), size_of::<Dress>()), (first, 16));
}

#[test]
fn seeds_reach_all_that_the_model_allows_evenly_and_leave_the_team() {
    let (mut crowd, _, unit) = varied();
    crowd.set_team_color(unit, RED).unwrap();
    let mut dress = |seed| crowd.dress(unit, seed).map(|()| worn(&crowd, unit)).unwrap();
    let all = Vec::from_iter((0..800).map(&mut dress));
    assert_eq!(dress(7), all[7]);
    let kinds = HashSet::<_>::from_iter(&all);
    assert_eq!(kinds.len(), 8);
    assert!(kinds.iter().all(|&kind| all.iter().filter(|&it| it == kind).count() > 70));
    assert_eq!(crowd.team_color(unit), Ok(Some(RED)));
}

#[test]
fn a_new_bake_keeps_the_dress_by_name() {
    let (mut crowd, model, unit) = varied();
    wear_the_rest(&mut crowd, unit);
    let mut data = test_models::varied_post_data();
    data.meta.regions.reverse();
    data.meta.outfits[0].options.reverse();
    data.meta.skins[0].name = "dusk".into();
    crowd.replace_model(model, Model::from_data(data).unwrap()).unwrap();
    assert_eq!(worn(&crowd, unit), ("default".into(), "none".into(), Some(RED)));
}

#[test]
fn picks_miss_what_is_not_worn_and_can_give_the_carrier() {
    let (mut crowd, model, unit) = varied();
    let held = crowd.spawn_attached(model, unit, "tip").unwrap();
    let top = crowd.spawn_attached(model, held, "tip").unwrap();
    let pick = |crowd: &Crowd, y| crowd.pick(Ray::new(vec3(0.0, y, 9.0), Vec3::NEG_Z), 1);
    assert_eq!(pick(&crowd, 5.5).map(|hit| [hit.unit, hit.carrier]), Some([top, unit]));
    crowd.set_outfit(top, "top", "none").unwrap();
    assert!(pick(&crowd, 5.5).is_none() && pick(&crowd, 4.5).is_some());

    let clip_from_view =
        glam::camera::rh::proj::directx::orthographic(-5.0, 5.0, 3.0, 9.0, -9.0, 9.0);
    let (screen, all) = (
        Screen::new(Mat4::IDENTITY, clip_from_view, Vec2::ONE * 99.0),
        [Vec2::ZERO, Vec2::ONE * 99.0],
    );
    assert_eq!(crowd.pick_rect(&screen, all, 1), [held, top]);
    assert_eq!(crowd.pick_rect_carriers(&screen, all, 1), [unit]);
}

#[test]
fn an_attachment_follows_what_it_inherits_and_readers_hear_of_it() {
    let (mut crowd, model, unit) = varied();
    let plain = crowd.add_model(test_models::post());
    let held = crowd.spawn_attached(plain, unit, "tip").unwrap();
    let top = crowd.spawn_attached(model, held, "tip").unwrap();
    crowd.set_tint(top, GREY).unwrap();
    for heir in [held, top] {
        crowd.set_inherit(heir, Inherit::ALL).unwrap();
    }
    // A reader that looks only at what it is told has changed.
    let (mut cursor, mut seen, slot) = (Cursor::default(), (GREY, None, 0, [0; 3]), top.index());
    let mut read = |crowd: &Crowd| {
        let update = cursor.read(crowd);
        if update.changed_looks().iter().any(|run| run.contains(&slot)) {
            let look = update.look(slot);
            (seen.0, seen.1, seen.2) = (look.tint, look.team_color, look.layers);
        }
        if update.changed_dresses().iter().any(|run| run.contains(&slot)) {
            seen.3 = update.dress(slot).colors[1];
        }
        seen
    };
    let own = read(&crowd);
    assert_eq!(own, (GREY, None, 1, [0; 3]));

    crowd.set_tint(unit, RED).unwrap();
    crowd.set_team_color(unit, GREY).unwrap();
    crowd.set_view_layers(unit, 4).unwrap();
    let dark_red = Color::from_srgb(188, 0, 0);
    assert_eq!(read(&crowd), (dark_red, Some(GREY), 4, [0; 3]));
    crowd.set_region_color(unit, "trim", RED).unwrap();
    assert_eq!(read(&crowd).3, [255, 0, 0]);
    assert_eq!(crowd.tint(top), Ok(GREY));

    crowd.set_inherit(held, Inherit::ALL.colors(false)).unwrap();
    assert_eq!(read(&crowd), (dark_red, None, 4, [0; 3]));
    crowd.set_inherit(held, Inherit::ALL).unwrap();
    read(&crowd);
    crowd.detach(held).unwrap();
    assert_eq!(read(&crowd), own);
}
